"""Any source as sheets of numbered rows of text, whatever its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import PurePath
from typing import TextIO

from qgeval.specs.reading import ReadOptions
from qgeval.tables.adapters.recognition import adapted_records, adapted_sheet
from qgeval.tables.cells import Row, as_typed
from qgeval.tables.columns import INPUTS, PREFERENCES, RATINGS, SCORES, Layout, fold
from qgeval.tables.delimited import delimited_rows, find_separator
from qgeval.tables.encoding import open_text
from qgeval.tables.file_kinds import file_kind
from qgeval.tables.headers import NoHeaderError, from_header
from qgeval.tables.json_rows import Records, is_json, json_records, record_rows
from qgeval.tables.mapping import SHEET
from qgeval.tables.source import (
    Frame,
    Sheet,
    Source,
    TableError,
    file_size,
    open_bytes,
    quoted,
    source_name,
)
from qgeval.tables.summary_labels import statistics_in
from qgeval.tables.workbook import workbook_sheets

_SAMPLE_ROWS = 100


@contextmanager
def open_sheets(source: Source, layout: Layout, options: ReadOptions) -> Iterator[list[Sheet]]:
    """Each sheet that is not empty. Another tool's export of ratings arrives as a plain sheet."""
    name = source_name(source)
    if isinstance(source, Frame):
        yield [_adapted(_frame_sheet(source, name), layout, options)]
        return
    with open_bytes(source) as file:
        size = file_size(file)
        if not size:
            raise TableError(name, "is empty.")
        kind = file_kind(file, name)
        if kind == "text":
            with open_text(file, name, options.encoding, options.language) as text:
                yield _text_sheets(text, name, size, layout, options)
        elif kind == "parquet":
            # Imported here, since pyarrow takes longer to load than most files take to read.
            from qgeval.tables.parquet import parquet_records

            yield _record_sheets(partial(parquet_records, file, name), name, layout, options)
        else:
            yield _workbook_sheets(workbook_sheets(file, name, kind), name, layout, options)


def _text_sheets(
    text: TextIO, name: str, size: int, layout: Layout, options: ReadOptions
) -> list[Sheet]:
    if is_json(text, name):
        return _record_sheets(json_records(text, name, size), name, layout, options)
    separator = options.separator or find_separator(text, name)
    rows = from_header(delimited_rows(text, name, separator), name, layout, options)
    number, header = next(rows, (0, ()))
    sheet = Sheet(name, PurePath(name).stem, header, number, rows, separator)
    return [_adapted(sheet, layout, options)] if header else []


def _record_sheets(
    records: Callable[[], Records], name: str, layout: Layout, options: ReadOptions
) -> list[Sheet]:
    empty = Sheet(name, PurePath(name).stem, (), None, iter(()))
    if layout is RATINGS and (adapted := adapted_records(records(), empty, options.columns)):
        return [adapted]
    rows = record_rows(records, name, unnest=layout not in (INPUTS, PREFERENCES))
    _, header = next(rows)
    return [_with_sample(replace(empty, header=header, rows=rows), layout)] if header else []


def _adapted(sheet: Sheet, layout: Layout, options: ReadOptions) -> Sheet:
    sheet = _with_sample(sheet, layout)
    return adapted_sheet(sheet, options.columns) if layout is RATINGS else sheet


def _with_sample(sheet: Sheet, layout: Layout) -> Sheet:
    if layout not in (RATINGS, SCORES):
        return sheet
    first = list(islice(sheet.rows, _SAMPLE_ROWS))
    rows = (cells for _, cells in first if not statistics_in(next(filter(None, cells), "")))
    columns = zip_longest(sheet.header, *rows, fillvalue="")
    sample = {header.strip(): cells for header, *cells in columns}
    return replace(sheet, rows=chain(first, sheet.rows), sample=sample)


def _workbook_sheets(
    book: dict[str, Iterator[Row]], name: str, layout: Layout, options: ReadOptions
) -> list[Sheet]:
    titles = _chosen_titles(list(book), layout, options.columns.get(SHEET, ""), name)
    sheets, faults = [], []
    for title in titles:
        sheet_name = f'{name}, sheet "{title}"' if len(titles) > 1 else name
        try:
            rows = from_header(book[title], sheet_name, layout, options)
        except NoHeaderError as fault:
            # A sheet of instructions may end above the row that the other sheets' headers are in.
            faults.append(fault)
            continue
        number, header = next(rows, (0, ()))
        if header:
            sheet = Sheet(sheet_name, title, header, number, rows, titles=list(book))
            sheets.append(_adapted(sheet, layout, options))
    if faults and not sheets:
        raise faults[0]
    return sheets


def _chosen_titles(titles: list[str], layout: Layout, wanted: str, name: str) -> list[str]:
    chosen = [title for title in titles if fold(title) == fold(wanted or layout.name)]
    if wanted and not chosen and len(titles) > 1:
        shown = ", ".join(map(quoted, titles[:20]))
        raise TableError(name, f"has no sheet {quoted(wanted)}. Its sheets are {shown}.")
    return chosen or titles


def _frame_sheet(frame: Frame, name: str) -> Sheet:
    named = [level for level in frame.index.names if level and level not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    values = frame.itertuples(index=False, name=None)
    rows = ((number, [as_typed(cell) for cell in row]) for number, row in enumerate(values, 1))
    return Sheet(name, name, [str(column) for column in frame.columns], None, rows)
