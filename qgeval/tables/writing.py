"""Writing tables. A file appears under its name only once it is complete."""

import codecs
import itertools
import json
import math
import numbers
import pickle
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from qgeval.tables.cells import to_text
from qgeval.tables.csv_text import Values, csv_chunks
from qgeval.tables.source import Frame, TableError

Rows = Iterable[Mapping[str, object]]


@dataclass(frozen=True)
class Styled:
    """A workbook's cell that has a format of its own."""

    value: str | float
    bold: bool = False
    number_format: str = "General"


def write_csv(
    rows: Rows | Frame, path: Path, *, columns: Sequence[str] | None = None, for_excel: bool = False
) -> int:
    """Write UTF-8 CSV (TSV for a `.tsv` path) and return the number of rows.

    Without `columns`, every key of any row becomes a column. Excel knows UTF-8 only by a
    byte-order mark, which some programs take for part of the first header.
    """
    with _replacing(path) as partial, _aligned(rows, columns) as (header, values):
        return _write_delimited(header, values, partial, codecs.BOM_UTF8 if for_excel else b"")


def write_table(rows: Rows | Frame, path: Path, *, first: Sequence[str] = ()) -> int:
    """Write TSV, JSON Lines, JSON or XLSX if the suffix says so, else CSV.

    The columns in `first` lead, and are written even if there are no rows.
    """
    suffix = Path(path).suffix.lower()
    with _replacing(path) as partial, _aligned(rows, None, first) as (header, values):
        if suffix == ".xlsx":
            return _write_workbook({"Sheet1": (header, values)}, partial, str(path))
        if suffix in (".json", ".jsonl", ".ndjson"):
            return _write_json(header, values, partial)
        return _write_delimited(header, values, partial)


def write_chunks(chunks: Iterable[bytes], path: Path) -> None:
    with _replacing(path) as partial, partial.open("wb") as file:
        file.writelines(chunks)


def write_xlsx(sheets: Mapping[str, Frame], path: Path) -> None:
    """Write one sheet for each frame. Text is never taken for a formula, a number or a link."""
    with _replacing(path) as partial:
        tables = {title: _frame_values(frame) for title, frame in sheets.items()}
        _write_workbook(tables, partial, str(path))


def write_sheet(title: str, header: Sequence[str], values: Values, path: Path) -> None:
    """A workbook of one sheet, whose rows need not fit in memory."""
    with _replacing(path) as partial:
        _write_workbook({title: (header, values)}, partial, path.name)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    path = Path(path)
    partial = path.parent / f".{uuid.uuid4().hex}.partial{path.suffix.lower()}"
    try:
        if path.is_dir():
            raise TableError(str(path), "is a folder; name a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Rows may take hours to make, so find out first whether they can be saved.
        partial.touch()
    except OSError as error:
        raise TableError(str(path), f"cannot be written ({error.strerror}).") from None
    try:
        yield partial
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def _aligned(
    rows: Rows | Frame, columns: Sequence[str] | None, first: Sequence[str] = ()
) -> Iterator[tuple[Sequence[str], Values]]:
    if isinstance(rows, Frame):
        yield _frame_values(rows if columns is None else rows.reindex(columns=list(columns)))
    elif columns is not None:
        yield columns, ([row.get(name) for name in columns] for row in rows)
    else:
        # The last row may bring a new column, so rows wait on disk until the header is known.
        blank: dict[str, object] = dict.fromkeys(first)
        count = 0
        with tempfile.TemporaryFile() as spool:
            for row in rows:
                if not row.keys() <= blank.keys():
                    blank.update(dict.fromkeys(row))
                pickle.dump([row.get(name) for name in blank], spool)
                count += 1
            spool.seek(0)
            spooled = (pickle.load(spool) for _ in range(count))
            yield list(blank), (row + [None] * (len(blank) - len(row)) for row in spooled)


def _frame_values(frame: Frame) -> tuple[Sequence[str], Values]:
    return [str(name) for name in frame.columns], frame.itertuples(index=False, name=None)


def _write_delimited(header: Sequence[str], values: Values, path: Path, mark: bytes = b"") -> int:
    counter = itertools.count()
    rows = (row for row, _ in zip(values, counter, strict=False))
    with path.open("wb") as file:
        file.write(mark)
        file.writelines(csv_chunks(header, rows, "\t" if path.suffix == ".tsv" else ","))
    return next(counter)


def _plain(value: object) -> str | bool | int | float | None:
    if not isinstance(value, str) and to_text(value) in ("true", "false"):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return to_text(value).replace("\0", "") or None


def _write_json(header: Sequence[str], values: Values, path: Path) -> int:
    opening, between, closing = (
        ("[\n", ",\n", "\n]\n") if path.suffix == ".json" else ("", "\n", "\n")
    )
    encode = json.JSONEncoder(ensure_ascii=False).encode
    count = 0
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(opening)
        for row in values:
            cells = (v if v == "" else _plain(v) for v in row)
            file.write((between if count else "") + encode(dict(zip(header, cells, strict=True))))
            count += 1
        file.write(closing)
    return count


def _write_workbook(
    tables: Mapping[str, tuple[Sequence[str], Values]], path: Path, name: str
) -> int:
    # Imported here, since every command that reads items would wait for it.
    import xlsxwriter

    count = 0
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        formats = cache(lambda bold, number: book.add_format({"bold": bold, "num_format": number}))
        bold = formats(True, "General")
        for title, (header, values) in tables.items():
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", title)[:31])
            sheet.freeze_panes(1, 0)
            for column, heading in enumerate(header):
                sheet.set_column(column, column, max(12, len(heading) + 2))
                _write_cell(sheet, 0, column, heading, bold)
            for row, cells in enumerate(values, 1):
                for column, cell in enumerate(cells):
                    if isinstance(cell, Styled):
                        style = formats(cell.bold, cell.number_format)
                        _write_cell(sheet, row, column, cell.value, style)
                        continue
                    value = _plain(cell)
                    # XlsxWriter reports by its return value that it cut or skipped a cell.
                    if value is not None and _write_cell(sheet, row, column, value) < 0:
                        cause = (
                            "a sheet takes 1,048,576 rows and 32,767 characters a cell; use CSV."
                        )
                        raise TableError(name, cause, row + 1)
                count += 1
    return count


def _write_cell(sheet: Any, row: int, column: int, value: object, *style: Any) -> int:
    if not isinstance(value, str):
        return int(sheet.write(row, column, value, *style))
    # XlsxWriter would copy such a text into the file as XML of its own; in pieces it is escaped.
    if value.startswith("<r>") and value.endswith("</r>"):
        return int(sheet.write_rich_string(row, column, "<", "r", value[2:], *style))
    return int(sheet.write_string(row, column, value, *style))
