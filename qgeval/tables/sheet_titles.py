"""Workbooks with a sheet for each system, rater or criterion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qgeval.tables.columns import RATINGS, SCORES, Layout, fold, match_columns, unmarked
from qgeval.tables.mapping import SHEET
from qgeval.tables.names import are_systems
from qgeval.tables.source import Sheet
from qgeval.tables.stacking import headers_of_values
from qgeval.tables.summary_labels import numbers_in, statistic_named, summarises


def mapped_role(layout: Layout, mapping: Mapping[str, str]) -> str:
    """Which of our columns an entry such as `system=sheet` reads from the sheets' titles."""
    roles = (ours for ours, theirs in mapping.items() if fold(theirs) == SHEET)
    return next((ours for ours in roles if ours in layout.synonyms), "")


def systems_sheets(
    sheets: Sequence[Sheet], layout: Layout, mapping: Mapping[str, str]
) -> list[Sheet]:
    """Those named like systems. Empty if a sheet with another name has any of their measures."""
    if layout not in (RATINGS, SCORES) or "system" in mapping or sheets[0].tool:
        return []
    named = [sheet for sheet in sheets if are_systems([sheet.label])]
    measures = {one for sheet in named for one in _measures(sheet, mapping)}
    others = {one for sheet in sheets if sheet not in named for one in _measures(sheet, mapping)}
    return named if len(named) > 1 and measures.isdisjoint(others) else []


def _measures(sheet: Sheet, mapping: Mapping[str, str]) -> set[str]:
    values = {"value"} & match_columns(sheet.header, RATINGS, mapping).keys()
    return values.union(map(unmarked, headers_of_values(sheet, mapping)))


def is_summary_sheet(sheet: Sheet, sheets: Sequence[Sheet], mapping: Mapping[str, str]) -> bool:
    """A title such as `SD` or `Media` may also name a rater or a topic, so the cells must agree."""
    if not statistic_named(sheet.label):
        return False
    others = [one for one in sheets if not statistic_named(one.label)]
    own, *theirs = (match_columns(one.header, RATINGS, mapping) for one in (sheet, *others))
    if "rater" not in own and any("rater" in known for known in theirs):
        return True
    verdicts = [
        summarises(sheet.label, sheet.sample[header], peers)
        for header in headers_of_values(sheet, mapping)
        if any(numbers_in(sheet.sample.get(header, ())))
        if (peers := [one.sample[header] for one in others if header in one.sample])
    ]
    return bool(verdicts) and all(verdicts)


def with_title_as(sheet: Sheet, role: str, layout: Layout, file_label: str = "") -> Sheet:
    """The sheet with its title in a first column, unless it has such a column of its own."""
    if not role or role in match_columns(sheet.header, layout, {role: SHEET}):
        return sheet
    filled = (row for row in sheet.rows if any(map(str.strip, row[1])) and row[1] != sheet.header)
    rows = ((number, [sheet.label, *cells]) for number, cells in filled)
    return replace(sheet, label=file_label, header=[role, *sheet.header], rows=rows)


def shares_most_headers(sheet: Sheet, other: Sheet) -> bool:
    headers = set(map(fold, other.header)) - {""}
    return len(headers.intersection(map(fold, sheet.header))) >= len(headers) / 2
