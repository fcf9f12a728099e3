"""Other forms of what can be downloaded: tables as XLSX, and several files as one."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Literal

from qgeval.specs.base import Spec
from qgeval.tables.conversion import csv_to_xlsx
from qgeval.tables.source import TableError
from qgeval.tables.writing import write_chunks

# Names, each with its bytes, which are to be used up before the next file is asked for.
Files = Generator[tuple[str, Iterable[bytes]], None, None]
TableFormat = Literal["csv", "xlsx"]

# Downloads that are made from a report's files, by the start of those files' names.
_REPORT_ZIPS = {"report.zip": "", "latex.zip": "latex/"}
_CHUNK_BYTES = 1 << 18


class Download(Spec):
    """With `xlsx`, a table that is too large for Excel still comes as CSV."""

    format: TableFormat = "csv"


def in_format(files: Files, table_format: TableFormat) -> Files:
    with closing(files):
        for name, chunks in files:
            if table_format == "xlsx" and name.endswith(".csv"):
                yield from _as_workbook(name, chunks)
            else:
                yield name, chunks


def zipped_names(name: str, files: Sequence[str]) -> list[str]:
    """Those of a report's files that this download joins. Empty if it is no such download."""
    if name not in _REPORT_ZIPS:
        return []
    return [file for file in files if file.startswith(_REPORT_ZIPS[name])]


def stored_files(names: Iterable[str], open_file: Callable[[str], IO[bytes]]) -> Files:
    for name in names:
        with open_file(name) as file:
            yield name, _chunks(file)


def _as_workbook(name: str, chunks: Iterable[bytes]) -> Files:
    with TemporaryDirectory() as folder:
        table = Path(folder, name)
        write_chunks(chunks, table)
        try:
            csv_to_xlsx(table, table.with_suffix(".xlsx"))
            table = table.with_suffix(".xlsx")
        except TableError as error:
            # The download has begun, so it is too late to refuse it.
            why = f"{name} is not a workbook, because {error.cause}\n"
            yield f"{table.stem}.README.txt", [why.encode()]
        with table.open("rb") as file:
            yield table.name, _chunks(file)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _CHUNK_BYTES), b"")
