"""Rows of values as the bytes of a CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from qgeval.tables.cells import to_text
from qgeval.tables.formulas import escape

Values = Iterable[Sequence[object]]

_CHUNK_CHARACTERS = 1 << 18
# csv.writer quotes a cell that holds any character of its line terminator. A spreadsheet may
# start a new cell at any of these, as one set to Portuguese does at a semicolon.
_QUOTED_CHARACTERS = ",;\t\r\n"


class _Lines:
    """A file for csv.writer, whose lines end in a plain newline."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self.characters = 0

    def write(self, line: str) -> None:
        self._lines.append(line.removesuffix(_QUOTED_CHARACTERS) + "\n")
        self.characters += len(line)

    def take(self) -> bytes:
        text = "".join(self._lines)
        self._lines.clear()
        self.characters = 0
        return text.encode(errors="replace")


def csv_chunks(header: Sequence[str], values: Values, separator: str = ",") -> Iterator[bytes]:
    lines = _Lines()
    writer = csv.writer(lines, delimiter=separator, lineterminator=_QUOTED_CHARACTERS)
    for row in chain([header], values):
        if lines.characters > _CHUNK_CHARACTERS:
            yield lines.take()
        writer.writerow(map(_cell, row))
    yield lines.take()


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return to_text(value)
    return escape(to_text(value).replace("\0", ""))
