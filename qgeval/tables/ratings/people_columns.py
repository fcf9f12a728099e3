"""Columns that may be named after raters."""

import re
from collections.abc import Collection

from qgeval.tables.columns import header_words
from qgeval.tables.header_patterns import find_crossing
from qgeval.tables.names import are_criteria, has_address, is_like_a_criterion
from qgeval.tables.source import quoted
from qgeval.tables.summary_labels import statistic_named
from qgeval.tables.table import Table

# With fewer rows, the table is more likely an example than a study.
_FEWEST_ROWS = 10


def refuse_people_as_criteria(table: Table, headers: Collection[str], rows: int) -> None:
    """`Ana` and `Rui` look just as `Style` and `Depth` do."""
    if len(headers) < 2 or rows < _FEWEST_ROWS:
        return
    if pattern := _pattern_of_people(headers):
        shown = ", ".join(map(quoted, list(headers)[:4]))
        raise table.error(
            f"names no raters, so the columns {shown} may be raters or criteria.",
            hint=f'For raters, give --column "value={pattern}". For criteria, give --criteria.',
        )


def refuse_addresses_as_criteria(table: Table, headers: Collection[str]) -> None:
    if addresses := list(filter(has_address, headers)):
        crossing, pattern = find_crossing(addresses), "{rater}"
        # A dot or a dash may be part of the addresses.
        if crossing and (len(crossing.joint) > 1 or are_criteria(crossing.measures)):
            pattern = crossing.pattern("rater")
        raise table.error(
            f"the column {quoted(addresses[0])} is named after a person, so it is no criterion.",
            hint=f'If it holds a rater\'s ratings, give --column "value={pattern}".',
        )


def _pattern_of_people(headers: Collection[str]) -> str:
    """The pattern that would read these headers as raters. Empty if they are plainly criteria."""
    crossing = find_crossing(headers)
    if crossing and _are_people(crossing.names):
        return crossing.pattern("rater")
    names = [header for header in headers if not statistic_named(header)]
    phrases = [name for name in names if re.search(r"\w{3}_\w{3}", header_words(name))]
    return "{rater}" if _are_people(names) and len(phrases) < len(names) / 2 else ""


def _are_people(names: Collection[str]) -> bool:
    criteria = [name for name in names if is_like_a_criterion(header_words(name))]
    return len(names) > 1 and len(criteria) < len(names) / 2
