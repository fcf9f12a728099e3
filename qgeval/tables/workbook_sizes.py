"""Refusing a small workbook that would swell beyond the limits, before it is loaded."""

import re
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from itertools import chain, pairwise
from typing import BinaryIO

from python_calamine import CalamineError

from qgeval.tables import limits
from qgeval.tables.source import TableError, check_size, file_size

# What zipfile and calamine raise between them, depending on which bytes are damaged.
UNREADABLE = (
    CalamineError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


_CELL_COLUMN = re.compile(rb"""\sr=["']([A-Za-z]{1,9})\d""")


_CELL_ROW = re.compile(rb"""\sr=["'][A-Za-z]*(\d{1,12})""")


_ROW = re.compile(rb"<(?:\w+:)?row[\s>]")


_ODS_REPEATED = re.compile(rb"""-repeated=["'](\d{1,12})""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s>/]")


_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<]*<(?:\w+:)?v>(\d{1,12})<""")


def size_to_read(file: BinaryIO, enough: int) -> int:
    """A file's bytes, or what a workbook swells to. Measuring stops at over `enough`."""
    size = file_size(file)
    with suppress(TableError, *UNREADABLE), zipfile.ZipFile(file) as archive:
        size = max(size, sum(part.file_size for part in archive.infolist()))
        if size <= enough:
            size = max(size, checked_size(archive, ""))
    return size


def checked_size(archive: zipfile.ZipFile, name: str) -> int:
    """A small file can unpack to gigabytes, which calamine would allocate before we see a row.

    It fills the whole rectangle up to the last cell, and copies a shared text into every cell.
    """
    parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    check_size(name, unpacked, limits.DOCUMENT_BYTES, "an unpacked workbook")
    cells = 0
    lengths: list[int] = []
    uses: Counter[bytes] = Counter()
    for part in parts:
        with archive.open(part) as stream:
            xml = stream.read(part.file_size)
        if part.filename.lower().endswith("sharedstrings.xml"):
            lengths = [len(text) for text in _SHARED_STRING.split(xml)[1:]]
        elif b"sheetData" in xml or part.filename == "content.xml":
            uses.update(match[1] for match in _SHARED_CELL.finditer(xml))
            height, width = _ods_extent(xml) if part.filename == "content.xml" else _extent(xml)
            if (cells := cells + height * width) > limits.DOCUMENT_CELLS:
                raise TableError(
                    name,
                    f"a sheet spans {height:,} rows and {width:,} columns; the limit is "
                    f"{limits.DOCUMENT_CELLS:,} cells in all. Delete stray cells, or use CSV.",
                )
    text = sum(lengths[int(index)] * n for index, n in uses.items() if int(index) < len(lengths))
    check_size(name, text, limits.WORKBOOK_TEXT_BYTES, "the text of a workbook")
    return cells + text


def _extent(xml: bytes) -> tuple[int, int]:
    """A sheet's rows and columns: by its cells' addresses, and by count where they have none."""
    starts = [match.start() for match in _ROW.finditer(xml)]
    counted = (xml.count(b"c>", *span) // 2 for span in pairwise([*starts, len(xml)]))
    addressed = map(_column_number, {match[1] for match in _CELL_COLUMN.finditer(xml)})
    last_row = max((int(match[1]) for match in _CELL_ROW.finditer(xml)), default=0)
    return max(last_row, len(starts)), max(chain(counted, addressed), default=0)


def _ods_extent(xml: bytes) -> tuple[int, int]:
    """The rows and columns up to the last filled cell. One element may stand for many alike."""
    height = width = 0
    for sheet in xml.split(b"<table:table ")[1:]:
        rows = filled_rows = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            opening, *cells = row.split(b"<table:table-cell")
            rows += _repeats(opening)
            columns = 0
            for cell in cells:
                columns += _repeats(cell)
                if b"office:value-type" in cell:
                    filled_rows, width = rows, max(width, columns)
        height += filled_rows
    return height, width


def _repeats(element: bytes) -> int:
    repeated = _ODS_REPEATED.search(element)
    return int(repeated[1]) if repeated else 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
