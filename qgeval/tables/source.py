"""Where a table comes from, and what is raised when it cannot be read."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Protocol, runtime_checkable

from qgeval.errors import QgevalError
from qgeval.tables import limits

if TYPE_CHECKING:
    import pandas as pd

    Frame = pd.DataFrame
else:

    @runtime_checkable
    class Frame(Protocol):
        """A data frame, known without importing pandas, which outlasts reading most files."""

        def itertuples(self): ...


@dataclass(frozen=True)
class Upload:
    """A named, seekable file. It is read from its start and left open."""

    name: str
    file: BinaryIO


Source = str | Path | Upload | Frame


@dataclass(frozen=True)
class Sheet:
    # Names the sheet in messages.
    name: str
    # Stands in for a missing system or rater: the file's stem, or the title of one of its sheets.
    label: str
    header: Sequence[str]
    header_row: int | None
    rows: Iterator[tuple[int, Sequence[str]]]
    # Empty for formats other than CSV and TSV.
    separator: str = ""
    # Those of all the visible sheets, if it is one of a workbook.
    titles: Sequence[str] = ()
    # The first cells under each header of ratings or scores, to tell means from ratings.
    sample: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The tool whose export it was recognised as, if any.
    tool: str = ""
    # What its adapter left out, and the headers of the columns that describe the items.
    notes: Counter[str] = field(default_factory=Counter)
    never_criteria: frozenset[str] = frozenset()
    # Whether a tool's export leaves open which columns describe the item, and which are answers.
    may_hide_data: bool = False
    # Why it cannot be read until the user maps a column.
    doubt: "TableError | None" = None


class TableError(QgevalError):
    """A fault in a user's file. `hint` names a command's option; a page has a control for it."""

    def __init__(self, file: str, cause: str, row: int | None = None, hint: str = "") -> None:
        super().__init__(file, cause, row, hint)
        self.file, self.cause, self.row, self.hint = file, cause, row, hint

    def __str__(self) -> str:
        return f"{self.without_hint} {self.hint}".rstrip()

    @property
    def without_hint(self) -> str:
        where = self.file if self.row is None else f"{self.file}, row {self.row}"
        return f"{where}: {self.cause}"


class EmptyTableError(TableError):
    """A table that is well formed, but has nothing in it."""


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    shown = "".join(c if c.isprintable() else " " for c in text[:60])
    return f'"{shown}..."' if len(text) > 60 else f'"{shown}"'


def source_name(source: Source) -> str:
    if isinstance(source, Frame):
        return "table"
    return source.name if isinstance(source, Upload) else str(source)


@contextmanager
def open_bytes(source: str | Path | Upload) -> Iterator[BinaryIO]:
    if isinstance(source, Upload):
        yield _checked(source.file, source.name)
        return
    try:
        file = Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise TableError(str(source), f"cannot be opened ({error.strerror}).") from None
    with file:
        yield _checked(file, str(source))


def _checked(file: BinaryIO, name: str) -> BinaryIO:
    if not file.seekable():
        raise TableError(name, "is a pipe. Save the table to a file first.")
    check_size(name, file_size(file), limits.FILE_BYTES, "a file")
    return file


def file_size(file: BinaryIO) -> int:
    file.seek(0, os.SEEK_END)
    size = file.tell()
    file.seek(0)
    return size


def check_size(name: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TableError(
            name, f"holds {size / 1e6:,.0f} MB; the limit for {what} is {limit / 1e6:,.0f} MB."
        )


def as_files(given: Source | Sequence[Source] | None) -> list[Source]:
    if given is None:
        return []
    return [given] if isinstance(given, Source) else list(given)
