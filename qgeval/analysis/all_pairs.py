"""The cells of every pair of systems, a few pairs at a time so that they fit in memory."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from qgeval.analysis.cells import Cells, Side, Terms
from qgeval.analysis.data import distinct
from qgeval.analysis.pairing import Confound, Pairing, pair_up


class Compared(NamedTuple):
    first_mean: float
    second_mean: float
    inputs: int
    pairing: Pairing = "input"
    confound: Confound = "none"
    note: str = ""


def all_pairs(systems: Sequence[Terms], always: bool) -> Iterator[tuple[Cells, list[Compared]]]:
    """In the order of `itertools.combinations`. The arguments are as for `pair_up`."""
    remaining = [_System(terms) for terms in systems]
    while remaining:
        first = remaining.pop(0)
        for is_alike, others in groupby(remaining, key=first.is_rated_like):
            if is_alike:
                yield _against_alike(first, list(others))
            else:
                yield from (_against_one(first.terms, other.terms, always) for other in others)


class _System:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        order = np.lexsort((terms.rater, terms.cluster, terms.input))
        columns = (terms.input, terms.cluster, terms.rater, terms.weight.round(12))
        self._layout = b"".join(column[order].tobytes() for column in columns)

    def is_rated_like(self, other: "_System") -> bool:
        """Whether the same raters rated both on the same inputs, so that nothing needs matching."""
        return self._layout == other._layout

    @cached_property
    def cells(self) -> Cells:
        return Cells.of([self.terms])


def _against_alike(first: _System, others: list[_System]) -> tuple[Cells, list[Compared]]:
    """The systems share their cells, so each pair is only one more column."""
    (own,) = first.cells.sides
    theirs = Side(own.shares, np.hstack([other.cells.sides[0].sums for other in others]))
    inputs = distinct(first.terms.input)
    pairs = [Compared(first.terms.mean, other.terms.mean, inputs) for other in others]
    return Cells(first.cells.cluster, first.cells.rater, [own, theirs]), pairs


def _against_one(first: Terms, second: Terms, always: bool) -> tuple[Cells, list[Compared]]:
    pair = pair_up(first, second, always)
    means = pair.first.mean, pair.second.mean
    return pair.cells(), [Compared(*means, pair.inputs, pair.pairing, pair.confound, pair.note)]
