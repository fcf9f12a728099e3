"""Sheets whose columns are matched to ours and whose rows are checked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePath

from qgeval.specs.reading import Reading, ReadOptions
from qgeval.tables import limits
from qgeval.tables.cells import CellError, Row, check_text
from qgeval.tables.columns import (
    COMPARISONS,
    ITEMS,
    OUR_NAMES,
    RANKINGS,
    RATINGS,
    SCORES,
    Layout,
    check_mapping,
    check_question,
    fold,
    match_columns,
)
from qgeval.tables.formulas import unescape
from qgeval.tables.header_patterns import pattern_advice, with_systems_pattern
from qgeval.tables.mapping import SHEET, is_pattern, names_in, split_cell
from qgeval.tables.names import names_inputs
from qgeval.tables.sheet_titles import is_summary_sheet, mapped_role, systems_sheets, with_title_as
from qgeval.tables.sheets import open_sheets
from qgeval.tables.shown_cells import TEXT_COLUMNS, with_text_as_shown
from qgeval.tables.source import EmptyTableError, Sheet, Source, TableError, quoted, source_name
from qgeval.tables.stacking import headers_of_values, in_long_form
from qgeval.tables.summary_rows import without_summary_rows

_UNNAMED = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
_OTHER_PATTERNS = (
    'If each system has a column, give --column "value={system}", or a longer pattern of the '
    'headers, such as --column "value={input_id} {system} [{criterion}]".'
)


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header: list[str]
    # Positions of our columns by our names, and of the others by their headers.
    known: dict[str, int]
    further: dict[str, int]
    notes: Counter[str]
    # Patterns by the position of the column that they split. The parts follow a row's own cells.
    splits: dict[int, str]

    @property
    def is_our_export(self) -> bool:
        return "counts" in self.known

    def error(self, cause: str, row: int | None = None, hint: str = "") -> TableError:
        return TableError(self.sheet.name, cause, row, hint)

    def place(self, table: "Table", row: int) -> str:
        """An earlier row, as a message about this table refers to it."""
        return f"row {row}" if table is self else f"{table.sheet.name}, row {row}"

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty, each as wide as the header."""
        width = len(self.header) - sum(len(names_in(one)) for one in self.splits.values())
        header, delimited = self.sheet.header, bool(self.sheet.separator)
        text_columns = {name: self.known[name] for name in TEXT_COLUMNS if name in self.known}
        characters = 0
        for number, cells in self.sheet.rows:
            # One string to test is far quicker than one for each cell.
            text = "".join(cells)
            if not text or text.isspace() or cells == header:
                continue
            # A passage that a file states once is repeated in each of its rows.
            characters += len(text)
            if characters > limits.FILE_BYTES:
                raise self.error(f"its rows hold more than {limits.FILE_BYTES:,} characters.")
            try:
                if "\0" in text or len(text) > limits.CELL_CHARACTERS or not delimited:
                    check_text(text, cells)
                if len(cells) != width:
                    cells = self._fitted(cells, width)
                if delimited and "'" in text:
                    cells = [unescape(cell) if cell[:1] == "'" else cell for cell in cells]
                if self.splits:
                    cells = [*cells, *self._parts(cells)]
                if self.sheet.titles:
                    cells = with_text_as_shown(cells, text_columns)
            except CellError as error:
                raise self.error(str(error), number, error.hint) from None
            yield number, cells
        if not characters:
            raise EmptyTableError(self.sheet.name, "has a header but no rows.")

    def _parts(self, cells: Sequence[str]) -> Iterator[str]:
        for position, pattern in self.splits.items():
            if (parts := split_cell(pattern, cells[position])) is None:
                shown = f"{self.header[position]} is {quoted(cells[position])}"
                raise CellError(f"{shown}, which does not fit {pattern}.")
            yield from parts

    def _fitted(self, cells: Sequence[str], width: int) -> list[str]:
        if any(map(str.strip, cells[width:])) and self.sheet.titles:
            self.notes["notes beside the table left out"] += 1
        elif any(map(str.strip, cells[width:])):
            cause = f"has {len(cells)} cells, but the header has {width}."
            raise CellError(
                f"{cause} Quote cells that hold {self.sheet.separator!r}.",
                "If the file is laid out otherwise, give --separator or --header-row.",
            )
        if len(cells) < width:
            self.notes["short rows filled with empty cells"] += 1
        return [*cells[:width], *[""] * (width - len(cells))]


@contextmanager
def open_tables(
    source: Source,
    layout: Layout,
    reading: Reading,
    notes: Counter[str] | None,
    convert: Callable[[Sheet], tuple[Sheet, Mapping[str, str]]] | None = None,
    file_label: str = "",
) -> Iterator[list[Table]]:
    """The sheets that hold a table of this layout; there is at least one.

    `convert` may put another sheet and column mapping in the place of each. `file_label` stands
    in for the file's name, where that would name a rater or a system.
    """
    name, options = source_name(source), ReadOptions.of(reading)
    mapping = options.columns
    notes = Counter() if notes is None else notes
    try:
        check_mapping(mapping)
    except CellError as error:
        raise TableError(name, str(error)) from None
    with open_sheets(source, layout, options) as sheets:
        if not sheets:
            raise TableError(name, "is empty.")
        sheets, role = sheets_to_read(sheets, layout, mapping, notes)
        label = options.system or file_label or PurePath(name).stem
        tables = []
        for sheet in sheets:
            if layout in (RATINGS, SCORES, COMPARISONS, RANKINGS):
                sheet = without_summary_rows(sheet, layout, mapping, notes)
            sheet = with_title_as(sheet, role, layout, label)
            if len(sheets) == 1 or role == "rater":
                sheet = replace(sheet, label=label)
            sheet, own_mapping = convert(sheet) if convert else (sheet, mapping)
            if sheet.doubt:
                raise sheet.doubt
            notes.update(sheet.notes)
            own_mapping = with_systems_pattern(sheet, layout, own_mapping)
            long_sheet, long_mapping = in_long_form(sheet, own_mapping)
            tables.append(make_table(long_sheet, layout, long_mapping, notes))
        yield tables


def sheets_to_read(
    sheets: list[Sheet], layout: Layout, mapping: Mapping[str, str], notes: Counter[str]
) -> tuple[list[Sheet], str]:
    """Those with the needed columns, or else the one most likely meant.

    Then the name of our column that their titles fill, if any.
    """
    role = mapped_role(layout, mapping)
    if len(sheets) < 2:
        return sheets, role
    candidates = _sheets_of_values(sheets, layout, mapping)
    likeliest = max(candidates, key=lambda sheet: len(header_of(sheet)))
    lack_systems = all("system" in _lacks(sheet, layout, mapping) for sheet in candidates)
    if not role and lack_systems and (of_systems := systems_sheets(candidates, layout, mapping)):
        role, candidates = "system", of_systems
    titled = [(sheet, with_title_as(sheet, role, layout)) for sheet in candidates]
    fitting = [sheet for sheet, own in titled if not _missing(own, layout, mapping)]
    fitting = fitting or [sheet for sheet, own in titled if not _lacks(own, layout, mapping)]
    for sheet in sheets:
        if fitting and sheet not in fitting:
            notes[f"sheets without {layout.name} left out ({sheet.label})"] += 1
    return fitting or [likeliest], role


def _sheets_of_values(
    sheets: list[Sheet], layout: Layout, mapping: Mapping[str, str]
) -> list[Sheet]:
    """Without the instructions, passages and summaries that stand beside ratings or scores."""
    if layout not in (RATINGS, SCORES):
        return sheets
    sheets = [sheet for sheet in sheets if len(header_of(sheet)) > 1] or sheets
    sheets = [sheet for sheet in sheets if not is_summary_sheet(sheet, sheets, mapping)] or sheets
    rated = [sheet for sheet in sheets if _rates_inputs(sheet, layout, mapping)]
    is_only_a_list = len(rated) == 1 and _lacks(rated[0], layout, mapping)
    return sheets if is_only_a_list or not rated else rated


def _rates_inputs(sheet: Sheet, layout: Layout, mapping: Mapping[str, str]) -> bool:
    sheet, mapping = in_long_form(sheet, mapping)
    known = match_columns(sheet.header, layout, mapping)
    has_values = "value" in known or bool(headers_of_values(sheet, mapping))
    return has_values and (names_inputs(sheet.header, known) or {"system", "rater"} <= known.keys())


def header_of(sheet: Sheet) -> list[str]:
    header = [unescape(cell).strip() for cell in sheet.header]
    while header and not header[-1]:
        header.pop()
    return header


def _missing(sheet: Sheet, layout: Layout, mapping: Mapping[str, str]) -> dict[str, str]:
    """The needed columns that the sheet lacks, each with the header mapped to it, if any."""
    sheet, mapping = in_long_form(sheet, with_systems_pattern(sheet, layout, mapping))
    found = match_columns(sheet.header, layout, mapping)
    used = layout.synonyms.keys() - layout.incidental
    mapped = {name: theirs for ours, theirs in mapping.items() if theirs for name in names_in(ours)}
    needed = [*layout.required, *(name for name in mapped if name in used)]
    # With `--column system=`, the file's name stands in for the system.
    waived = ["system"] if mapping.get("system") == "" else []
    return {name: mapped.get(name, "") for name in needed if name not in (*found, *waived)}


def _lacks(sheet: Sheet, layout: Layout, mapping: Mapping[str, str]) -> dict[str, str]:
    """Of the missing columns, those that the reader cannot make up."""
    missing = _missing(sheet, layout, mapping).items()
    return {name: theirs for name, theirs in missing if theirs or name not in layout.can_be_made}


def make_table(
    sheet: Sheet, layout: Layout, mapping: Mapping[str, str], notes: Counter[str]
) -> Table:
    header = header_of(sheet)
    known = match_columns(header, layout, mapping)
    try:
        _check_header(header)
        for name, theirs in _lacks(sheet, layout, mapping).items():
            raise _lacking(name, theirs, header, _systems_advice(sheet, layout, mapping))
        if layout is ITEMS:
            check_question(header, known, mapping)
    except CellError as error:
        raise TableError(sheet.name, str(error), sheet.header_row, error.hint) from None
    ours = {fold(name) for name in layout.synonyms}
    further = {}
    for position, cell in enumerate(header):
        if _UNNAMED.fullmatch(cell):
            notes["columns without a name left out"] += 1
        elif position not in known.values():
            # A header that a mapping displaced would clash with ours when the table is written.
            further[f"{cell}_original" if fold(cell) in ours else cell] = position
    splits = {position: name for name, position in known.items() if is_pattern(name)}
    for part in (part for pattern in splits.values() for part in names_in(pattern)):
        if part in layout.synonyms:
            known[part] = len(header)
        # Among ratings and scores, a further column would pass for a criterion or a metric.
        elif "context" in layout.required:
            further[part] = len(header)
        header.append(part)
    return Table(sheet, header, known, further, notes, splits)


def _lacking(ours: str, theirs: str, header: Sequence[str], about_systems: str) -> CellError:
    shown = ", ".join(map(quoted, header[:20])) + (", ..." if len(header) > 20 else "")
    listing = f"Its columns are {shown}."
    if theirs:
        return CellError(f"has no column {quoted(theirs)} to read as {ours}.", listing)
    advice = f"map it: --column {ours}=HEADER" if ours in OUR_NAMES else "rename it"
    hint = f"{listing} If another is meant, {advice}."
    if ours == "question":
        hint += " Repeat that for a column of each system."
    if ours == "system":
        hint += f" {about_systems} For comparisons, map system_a, system_b and winner."
    return CellError(f'has no "{ours}" column.', hint)


def _systems_advice(sheet: Sheet, layout: Layout, mapping: Mapping[str, str]) -> str:
    from_headers = pattern_advice(sheet, layout, mapping)
    if len(sheet.titles) > 1:
        from_titles = (
            f"If each sheet holds a system, give --column system={SHEET}. If each holds a rater's "
            f"ratings of one system, give --column rater={SHEET} --column system= with nothing "
            "after it."
        )
    else:
        from_titles = "For the ratings of one system, give --column system= with nothing after it."
    return f"{from_headers} {from_titles}" if from_headers else f"{from_titles} {_OTHER_PATTERNS}"


def _check_header(header: Sequence[str]) -> None:
    if len(header) > limits.COLUMNS:
        raise CellError(f"has more than {limits.COLUMNS:,} columns.")
    check_text("".join(header), header)
    for cell, count in Counter(cell.casefold() for cell in header if cell).items():
        if count > 1:
            raise CellError(f"has {count} columns named {quoted(cell)}.")
