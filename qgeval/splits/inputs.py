"""Splitting data 80/10/10 so that nothing held out was seen in training."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeVar
from unicodedata import normalize

from scipy.cluster.hierarchy import DisjointSet

from qgeval.errors import QgevalError
from qgeval.tables.records import Input

T = TypeVar("T")
Unit = Literal["article", "passage", "input"]

_HELD_OUT = 0.1
_FINER_UNITS: tuple[Unit, ...] = ("passage", "input")


@dataclass(frozen=True)
class Splits:
    train: Sequence[Input]
    validation: Sequence[Input]
    test: Sequence[Input]
    # What no two splits share.
    unit: Unit = "article"
    duplicates: int = 0

    @property
    def summary(self) -> str:
        text = (
            f"{len(self.train):,} inputs for training, {len(self.validation):,} for validation "
            f"and {len(self.test):,} for the test, with no {self.unit} in two splits."
        )
        if self.unit != "article":
            coarser = "named articles" if self.unit == "passage" else "passages"
            text += f" There are too few {coarser} to hold any out, so the figures may flatter."
        return text + (f" Duplicates dropped: {self.duplicates:,}." if self.duplicates else "")


def split_inputs(inputs: Iterable[Input], seed: int = 0) -> Splits:
    """Split by article; failing that by passage, or by input. The order of rows does not matter.

    Articles that share a passage count as one.
    """
    given = list(inputs)
    distinct: dict[str, Input] = {}
    for source in sorted(given, key=lambda source: source.input_id):
        distinct.setdefault(_content(source), source)
    kept = _with_own_ids([distinct[content] for content in sorted(distinct)])
    units: list[Unit] = ["article"] if any(source.document_id for source in kept) else []
    for unit in (*units, *_FINER_UNITS):
        if parts := split_linked(kept, partial(_keys, unit=unit), seed):
            return Splits(*parts, unit=unit, duplicates=len(given) - len(kept))
    raise QgevalError(f"Training needs at least 3 different inputs, and there are {len(kept)}.")


def split_linked(
    rows: Sequence[T], keys: Callable[[T], list[str]], seed: int
) -> tuple[list[T], list[T], list[T]] | None:
    """Training, validation and test rows that share no key; None if there are no three such."""
    links = DisjointSet()
    firsts = []
    for row in rows:
        first, *others = keys(row)
        firsts.append(first)
        links.add(first)
        for key in others:
            links.add(key)
            links.merge(first, key)
    groups: dict[str, list[T]] = defaultdict(list)
    for row, first in zip(rows, firsts, strict=True):
        groups[links[first]].append(row)
    if len(groups) < 3:
        return None
    order = sorted(
        groups,
        key=lambda root: hashlib.sha256(ascii((seed, min(links.subset(root)))).encode()).digest(),
    )
    left = {root: groups[root] for root in order}
    test = _take(left, _HELD_OUT * len(rows), leave=2)
    validation = _take(left, _HELD_OUT * len(rows), leave=1)
    return [row for group in left.values() for row in group], validation, test


def overlapping(inputs: Iterable[Input], seen: Iterable[Input], unit: Unit) -> list[Input]:
    """The inputs whose article, passage or content is among those seen."""
    known = {key for source in seen for key in _keys(source, unit)}
    return [source for source in inputs if not known.isdisjoint(_keys(source, unit))]


def plain(text: str) -> str:
    """Text without the differences that two copies of it may have."""
    return " ".join(normalize("NFC", text).replace("\ufeff", "").casefold().split())


def _take(groups: dict[str, list[T]], target: float, leave: int) -> list[T]:
    """Remove the groups that bring the count nearer to `target`, or else the smallest."""
    taken: list[T] = []
    for root in list(groups):
        if len(groups) > leave and len(taken) + len(groups[root]) / 2 < target:
            taken += groups.pop(root)
    return taken or groups.pop(min(groups, key=lambda root: len(groups[root])))


def _keys(source: Input, unit: Unit) -> list[str]:
    if unit == "input":
        return [_content(source)]
    if unit == "passage":
        return [plain(source.context)]
    article = [f"article {source.document_id}"] if source.document_id else []
    return [f"passage {plain(source.context)}", *article]


def _content(source: Input) -> str:
    references = sorted(map(plain, source.references))
    return "\0".join([plain(source.context), plain(source.answer), *references])


def _with_own_ids(inputs: list[Input]) -> list[Input]:
    """Merged data sets may each count from 1."""
    used: dict[str, Input] = {}
    for source in inputs:
        name, copy = source.input_id, 1
        while name in used:
            copy += 1
            name = f"{source.input_id}-{copy}"
        used[name] = replace(source, input_id=name)
    return list(used.values())
