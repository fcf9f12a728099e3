"""Ratings inside a record: JSON in a cell, or dictionaries keyed by rater, system or item.

Keys that are data become a column. It is `key_1`, `key_2` and so on, from the outside in, unless
the keys or their field say what they are.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from qgeval.tables import limits
from qgeval.tables.adapters.export import Adapter, Export, Record, Submission
from qgeval.tables.adapters.nested_fields import (
    KEYS,
    RATERS_FIELD,
    RATINGS_FIELD,
    are_raters,
    fields_with_ratings,
    is_nested,
    is_one_criterion,
    listed_raters,
)
from qgeval.tables.source import TableError

_KEYED_BY = {
    "rater": RATERS_FIELD,
    "system": re.compile(r"(system|model)s", re.IGNORECASE),
    "input_id": re.compile(r"(input|item|example)s", re.IGNORECASE),
}


@dataclass(frozen=True)
class _Place:
    """Where a value stands within its record."""

    row: int
    # What the dictionaries around it say about the item and the rater.
    item: Record = field(default_factory=dict)
    name: str = ""
    raters: Sequence[Any] = ()
    level: int = 1
    depth: int = 1

    def inside(self, cells: Record, **changes: Any) -> "_Place":
        return replace(self, item=self.item | cells, depth=self.depth + 1, **changes)


def _submissions(export: Export) -> Iterator[Submission]:
    for row, record in export.records:
        # A rater's criteria may stand in separate fields.
        by_item: dict[str, Submission] = {}
        for found in _walk(record, _Place(row), export):
            first = by_item.setdefault(repr(found.item), found)
            if first is found or not first.answers.keys().isdisjoint(found.answers):
                yield found
            else:
                first.answers.update(found.answers)


def _walk(value: Any, place: _Place, export: Export) -> Iterator[Submission]:
    if place.depth > limits.NESTING:
        cause = f"is nested more than {limits.NESTING} levels deep."
        raise TableError(export.name, cause, place.row)
    if isinstance(value, list):
        yield from _of_list(value, place, export)
    elif isinstance(value, dict):
        yield from _of_dictionary({str(key): part for key, part in value.items()}, place, export)
    else:
        is_unnamed = not place.name or RATINGS_FIELD.fullmatch(place.name)
        is_value = is_unnamed or export.mapping.get("criterion", "").startswith("key_")
        yield Submission(place.row, place.item, {"rating" if is_value else place.name: value})


def _of_list(values: list[Any], place: _Place, export: Export) -> Iterator[Submission]:
    """Entries that name neither a rater nor an item are one rater's each."""
    has_rater = "rater" in export.our_columns(place.item)
    for number, value in enumerate(values, 1):
        if has_rater or _has_keys(value, export):
            cells = {}
        elif len(place.raters) == len(values):
            cells = {"rater": place.raters[number - 1]}
        else:
            export.notes["ratings whose rater is known only by the place in a list"] += 1
            cells = {"rater": f"rater {number}"}
        name = "" if isinstance(value, dict) and len(value) > 1 else place.name
        yield from _walk(value, place.inside(cells, name=name), export)


def _of_dictionary(value: Record, place: _Place, export: Export) -> Iterator[Submission]:
    if place.name and value.keys() in ({"rating"}, {"value"}, {"score"}):
        yield from _walk(next(iter(value.values())), place.inside({}), export)
    elif column := _column_of_keys(value, place, export):
        level = place.level + column.startswith("key_")
        for key, part in value.items():
            name = "" if isinstance(part, dict) else place.name
            yield from _walk(part, place.inside({column: key}, name=name, level=level), export)
    else:
        yield from _of_record(value, place, export)


def _column_of_keys(value: Record, place: _Place, export: Export) -> str:
    """Empty where the keys are the names of fields."""
    numbered = f"key_{place.level}"
    if are_raters(value):
        return "rater"
    if not value or _has_keys(value, export) or any(map(RATINGS_FIELD.fullmatch, value)):
        return ""
    for column, name in _KEYED_BY.items():
        if name.fullmatch(place.name):
            return column
    if export.names(numbered):
        return numbered
    if all(map(is_nested, value.values())):
        return "" if all(map(is_one_criterion, value.values())) else numbered
    # In {"fluency": {"ana": 4}} the keys may be raters, and in {"t5": {"fluency": 4}} criteria.
    return numbered if place.name and not RATINGS_FIELD.fullmatch(place.name) else ""


def _of_record(record: Record, place: _Place, export: Export) -> Iterator[Submission]:
    cells = {name: cell for name, cell in record.items() if not is_nested(cell)}
    raters = listed_raters(record)
    fields = fields_with_ratings(record, export)
    fields = {name: value for name, value in fields.items() if value != raters}
    for name, cell in record.items():
        if name in fields and _is_only_a_wrapper(fields[name], replace(place, name=name), export):
            cells |= fields.pop(name)
        elif name not in fields and isinstance(cell, dict):
            place = replace(place, item=place.item | {name: cell})
    if not fields:
        ours = export.our_columns(cells)
        keys = {ours[name]: cells.pop(ours[name]) for name in KEYS if ours.get(name) in cells}
        yield Submission(place.row, place.item | keys, cells)
    elif _are_alike(fields):
        yield from _walk(fields, place.inside(cells, name=""), export)
    else:
        for name, value in fields.items():
            yield from _walk(value, place.inside(cells, name=name, raters=raters), export)


def _is_only_a_wrapper(value: Any, place: _Place, export: Export) -> bool:
    """Such as {"scores": {"fluency": 4}}, whose contents could as well stand beside it."""
    if not isinstance(value, dict) or any(map(is_nested, value.values())):
        return False
    return bool(RATINGS_FIELD.fullmatch(place.name)) and not _column_of_keys(value, place, export)


def _are_alike(fields: Record) -> bool:
    """Fields such as `t5` and `bart`, with the same keys, are themselves keys."""
    first, *others = fields.values()
    if not others or is_one_criterion(first) or any(map(RATINGS_FIELD.fullmatch, fields)):
        return False
    if not all(isinstance(value, dict) for value in fields.values()):
        return False
    return are_raters(fields) or all(value.keys() == first.keys() for value in others)


def _has_keys(value: Any, export: Export) -> bool:
    return isinstance(value, dict) and not export.our_columns(value).keys().isdisjoint(KEYS)


# No tool's own, so it is tried last, by `holds_nested_ratings`.
NESTED = Adapter("", lambda record: False, _submissions)
