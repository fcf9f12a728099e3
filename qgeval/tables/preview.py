"""The start of a file and how its columns would be read, for the user to confirm or correct."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from qgeval.specs.reading import Reading, ReadOptions
from qgeval.tables import limits
from qgeval.tables.cells import CellError
from qgeval.tables.columns import Layout, fold, is_bookkeeping, match_columns
from qgeval.tables.header_patterns import with_systems_pattern
from qgeval.tables.mapping import SHEET, SKIP, is_pattern, is_skip, names_in
from qgeval.tables.sheet_titles import shares_most_headers
from qgeval.tables.sheets import open_sheets
from qgeval.tables.shown_cells import TEXT_COLUMNS, with_text_as_shown
from qgeval.tables.source import Sheet, Source
from qgeval.tables.stacking import stacked_columns
from qgeval.tables.table import header_of, sheets_to_read

_ROWS = 3
_CHARACTERS = 200
_MEASURES = {"ratings": "criterion", "scores": "metric"}
_IF_IT_FITS = {"criterion": "read by its content", "metric": "metric if numeric"}
_MADE_IDS = (
    "With no input_id column, ids are made from the passage, answer and references. Scores and "
    "ratings name inputs by id, so give your own here, or take these from the download."
)
_NO_PASSAGE = "With no context column, the questions have no passage."
_NAMED = "With no {0} column, the {0} is the name of the file, or of each of its sheets."
_STAND_INS = {
    "inputs": {"input_id": _MADE_IDS},
    "items": {"input_id": _MADE_IDS, "context": _NO_PASSAGE, "system": _NAMED.format("system")},
    "ratings": {"rater": _NAMED.format("rater")},
}


@dataclass(frozen=True)
class ColumnPreview:
    header: str
    # Our name for it, a pattern that splits it, or `skip`; empty for a further column.
    read_as: str
    # What becomes of it as a further column.
    otherwise: str
    cells: list[str]


@dataclass(frozen=True)
class SheetPreview:
    name: str
    # Its title in a workbook, and the titles of all the workbook's visible sheets.
    title: str
    titles: list[str]
    header_row: int | None
    columns: list[ColumnPreview]
    # What stands in for columns that it lacks.
    stand_ins: tuple[str, ...] = ()


def preview(source: Source, layout: Layout, reading: Reading) -> list[SheetPreview]:
    """Each sheet that a reader would read, and those that it might after a further mapping.

    Unlike a reader, it does not mind a missing column.
    """
    options = ReadOptions.of(reading)
    mapping = options.columns
    with open_sheets(source, layout, options) as sheets:
        chosen, role = sheets_to_read(sheets, layout, mapping, Counter())
        shown = [one for one in sheets if one in chosen or shares_most_headers(one, chosen[0])]
        previews = [_preview(sheet, layout, mapping) for sheet in shown]
    if role or (len(previews) > 1 and layout.name in _MEASURES):
        return [_with_title_column(one, role) for one in previews]
    return previews


def _with_title_column(sheet: SheetPreview, role: str) -> SheetPreview:
    """So that the user can say what the sheets' titles stand for, as for any column."""
    if any(fold(column.header) == SHEET for column in sheet.columns):
        return sheet
    rows = max((len(column.cells) for column in sheet.columns), default=0)
    title = ColumnPreview(SHEET, role, "the sheet's title", [sheet.title] * rows)
    return replace(sheet, columns=[*sheet.columns, title])


def _preview(sheet: Sheet, layout: Layout, mapping: Mapping[str, str]) -> SheetPreview:
    header = header_of(sheet)[: limits.COLUMNS]
    filled = (cells for _, cells in sheet.rows if any(map(str.strip, cells)))
    found = match_columns(header, layout, mapping)
    rows = [_as_read(cells, len(header), found) for cells in islice(filled, _ROWS)]
    parts = {name for ours in found if is_pattern(ours) for name in names_in(ours)}
    roles = {place: ours for ours, place in found.items() if ours not in parts}
    stacked = stacked_columns(sheet, with_systems_pattern(sheet, layout, mapping))
    roles |= {column.position: column.ours for column in stacked}
    found |= {name: column.position for column in stacked for name in column.parts}
    columns = [
        ColumnPreview(
            _shown(cell),
            SKIP if is_skip(role := roles.get(place, "")) else role,
            "not read" if cell in sheet.never_criteria else _otherwise(cell, layout, found),
            [row[place] for row in rows],
        )
        for place, cell in enumerate(header)
        if cell
    ]
    title = sheet.label if sheet.titles else ""
    lacking = [text for name, text in _STAND_INS.get(layout.name, {}).items() if name not in found]
    titles = list(sheet.titles)
    return SheetPreview(sheet.name, title, titles, sheet.header_row, columns, tuple(lacking))


def _as_read(cells: Sequence[str], width: int, found: Mapping[str, int]) -> list[str]:
    """A row as a reader takes it, with a workbook's `45%` as that and not as 0.45."""
    row = [*cells, *[""] * width]
    text_columns = {name: found[name] for name in TEXT_COLUMNS if name in found}
    # The reader names such a fault.
    with suppress(CellError):
        row = with_text_as_shown(row, text_columns)
    return [_shown(cell) for cell in row]


def _otherwise(header: str, layout: Layout, found: Mapping[str, int]) -> str:
    if (measure := _MEASURES.get(layout.name)) is None:
        return "further column"
    return "not read" if measure in found or is_bookkeeping(header) else _IF_IT_FITS[measure]


def _shown(cell: str) -> str:
    return cell[:_CHARACTERS].replace("\0", "").encode(errors="replace").decode()
