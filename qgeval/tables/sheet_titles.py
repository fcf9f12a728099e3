"""Workbooks with a sheet for each system, rater or criterion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qgeval.tables.columns import RATINGS, SCORES, Layout, fold, match_columns, unmarked
from qgeval.tables.mapping import SHEET
from qgeval.tables.names import are_criteria, are_systems, is_like_a_batch
from qgeval.tables.source import Sheet
from qgeval.tables.stacking import headers_of_values, in_long_form


def mapped_role(layout: Layout, mapping: Mapping[str, str]) -> str:
    """Which of our columns an entry such as `system=sheet` reads from the sheets' titles."""
    roles = (ours for ours, theirs in mapping.items() if fold(theirs) == SHEET)
    return next((ours for ours in roles if ours in layout.synonyms), "")


def titles_are_systems(sheets: Sequence[Sheet], layout: Layout, mapping: Mapping[str, str]) -> bool:
    """For alike sheets that lack a system. With no column of raters, they may be the raters."""
    if layout not in (RATINGS, SCORES) or len(sheets) < 2 or "system" in mapping or sheets[0].tool:
        return False
    titles = [sheet.label for sheet in sheets]
    if are_systems(titles):
        return True
    if any(map(is_like_a_batch, titles)) or are_criteria(titles):
        return False
    measures = {frozenset(map(unmarked, headers_of_values(sheet, mapping))) for sheet in sheets}
    long_sheet, long_mapping = in_long_form(sheets[0], mapping)
    has_raters = "rater" in match_columns(long_sheet.header, layout, long_mapping)
    return len(measures) == 1 and (has_raters or layout is SCORES)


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
