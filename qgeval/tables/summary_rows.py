"""Rows that summarise the others, such as a mean at the foot of a sheet."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from qgeval.tables.cells import Row
from qgeval.tables.columns import COMPARISONS, RANKINGS, RATINGS, Layout, match_columns
from qgeval.tables.rows_above import Cells, RowsAbove, cell_at
from qgeval.tables.source import Sheet, TableError
from qgeval.tables.summary_labels import (
    STATISTICS,
    averages_mentioned,
    has_fractions,
    is_statistic_of,
    numbers_in,
)

_CHUNK_ROWS = 128
# Among a table's last rows, one may be a summary although it has an id.
_LAST_ROWS = 6
_ROWS_NAMED = 10
_UNCLEAR = (
    "may summarise other rows. If it does, delete it and any like it. "
    "If not, give it an id like those of the other rows."
)


def without_summary_rows(
    sheet: Sheet, layout: Layout, mapping: Mapping[str, str], notes: Counter[str]
) -> Sheet:
    """A label alone leaves no row out. Rows that may be either summaries or data raise."""
    holds_judgements = layout in (COMPARISONS, RANKINGS)
    known = match_columns(sheet.header, layout if holds_judgements else RATINGS, mapping)
    # An export of ours has rows without an id, and no summaries.
    if "counts" in known:
        return sheet
    above = RowsAbove(sheet.header, known)
    finder = _SummaryFinder(sheet, above, holds_judgements=holds_judgements)
    return replace(sheet, rows=finder.data_rows(notes))


class _SummaryFinder:
    def __init__(self, sheet: Sheet, above: RowsAbove, *, holds_judgements: bool) -> None:
        self._sheet, self._above, self._holds_judgements = sheet, above, holds_judgements
        self._follows_one = False
        self._left_out: list[int] = []
        # The labels of the summaries so far, each with its column.
        self._labels: set[tuple[int, str]] = set()
        # Labelled rows at the very top, which can be judged only once the others are known.
        self._top: dict[str, Row] = {}

    def data_rows(self, notes: Counter[str]) -> Iterator[Row]:
        header = self._sheet.header
        rows = (row for row in self._sheet.rows if "".join(row[1]).strip() and row[1] != header)
        held = list(islice(rows, _LAST_ROWS))
        while more := list(islice(rows, _CHUNK_ROWS)):
            held += more
            chunk, held = held[:-_LAST_ROWS], held[-_LAST_ROWS:]
            if not self._follows_one and self._above.add_if_plain([cells for _, cells in chunk]):
                yield from chunk
            else:
                yield from self._one_by_one(chunk, is_last=False)
        yield from self._one_by_one(held, is_last=True)
        self._follows_one = False
        for number, cells in self._top.values():
            if self._is_unclear(cells, is_last=False):
                raise TableError(self._sheet.name, _UNCLEAR, number)
        self._note(notes)

    def _one_by_one(self, rows: Iterable[Row], *, is_last: bool) -> Iterator[Row]:
        above = self._above
        for number, cells in rows:
            key = cell_at(cells, above.key)
            if not above.count and above.statistics_in(key):
                self._top.setdefault(key, (number, cells))
            elif above.count and self._is_summary(cells, is_last=is_last):
                self._leave_out(number, cells)
                continue
            elif above.count and self._is_unclear(cells, is_last=is_last):
                raise TableError(self._sheet.name, _UNCLEAR, number)
            else:
                above.add(cells)
            self._follows_one = False
            yield number, cells

    def _leave_out(self, number: int, cells: Cells) -> None:
        self._left_out.append(number)
        self._follows_one = True
        self._labels |= self._new_labels(cells, range(len(cells)))

    def _note(self, notes: Counter[str]) -> None:
        if count := len(self._left_out):
            shown = ", ".join(map(str, self._left_out[:_ROWS_NAMED]))
            shown += ", ..." if count > _ROWS_NAMED else ""
            place = f"{self._sheet.label}, {'rows' if count > 1 else 'row'} {shown}"
            notes[f"summary rows, such as means, left out ({place})"] += count

    def _is_summary(self, cells: Cells, *, is_last: bool) -> bool:
        above, follows_one = self._above, self._follows_one
        key = cell_at(cells, above.key)
        if follows_one and sum(bool(cell.strip()) for cell in cells) == 1:
            return True
        if not key:
            may_be_one = is_last or follows_one or above.lacks(cells, above.key)
            return may_be_one and self._is_summary_without_key(cells)
        if above.holds(key, above.key) or key in self._top:
            return False
        if self._labels & self._new_labels(cells, above.naming):
            return True
        # Such as `25%` or `95% CI`.
        if follows_one and "%" in key:
            return True
        if named := above.statistics_in(key):
            stands_out = follows_one or above.stands_out(key)
            is_first = above.has_first_fraction(cells)
            if above.lacks(cells, above.system, above.rater) or (stands_out and is_first):
                return True
            return (stands_out or is_first) and self._summarises(cells, named)
        if not above.has_first_fraction(cells):
            return False
        named = self._newly_named(cells, above.naming) or averages_mentioned(key)
        return self._summarises(cells, named)

    def _is_summary_without_key(self, cells: Cells) -> bool:
        named = self._newly_named(cells, range(len(cells)))
        if not (named or self._follows_one):
            return False
        has_rater = bool(cell_at(cells, self._above.rater))
        return self._is_no_rating(cells) or (not has_rater and self._summarises(cells, named))

    def _is_unclear(self, cells: Cells, *, is_last: bool) -> bool:
        above = self._above
        key = cell_at(cells, above.key)
        if above.lacks(cells, above.key):
            if is_last:
                return self._summarises(cells, STATISTICS)
            return self._is_fractional_mean(cells)
        has_rater = bool(cell_at(cells, above.rater))
        if not (named := above.statistics_in(key)):
            if above.stands_out(key):
                is_labelled = bool(averages_mentioned(key)) and not has_rater
                return self._follows_one or is_labelled or self._is_fractional_mean(cells)
            may_go_on = is_last and self._follows_one and not has_rater
            return may_go_on and above.has_first_fraction(cells)
        if self._is_no_rating(cells) or (above.stands_out(key) and not has_rater):
            return True
        # An overall winner has no numbers to bear its label out.
        if self._holds_judgements and (above.stands_out(key) or above.has_only_prompts()):
            return True
        # A whole rating often equals its column's median or maximum by chance.
        is_telling = not has_rater or self._has_fractions(cells)
        return is_last and is_telling and self._summarises(cells, named)

    def _new_labels(self, cells: Cells, columns: Iterable[int]) -> set[tuple[int, str]]:
        """A label that a row of data has is a name."""
        above = self._above
        texts = ((at, cell_at(cells, at)) for at in columns)
        labels = {(at, text) for at, text in texts if above.statistics_in(text)}
        # Searching a column is slow, so it is done once for each label.
        return labels - {(at, text) for at, text in labels - self._labels if above.holds(text, at)}

    def _newly_named(self, cells: Cells, columns: Iterable[int]) -> list[str]:
        labels = self._new_labels(cells, columns)
        return [name for _, label in labels for name in self._above.statistics_in(label)]

    def _is_no_rating(self, cells: Cells) -> bool:
        above = self._above
        return above.lacks(cells, above.system, above.rater) or above.has_first_fraction(cells)

    def _has_fractions(self, cells: Cells) -> bool:
        return has_fractions(cell_at(cells, at) for at in self._above.measures)

    def _is_fractional_mean(self, cells: Cells) -> bool:
        return self._has_fractions(cells) and self._summarises(cells, ["mean"])

    def _summarises(self, cells: Cells, statistics: Collection[str]) -> bool:
        """The rows above that have its system, or all of them."""
        above = self._above
        filled = [at for at in above.measures if [*numbers_in([cell_at(cells, at)])]]
        return bool(filled and statistics) and any(
            all(is_statistic_of(cells[at], above.figures(at, system), statistics) for at in filled)
            for system in (cell_at(cells, above.system), None)
        )
