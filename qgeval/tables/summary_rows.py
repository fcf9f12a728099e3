"""Rows that summarise the ratings or scores above them, such as a mean at the foot of a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from math import isnan, sqrt

from qgeval.tables.cells import Row, to_number
from qgeval.tables.columns import RATINGS, match_columns
from qgeval.tables.names import is_like_a_numbering
from qgeval.tables.source import Sheet, TableError
from qgeval.tables.summary_labels import is_summary_label, may_be_a_name, words_of

# Only the last one or two chunks of this many rows are looked at, so that long files still stream.
_CHUNK_ROWS = 2_000
# Among a table's last rows, one may be a summary although it has an id.
_LAST_ROWS = 6
_FEWEST_VALUES = 3
_UNLABELLED = (
    "seems to summarise the columns above it, but has no label that says so. Delete this row and "
    'any like it below, or write "Mean" in its first cell.'
)

Cells = Sequence[str]


def without_summary_rows(sheet: Sheet, mapping: Mapping[str, str], notes: Counter[str]) -> Sheet:
    """Labelled ones are left out, and unlabelled ones raise."""
    known = match_columns(sheet.header, RATINGS, mapping)
    # An export of ours has rows without an id, and no summaries.
    if "counts" in known:
        return sheet

    def rows() -> Iterator[Row]:
        held = list(islice(sheet.rows, _CHUNK_ROWS))
        while len(more := list(islice(sheet.rows, _CHUNK_ROWS))) == _CHUNK_ROWS:
            yield from held
            held = more
        filled = [row for row in (*held, *more) if "".join(row[1]).strip()]
        kept = _data_rows(sheet, known, filled)
        if len(kept) < len(filled):
            notes["summary rows, such as means, left out"] += len(filled) - len(kept)
        yield from kept

    return replace(sheet, rows=rows())


def _data_rows(sheet: Sheet, known: Mapping[str, int], rows: list[Row]) -> list[Row]:
    above = _RowsAbove(sheet.header, known)
    kept: list[Row] = []
    in_summary = False
    for place, (number, cells) in enumerate(rows):
        is_last = place >= len(rows) - _LAST_ROWS
        if kept and (is_last or in_summary or above.has_odd_key(cells)):
            later = [one for _, one in rows[place + 1 : place + _LAST_ROWS]]
            in_summary = in_summary and above.continues_summary(cells)
            in_summary = in_summary or above.starts_summary(cells, later)
            if in_summary:
                continue
            if is_last and above.is_unlabelled_summary(cells):
                raise TableError(sheet.name, _UNLABELLED, number)
        above.add(cells)
        kept.append((number, cells))
    return kept


class _RowsAbove:
    """The rows of data so far, against which a further row is judged."""

    def __init__(self, header: Cells, known: Mapping[str, int]) -> None:
        self._rows: list[Cells] = []
        self._key, self._system = _key_column(header, known), known.get("system")
        ours = {column for name, column in known.items() if name != "value"} | {self._key}
        self._measures = [column for column in range(len(header)) if column not in ours]
        self._systems: set[str] = set()
        self._system_words: set[str] = set()
        # Where a passage is written only in the first of its rows, a gap says nothing.
        self._has_keys = self._key is not None

    def add(self, cells: Cells) -> None:
        self._rows.append(cells)
        self._has_keys = self._has_keys and bool(_cell(cells, self._key))
        if (system := _cell(cells, self._system)) not in self._systems:
            self._systems.add(system)
            self._system_words.update(words_of(system))

    def has_odd_key(self, cells: Cells) -> bool:
        return self._lacks_key(cells) or self._is_label(_cell(cells, self._key))

    def starts_summary(self, cells: Cells, later: Sequence[Cells]) -> bool:
        labels = self._new_labels(cells)
        if not labels:
            return False
        key = _cell(cells, self._key)
        if self._lacks_key(cells):
            return True
        if key in labels:
            has_numbered_keys = None not in map(to_number, self._column(self._key))
            if has_numbered_keys or not may_be_a_name(key):
                return True
        # The label may be a rating in words, a remark or a name, so only the numbers can tell.
        if any(cell.strip() in labels for row in later for cell in row):
            return False
        is_followed = bool(later) and all(map(self.has_odd_key, later))
        return self._summarises(cells) and (is_followed or self._has_new_value(cells))

    def continues_summary(self, cells: Cells) -> bool:
        is_remark = sum(bool(cell.strip()) for cell in cells) == 1
        return is_remark or self.has_odd_key(cells) or self._has_first_fraction(cells)

    def is_unlabelled_summary(self, cells: Cells) -> bool:
        """A rating may equal its column's mean by chance, but not with a fraction such as .65."""
        is_odd = self._lacks_key(cells) or self._has_first_fraction(cells)
        return is_odd and self._summarises(cells)

    def _new_labels(self, cells: Cells) -> set[str]:
        return {
            cell
            for column, cell in enumerate(map(str.strip, cells))
            if self._is_label(cell) and cell not in self._column(column)
        }

    def _is_label(self, cell: str) -> bool:
        return is_summary_label(cell, self._system_words)

    def _lacks_key(self, cells: Cells) -> bool:
        return self._has_keys and not _cell(cells, self._key)

    def _summarises(self, cells: Cells) -> bool:
        figures = self._figures(cells)
        return bool(figures) and all(
            _is_statistic_of(cells[column], list(self._numbers(column))) for column in figures
        )

    def _has_first_fraction(self, cells: Cells) -> bool:
        """Halves do not count, since raters give them."""
        return any(
            value % 0.5 and not any(above % 0.5 for above in self._numbers(column))
            for column, value in self._figures(cells).items()
        )

    def _has_new_value(self, cells: Cells) -> bool:
        return any(value not in self._numbers(at) for at, value in self._figures(cells).items())

    def _figures(self, cells: Cells) -> dict[int, float]:
        values = {column: to_number(_cell(cells, column)) for column in self._measures}
        return {at: value for at, value in values.items() if value is not None and not isnan(value)}

    def _numbers(self, column: int) -> Iterator[float]:
        values = map(to_number, self._column(column))
        return (value for value in values if value is not None and not isnan(value))

    def _column(self, column: int | None) -> Iterator[str]:
        return (_cell(cells, column) for cells in self._rows)


def _cell(cells: Cells, column: int | None) -> str:
    return cells[column].strip() if column is not None and column < len(cells) else ""


def _key_column(header: Cells, known: Mapping[str, int]) -> int | None:
    """The column that best says what, or whose, a row is."""
    numbering = next((at for at, cell in enumerate(header) if is_like_a_numbering(cell)), None)
    others = map(known.get, ("context", "question", "rater"))
    candidates = [known.get("input_id"), numbering, *others]
    first = None if 0 in known.values() else 0
    return next((column for column in candidates if column is not None), first)


def _is_statistic_of(cell: str, values: Sequence[float]) -> bool:
    """Up to the rounding of the cell's last digit."""
    if len(values) < _FEWEST_VALUES:
        return False
    count, total = len(values), sum(values)
    mean = total / count
    squares = sum((value - mean) * (value - mean) for value in values)
    deviations = [sqrt(squares / count), sqrt(squares / (count - 1))]
    decimals = len(re.split(r"[.,\u066b]", f"{cell.strip()}.")[1])
    tolerance = 0.5 * 10 ** -min(max(decimals, 1), 6) + 1e-9
    given = to_number(cell) or 0.0
    statistics = [mean, total, count, min(values), max(values), *deviations]
    return any(abs(given - statistic) <= tolerance for statistic in statistics)
