"""Which kind of file a table is in, told from its first bytes."""

import zipfile
from contextlib import suppress
from typing import BinaryIO, Literal

from qgeval.tables.source import TableError

FileKind = Literal["text", "xlsx", "ods", "xls", "parquet"]

_ZIP = b"PK\x03\x04"
_BY_FIRST_BYTES: dict[bytes, FileKind] = {b"PAR1": "parquet", b"\xd0\xcf\x11\xe0": "xls"}
_NOT_READ_BY_FIRST_BYTES = {
    b"%PDF": "a PDF document",
    b"$FL2": "an SPSS data file",
    b"$FL3": "an SPSS data file",
    b"<stata_dta>": "a Stata data file",
    b"ARROW1": "an Arrow or Feather file",
    b"SQLite format": "an SQLite database",
    b"{\\rtf": "an RTF document",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"\x1f\x8b": "compressed with gzip, as R's data files are too",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_NOT_READ_BY_MEMBER = {
    "word/document.xml": "a Word document (DOCX)",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "xl/workbook.bin": "a binary Excel workbook (XLSB)",
    "Index/Document.iwa": "an Apple Numbers or Pages document",
}


def file_kind(file: BinaryIO, name: str) -> FileKind:
    """Refuses, by name, a known kind that is not read."""
    start = file.read(16)
    file.seek(0)
    if start.startswith(_ZIP):
        return _zipped_kind(file, name)
    for first_bytes, kind in _BY_FIRST_BYTES.items():
        if start.startswith(first_bytes):
            return kind
    for first_bytes, description in _NOT_READ_BY_FIRST_BYTES.items():
        if start.startswith(first_bytes):
            raise _not_read(name, description)
    return "text"


def _zipped_kind(file: BinaryIO, name: str) -> FileKind:
    members = None
    with suppress(zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        members = zipfile.ZipFile(file).namelist()
    file.seek(0)
    # The workbook's reader reports a damaged archive.
    if members is None or "xl/workbook.xml" in members:
        return "xlsx"
    if "content.xml" in members:
        return "ods"
    known = (text for member, text in _NOT_READ_BY_MEMBER.items() if member in members)
    raise _not_read(name, next(known, "a zip archive"))


def _not_read(name: str, description: str) -> TableError:
    return TableError(name, f"is {description}. Give the table as CSV UTF-8 or XLSX.")
