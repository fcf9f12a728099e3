"""Rows that summarise the ratings or scores above them, such as a mean at the foot of a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from qgeval.tables.cells import Row
from qgeval.tables.columns import RATINGS, match_columns
from qgeval.tables.names import is_like_a_numbering
from qgeval.tables.source import Sheet, TableError
from qgeval.tables.summary_labels import (
    STATISTICS,
    has_fractions,
    is_statistic_of,
    numbers_in,
    statistics_in,
    words_of,
)

# Only the last one or two chunks of this many rows are looked at, so that long files still stream.
_CHUNK_ROWS = 2_000
# Among a table's last rows, one may be a summary although it has an id.
_LAST_ROWS = 6
_ROWS_NAMED = 10
_CODE = re.compile(r"\S*\d\S*")
_UNCLEAR = (
    "may summarise the rows above it. If it does, delete it and any like it. "
    "If not, give it an id like those of the other rows."
)

Cells = Sequence[str]


def without_summary_rows(sheet: Sheet, mapping: Mapping[str, str], notes: Counter[str]) -> Sheet:
    """A label alone leaves no row out. Rows that may be either summaries or data raise."""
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
        left_out = _summary_rows(sheet, known, filled)
        if left_out:
            shown = ", ".join(map(str, left_out[:_ROWS_NAMED]))
            shown += ", ..." if len(left_out) > _ROWS_NAMED else ""
            place = f"{sheet.label}, {'rows' if len(left_out) > 1 else 'row'} {shown}"
            notes[f"summary rows, such as means, left out ({place})"] += len(left_out)
        yield from (row for row in filled if row[0] not in left_out)

    return replace(sheet, rows=rows())


def _summary_rows(sheet: Sheet, known: Mapping[str, int], rows: list[Row]) -> list[int]:
    above = _RowsAbove(sheet.header, known)
    found: list[int] = []
    follows = False
    for place, (number, cells) in enumerate(rows):
        is_last = place >= len(rows) - _LAST_ROWS
        if place and (is_last or follows or above.has_odd_key(cells)):
            if above.is_summary(cells, follows_one=follows):
                found.append(number)
                follows = True
                continue
            if above.is_unclear(cells, is_last=is_last, follows_one=follows):
                raise TableError(sheet.name, _UNCLEAR, number)
        above.add(cells)
        follows = False
    return found


class _RowsAbove:
    """The rows of data so far, against which a further row is judged."""

    def __init__(self, header: Cells, known: Mapping[str, int]) -> None:
        self._rows: list[Cells] = []
        self._key, self._system = _key_column(header, known), known.get("system")
        self._rater = None if known.get("rater") == self._key else known.get("rater")
        ours = {column for name, column in known.items() if name != "value"} | {self._key}
        self._measures = [column for column in range(len(header)) if column not in ours]
        self._systems: set[str] = set()
        self._system_words: set[str] = set()
        # Where a passage is written only in the first of its rows, a gap says nothing.
        self._always_filled = {self._key, self._system, self._rater} - {None}

    def add(self, cells: Cells) -> None:
        self._rows.append(cells)
        self._always_filled = {column for column in self._always_filled if _cell(cells, column)}
        if (system := _cell(cells, self._system)) not in self._systems:
            self._systems.add(system)
            self._system_words.update(words_of(system))

    def has_odd_key(self, cells: Cells) -> bool:
        return self._lacks(cells, self._key) or bool(self._named(_cell(cells, self._key)))

    def is_summary(self, cells: Cells, *, follows_one: bool) -> bool:
        if follows_one and sum(bool(cell.strip()) for cell in cells) == 1:
            return True
        key = _cell(cells, self._key)
        if not key:
            named = self._newly_named(cells, range(len(cells)))
            return bool(named or follows_one) and (
                self._is_no_rating(cells)
                or (not _cell(cells, self._rater) and self._summarises(cells, named))
            )
        if named := self._newly_named(cells, [self._key]):
            stands_out = follows_one or self._has_coded_keys()
            return self._is_no_rating(cells) or (stands_out and self._summarises(cells, named))
        named = self._newly_named(cells, [self._system, self._rater])
        return self._has_first_fraction(cells) and self._summarises(cells, named)

    def is_unclear(self, cells: Cells, *, is_last: bool, follows_one: bool) -> bool:
        if self._lacks(cells, self._key):
            return is_last and self._summarises(cells, STATISTICS)
        has_rater = bool(_cell(cells, self._rater))
        if not (named := self._named(_cell(cells, self._key))):
            return is_last and follows_one and not has_rater and self._has_first_fraction(cells)
        if self._is_no_rating(cells) or (not has_rater and self._has_coded_keys()):
            return True
        # A whole rating often equals its column's median or maximum by chance.
        is_telling = not has_rater or has_fractions(_cell(cells, at) for at in self._measures)
        return is_last and is_telling and self._summarises(cells, named)

    def _named(self, cell: str) -> list[str]:
        return statistics_in(cell, self._system_words)

    def _newly_named(self, cells: Cells, columns: Iterable[int | None]) -> list[str]:
        """A label that a row of data has is a name."""
        labels = {at: _cell(cells, at) for at in columns if self._named(_cell(cells, at))}
        new = [label for at, label in labels.items() if label not in self._column(at)]
        return [statistic for label in new for statistic in self._named(label)]

    def _lacks(self, cells: Cells, *columns: int | None) -> bool:
        return any(at in self._always_filled and not _cell(cells, at) for at in columns)

    def _is_no_rating(self, cells: Cells) -> bool:
        return self._lacks(cells, self._system, self._rater) or self._has_first_fraction(cells)

    def _has_coded_keys(self) -> bool:
        """Among ids such as `7` or `q7`, a word stands out."""
        keys = self._column(self._key)
        return len(self._rows) > 2 and all(_CODE.fullmatch(key) for key in keys)

    def _summarises(self, cells: Cells, statistics: Collection[str]) -> bool:
        """All the rows above, or those of its system."""
        figures = [at for at in self._measures if [*numbers_in([_cell(cells, at)])]]
        own = (row for row in self._rows if _cell(row, self._system) == _cell(cells, self._system))
        return bool(figures and statistics) and any(
            all(is_statistic_of(cells[at], _cells(rows, at), statistics) for at in figures)
            for rows in (self._rows, list(own))
        )

    def _has_first_fraction(self, cells: Cells) -> bool:
        fractional = (at for at in self._measures if has_fractions([_cell(cells, at)]))
        return len(self._rows) > 2 and not all(has_fractions(self._column(at)) for at in fractional)

    def _column(self, column: int | None) -> Iterator[str]:
        return _cells(self._rows, column)


def _cells(rows: Iterable[Cells], column: int | None) -> Iterator[str]:
    return (_cell(cells, column) for cells in rows)


def _cell(cells: Cells, column: int | None) -> str:
    return cells[column].strip() if column is not None and column < len(cells) else ""


def _key_column(header: Cells, known: Mapping[str, int]) -> int | None:
    """The column that best says what, or whose, a row is."""
    numbering = next((at for at, cell in enumerate(header) if is_like_a_numbering(cell)), None)
    others = map(known.get, ("context", "question", "rater"))
    candidates = [known.get("input_id"), numbering, *others]
    first = None if 0 in known.values() else 0
    return next((column for column in candidates if column is not None), first)
