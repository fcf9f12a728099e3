"""The visible sheets of an XLSX, ODS or XLS workbook as rows."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, time
from functools import cache, partial
from typing import BinaryIO, Self

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from qgeval.tables.cells import Row, as_typed
from qgeval.tables.file_kinds import FileKind
from qgeval.tables.ods_merges import merged_ranges
from qgeval.tables.source import TableError
from qgeval.tables.workbook_sizes import UNREADABLE, checked_size

_DAMAGED = (
    "is not a readable workbook. It may be damaged, protected by a password, or another kind of "
    "Office document. Save it as plain XLSX or as CSV UTF-8."
)

_STYLES = "xl/styles.xml"
_NUMBER_FORMAT = re.compile(rb"""numFmtId=["'][1-9]""")

# A sheet's number formats other than General, by row and column.
Formats = dict[tuple[int, int], str]


class TypedCell(str):
    """A number or a date, in plain digits. Its format is looked up only if it is asked for."""

    __slots__ = ("_formats", "_place", "value")
    value: object
    _formats: Callable[[], Formats]
    _place: tuple[int, int]

    @classmethod
    def of(cls, value: object, formats: Callable[[], Formats], place: tuple[int, int]) -> Self:
        cell = cls(as_typed(value))
        cell.value, cell._formats, cell._place = value, formats, place
        return cell

    def number_format(self) -> str:
        return self._formats().get(self._place, "General")


def workbook_sheets(file: BinaryIO, name: str, kind: FileKind) -> dict[str, Iterator[Row]]:
    """Each sheet's rows; a sheet is loaded when its first row is asked for."""
    try:
        if kind != "xls":
            with zipfile.ZipFile(file) as archive:
                checked_size(archive, name)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    except UNREADABLE:
        raise TableError(name, _DAMAGED) from None
    return {
        sheet.name: _rows(book, sheet.name, file, name, kind)
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }


def _rows(
    book: CalamineWorkbook, title: str, file: BinaryIO, name: str, kind: FileKind
) -> Iterator[Row]:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=kind != "ods")
        merged = merged_ranges(file, title) if kind == "ods" else sheet.merged_cell_ranges
    except (*UNREADABLE, SyntaxError):
        raise TableError(name, _DAMAGED) from None
    rows = sheet.to_python(skip_empty_area=False)
    # A passage merged down beside its questions belongs to each of those rows.
    for (top, left), (bottom, _) in merged or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    formats = cache(partial(_formats, file, name, title, kind))
    for number, row in enumerate(rows, 1):
        cells = [
            TypedCell.of(value, formats, (number, column))
            if isinstance(value, float | date | time) or type(value) is int
            else as_typed(value)
            for column, value in enumerate(row, 1)
        ]
        yield number, cells


def _formats(file: BinaryIO, name: str, title: str, kind: FileKind) -> Formats:
    """calamine does not give formats. openpyxl is many times slower, and reads only XLSX."""
    if kind != "xlsx":
        return {}
    with zipfile.ZipFile(file) as archive:
        styles = archive.read(_STYLES) if _STYLES in archive.namelist() else b""
    if not _NUMBER_FORMAT.search(styles):
        return {}
    import openpyxl
    from openpyxl.cell.read_only import ReadOnlyCell

    formats: Formats = {}
    try:
        # It warns of each feature that it would not save again.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for row in book[title].iter_rows():
                for cell in row:
                    if isinstance(cell, ReadOnlyCell) and cell.number_format != "General":
                        formats[cell.row, cell.column] = cell.number_format
    except (*UNREADABLE, SyntaxError, TypeError, IndexError):
        raise TableError(name, _DAMAGED) from None
    return formats
