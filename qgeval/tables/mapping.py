"""A column mapping: our names, or patterns of them, each with the header to read it from."""

import re
from collections.abc import Iterable, Mapping
from math import prod

from qgeval.errors import QgevalError

# `skip`, `skip_2` and so on name columns that are left out.
SKIP = "skip"
# Names the one sheet of a workbook to read.
SHEET = "sheet"
_PART = re.compile(r"\{(\w+)\}")


def column_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """Our column names mapped to a file's, from pairs written OURS=THEIRS."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        ours, equals, theirs = (part.strip() for part in pair.partition("="))
        if not (ours and equals):
            raise QgevalError(f'"{pair}" should look like system=model_name.')
        if mapping.setdefault(free_key(mapping, ours), theirs) != theirs:
            raise QgevalError(f'"{ours}" is given twice.')
    return mapping


def free_key(mapping: Mapping[str, str], ours: str) -> str:
    """The key for a new entry. Only `skip` and `question` may be given several times."""
    key, number = ours, 1
    while ours in (SKIP, "question") and key in mapping:
        number += 1
        key = f"{ours}_{number}"
    return key


def is_skip(ours: str) -> bool:
    return re.fullmatch(rf"{SKIP}(_\d+)?", ours) is not None


def is_question(ours: str) -> bool:
    return re.fullmatch(r"question(_\d+)?", ours) is not None


def question_columns(mapping: Mapping[str, str]) -> dict[str, str]:
    """The entries that name a column of questions. Several give a system each."""
    return {ours: theirs for ours, theirs in mapping.items() if theirs and is_question(ours)}


def is_pattern(ours: str) -> bool:
    """Whether a key such as `{dataset}_{system}` splits its column into parts."""
    pieces = _PART.split(ours)
    names = pieces[1::2]
    return bool(names) and len(set(names)) == len(names) and all(pieces[2:-1:2])


def names_in(ours: str) -> list[str]:
    return _PART.findall(ours) or [ours]


def split_cell(pattern: str, text: str) -> list[str] | None:
    """Each part ends where what follows it first occurs. None if the text does not fit."""
    opening, *separators, closing = _PART.split(pattern)[::2]
    text = text.strip()
    if not text.startswith(opening) or not text[len(opening) :].endswith(closing):
        return None
    rest, parts = text[len(opening) : len(text) - len(closing)], []
    for separator in separators:
        part, found, rest = rest.partition(separator)
        if not found:
            return None
        parts.append(part)
    return [*parts, rest]


def split_headers(pattern: str, headers: Iterable[str]) -> dict[str, list[str]]:
    """The parts of each header that fits.

    Two parts are cut at the last joint if that gives fewer names, as for `Answer fit 1`.
    """
    cut = {header: split_cell(pattern, header) for header in headers}
    early = {header: parts for header, parts in cut.items() if parts and all(parts)}
    if len(names_in(pattern)) != 2:
        return early
    joint = _PART.split(pattern)[2]
    late = {header: joint.join(parts).rsplit(joint, 1) for header, parts in early.items()}
    is_whole = all(len(parts) == 2 and all(parts) for parts in late.values())
    return min(early, late, key=_combinations) if is_whole else early


def _combinations(cut: Mapping[str, list[str]]) -> int:
    return prod(len(set(side)) for side in zip(*cut.values(), strict=True))
