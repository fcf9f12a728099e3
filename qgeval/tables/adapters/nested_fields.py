"""Which of a record's lists and dictionaries hold ratings, and what their keys stand for."""

import re
from typing import Any

from qgeval.tables import limits
from qgeval.tables.adapters.export import Export, Record, as_list, unpacked
from qgeval.tables.cells import as_typed, is_missing, to_number
from qgeval.tables.columns import is_bookkeeping

_PERSON = "rater|annotator|worker|judge|coder|evaluator|reviewer|user|expert|avaliador|anotador"
_A_RATER = re.compile(rf"(?:{_PERSON})[ _-]?(?:\d+|[a-z])|(?:w|r|ann)[_-]?\d+", re.IGNORECASE)
RATERS_FIELD = re.compile(rf"(?:{_PERSON})(?:s|es|_ids)", re.IGNORECASE)
# Names that say no more than "the ratings are here".
RATINGS_FIELD = re.compile(
    r"(.*[_ ])?(rating|annotation|judge?ment|evaluation|eval|response|answer|score|label|result"
    r"|nota|avaliação|avaliações)s?(_json)?|human",
    re.IGNORECASE,
)
_NEVER_RATINGS = re.compile(
    r"meta(data)?|z_.*|.*(params|config|settings|spans?|offsets?|ids|metrics)"
)
KEYS = ("input_id", "system", "rater", "criterion", "question", "rank")


def holds_nested_ratings(record: Record, export: Export) -> bool:
    fields = fields_with_ratings(record, export)
    # A pattern such as `ratings.{rater}.{criterion}` is written for the flattened columns.
    if any("." in pattern for pattern in export.patterns):
        return False
    if len(fields) > 1 and len(fields) == len(record):
        return True
    return any(
        isinstance(record[name], str) or not _is_table(value, export)
        for name, value in fields.items()
    )


def fields_with_ratings(record: Record, export: Export) -> Record:
    """Beside plain ratings, a nested field is something else unless its name says otherwise."""
    ours = export.our_columns(record)
    if is_nested(record.get(ours.get("answer", ""))) and not _is_squad(record[ours["answer"]]):
        del ours["answer"]
    taken = {header for name, header in ours.items() if name != "value"}
    others = {name: unpacked(cell) for name, cell in record.items() if name not in taken}
    # In an export of ours, a value may be one response that is written as JSON.
    if {"criterion", "value", "counts"} <= ours.keys():
        return {}
    if "criterion" in ours and "value" in ours and _is_one_response(record[ours["value"]]):
        return {}
    has_plain = any(_is_whole(others[name]) and not is_bookkeeping(name) for name in others)
    return {
        name: value
        for name, value in others.items()
        if is_nested(value)
        and not _NEVER_RATINGS.fullmatch(name.lower())
        and _has_ratings(value)
        and (
            not has_plain
            or RATINGS_FIELD.fullmatch(name)
            or ("rater" not in ours and is_one_criterion(value))
        )
    }


def is_nested(value: Any) -> bool:
    return isinstance(unpacked(value), dict | list)


def _is_one_response(cell: Any) -> bool:
    """A plain value, or marked spans or a rewrite that were prepared as an export has them."""
    value = unpacked(cell)
    if isinstance(value, dict):
        return value.keys() in ({"length", "spans"}, {"rate", "changed", "text"})
    return not isinstance(value, list)


def are_raters(keyed: Record) -> bool:
    return bool(keyed) and all(_A_RATER.fullmatch(str(key)) for key in keyed)


def is_one_criterion(value: Any) -> bool:
    """Such as {"w1": 4, "w2": 5} or [4, 5], whose own key must then be the criterion."""
    if isinstance(value, dict):
        return are_raters(value) and not any(map(is_nested, value.values()))
    return isinstance(value, list) and not any(map(is_nested, value))


def listed_raters(record: Record) -> list[Any]:
    """Those of a field such as `raters`, which goes with the lists of ratings beside it."""
    lists = (as_list(cell) for name, cell in record.items() if RATERS_FIELD.fullmatch(name))
    return next(filter(is_one_criterion, lists), [])


def _is_table(value: Any, export: Export) -> bool:
    """A list of plain records with their own keys, which any reader spreads into rows."""
    first = value[0] if isinstance(value, list) else None
    if not isinstance(first, dict) or fields_with_ratings(first, export):
        return False
    return not export.our_columns(first).keys().isdisjoint(KEYS)


def _is_squad(cell: Any) -> bool:
    """Whether it is the answer to the question, and not a rater's answers."""
    return "answer_start" in str(cell) or not isinstance(unpacked(cell), dict)


def _has_ratings(value: Any, depth: int = 1) -> bool:
    if not isinstance(value, dict | list):
        return isinstance(value, bool) or _number(value) is not None
    if isinstance(value, dict) and are_raters(value):
        return True
    parts = value.values() if isinstance(value, dict) else value
    return depth <= limits.NESTING and any(_has_ratings(part, depth + 1) for part in parts)


def _is_whole(value: Any) -> bool:
    number = None if isinstance(value, dict | list) else _number(value)
    return number is not None and number.is_integer()


def _number(value: Any) -> float | None:
    """Also the 4 of "4 - Good"."""
    text = as_typed(value).partition(" - ")[0]
    return None if is_missing(text) else to_number(text)
