"""What the rows of a sheet have held so far, kept small enough for sheets of any length."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse, zip_longest

from qgeval.tables.columns import is_bookkeeping
from qgeval.tables.names import is_like_a_numbering
from qgeval.tables.summary_labels import CODE, has_fractions, statistics_in, words_of

Cells = Sequence[str]

# No table may hold this character, so it can join a column's cells.
_JOINT = "\0"


class RowsAbove:
    """The rows of data, against which a further row is judged."""

    def __init__(self, header: Cells, known: Mapping[str, int]) -> None:
        self.key = _key_column(header, known)
        self.system = known.get("system", known.get("system_a"))
        self.rater = None if known.get("rater") == self.key else known.get("rater")
        self.count = 0
        self._width = len(header)
        ours = {at for name, at in known.items() if name not in ("value", "place")} | {self.key}
        self.measures = [
            at for at, name in enumerate(header) if at not in ours and not is_bookkeeping(name)
        ]
        self.naming = [at for at in (self.key, self.system, self.rater) if at is not None]
        self._names: dict[int, set[str]] = {at: set() for at in self.naming}
        self._system_words: set[str] = set()
        self._only_codes = True
        self._whole = set(self.measures)
        # Passages are long, and hold no labels.
        self._kept = [at for at in range(len(header)) if at != known.get("context")]
        self._joined: defaultdict[int | None, list[str]] = defaultdict(list)

    def add(self, cells: Cells) -> None:
        columns = self._columns([cells])
        names = self._new_names(columns)
        self._only_codes &= all(map(CODE.fullmatch, names[self.key]))
        self._whole = {at for at in self._whole if not has_fractions(columns[at])}
        for system in names[self.system]:
            self._system_words.update(words_of(system))
        self._keep(columns, names)

    def add_if_plain(self, rows: Sequence[Cells]) -> bool:
        """Add many rows at once, unless one is the first of its kind in any way."""
        columns = self._columns(rows)
        names = self._new_names(columns)
        worded_keys = list(filterfalse(CODE.fullmatch, names[self.key]))
        if names[self.system] or "" in names[self.key] or "" in names[self.rater]:
            return False
        if worded_keys and self._only_codes:
            return False
        if any(map(self.statistics_in, (*worded_keys, *names[self.rater]))):
            return False
        if any(has_fractions(set(columns[at])) for at in self._whole):
            return False
        self._keep(columns, names)
        return True

    def statistics_in(self, cell: str) -> list[str]:
        return statistics_in(cell, self._system_words)

    def holds(self, text: str, column: int | None) -> bool:
        if column is not None and column in self._names:
            return text in self._names[column]
        return text in map(str.strip, self._column(column))

    def lacks(self, cells: Cells, *columns: int | None) -> bool:
        """Where a passage is written only in the first of its rows, a gap says nothing."""
        always_filled = (at for at in columns if at is not None and not self.holds("", at))
        return not all(cell_at(cells, at) for at in always_filled)

    def stands_out(self, key: str) -> bool:
        """As a word does among ids such as `7` or `q7`."""
        return self.count > 2 and self._only_codes and not CODE.fullmatch(key)

    def has_only_prompts(self) -> bool:
        """Whether whole sentences serve as the ids."""
        keys = self._column(self.key)
        return self.count > 2 and all(len(key.split()) > 2 for key in keys)

    def has_first_fraction(self, cells: Cells) -> bool:
        return self.count > 2 and has_fractions(cell_at(cells, at) for at in self._whole)

    def figures(self, column: int, system: str | None) -> Iterable[str]:
        """A column's cells: those of one system, or of all."""
        if system is None:
            return self._column(column)
        pairs = zip(self._column(self.system), self._column(column), strict=False)
        return (cell for name, cell in pairs if name.strip() == system)

    def _column(self, column: int | None) -> Iterator[str]:
        return (cell for text in self._joined[column] for cell in text.split(_JOINT))

    def _columns(self, rows: Sequence[Cells]) -> list[Cells]:
        columns: list[Cells] = list(zip_longest(*rows, fillvalue=""))
        return columns + [[""] * len(rows)] * (self._width - len(columns))

    def _new_names(self, columns: Sequence[Cells]) -> Mapping[int | None, Collection[str]]:
        """The keys, systems and raters that no row above has."""
        names: defaultdict[int | None, set[str]] = defaultdict(set)
        for at, seen in self._names.items():
            names[at] = set(map(str.strip, columns[at])) - seen
        return names

    def _keep(self, columns: Sequence[Cells], names: Mapping[int | None, Collection[str]]) -> None:
        self.count += len(columns[0])
        for at, seen in self._names.items():
            seen.update(names[at])
        for at in self._kept:
            self._joined[at].append(_JOINT.join(columns[at]))


def cell_at(cells: Cells, column: int | None) -> str:
    return cells[column].strip() if column is not None and column < len(cells) else ""


def _key_column(header: Cells, known: Mapping[str, int]) -> int | None:
    """The column that best says what, or whose, a row is."""
    numbering = next((at for at, cell in enumerate(header) if is_like_a_numbering(cell)), None)
    others = map(known.get, ("context", "question", "rater"))
    candidates = [known.get("input_id"), numbering, *others]
    first = None if 0 in known.values() else 0
    return next((column for column in candidates if column is not None), first)
