"""Rows of values as the bytes of a CSV or TSV file."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from types import NoneType
from typing import Any

from qgeval.tables.cells import to_text
from qgeval.tables.formulas import escape

Values = Iterable[Sequence[object]]

_CHUNK_CHARACTERS = 1 << 18
_REMEMBERED_TEXTS = 256
_LONGEST_REMEMBERED = 2_000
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


class _TextCells(dict[str, str]):
    """Each text's cell. Long texts are not kept, since they would fill the memory."""

    def __missing__(self, text: str) -> str:
        cell = _text_cell(text)
        if len(self) >= _REMEMBERED_TEXTS:
            self.clear()
        if len(text) <= _LONGEST_REMEMBERED:
            self[text] = cell
        return cell


def csv_chunks(header: Sequence[str], values: Values, separator: str = ",") -> Iterator[bytes]:
    lines = _Lines()
    writer = csv.writer(lines, delimiter=separator, lineterminator=_QUOTED_CHARACTERS)
    by_type = _cell_writers()
    for row in chain([header], values):
        if lines.characters > _CHUNK_CHARACTERS:
            yield lines.take()
        cells = [by_type[type(value)](value) for value in row]
        writer.writerow(cells)
    yield lines.take()


def _cell_writers() -> Mapping[type, Callable[[Any], str]]:
    """By a value's exact type. The common types skip `_cell`, which is slow for millions."""
    writers: dict[type, Callable[[Any], str]] = defaultdict(lambda: _cell)
    # Most texts, such as the names of systems and criteria, repeat from row to row.
    writers[str] = _TextCells().__getitem__
    writers[int] = str
    writers[float] = to_text
    writers[bool] = writers[NoneType] = cache(to_text)
    return writers


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return to_text(value)
    return _text_cell(to_text(value))


def _text_cell(text: str) -> str:
    return escape(text.replace("\0", ""))
