"""A header of two rows, such as systems' names merged above the criteria, as one of one row."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from qgeval.tables.cells import to_number
from qgeval.tables.columns import RATINGS, fold, is_bookkeeping, match_columns
from qgeval.tables.names import are_systems, is_like_a_numbering

JOINT = " - "
_KEYS = ("input_id", "system", "rater", "context", "question")
_LONGEST_NAME = 200


def joined_header(
    upper: Sequence[str], lower: Sequence[str], mapping: Mapping[str, str]
) -> list[str] | None:
    """Such as `T5 - Fluency`. None unless the two rows make one header."""
    pairs = [(top.strip(), name.strip()) for top, name in zip_longest(upper, lower, fillvalue="")]
    names = [name for top, name in pairs if name and name != top]
    if len(names) < 2 or not all(map(_may_be_a_name, names)):
        return None
    keys = _key_columns([top for top, _ in pairs], mapping)
    if any(pairs[column][1] not in ("", pairs[column][0]) for column in keys):
        return None
    groups = _groups(pairs)
    if len(set(map(fold, names))) == len(names):
        # Nothing needs the upper row to tell it apart, as under a heading such as "Ratings".
        has_heading = any(not top and group for (top, _), group in zip(pairs, groups, strict=True))
        return [name or top for top, name in pairs] if keys and has_heading else None
    has_keys = bool(keys or _key_columns(names, mapping))
    above = list(filter(None, groups))
    if len(set(above)) == len(above):
        # With nothing merged, the lower row is more likely data, or describes the columns.
        if not (has_keys and above and are_systems(above)):
            return None
    elif not has_keys and all(top for top, _ in pairs):
        return None
    header = [
        f"{group}{JOINT}{name}" if group and not _stands_alone(name, names) else name or top
        for (top, name), group in zip(pairs, groups, strict=True)
    ]
    filled = [fold(cell) for cell in header if cell]
    return header if len(set(filled)) == len(filled) else None


def _may_be_a_name(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and to_number(cell) is None


def _key_columns(header: Sequence[str], mapping: Mapping[str, str]) -> list[int]:
    known = match_columns(header, RATINGS, mapping)
    numbering = [column for column, cell in enumerate(header) if is_like_a_numbering(cell)]
    return [*numbering, *(known[name] for name in _KEYS if name in known)]


def _groups(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """What stands above each name. A merged cell's text is only in its first column."""
    groups, group = [], ""
    for top, name in pairs:
        group = (top or group) if name and name != top else ""
        groups.append(group)
    return groups


def _stands_alone(name: str, names: Sequence[str]) -> bool:
    """A last column such as `Notes` is no part of the group before it."""
    is_other = is_bookkeeping(name) or bool(_key_columns([name], {}))
    return is_other and names.count(name) == 1
