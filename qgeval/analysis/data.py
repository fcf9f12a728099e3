"""The arrays that analyses take, and the estimate that most of them return."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

Level = Literal["item", "input", "system"]
LEVELS: tuple[Level, ...] = get_args(Level)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with its 95% interval. What is undefined is NaN, and `note` says why."""

    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    n: int = 0
    note: str = ""


@dataclass(frozen=True)
class Design:
    """Each item's place in the study, as codes from 0.

    A cluster is what is resampled whole: a document, a passage or an input.
    """

    cluster: Codes
    input: Codes
    system: Codes
    # Each item's document, or else its passage, where those are too few to be the clusters.
    document: Codes | None = None

    def __getitem__(self, items: Codes | Mask) -> "Design":
        document = None if self.document is None else self.document[items]
        return Design(self.cluster[items], self.input[items], self.system[items], document)


@dataclass(frozen=True)
class Ratings:
    """One criterion's ratings, a row for each item and rater.

    A rating collected once for several systems has a row for each, all with the same `question`.
    """

    item: Codes
    question: Codes
    rater: Codes
    value: Floats
    design: Design
    low: float
    high: float

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, rows: Codes | Mask) -> Self:
        return replace(
            self,
            item=self.item[rows],
            question=self.question[rows],
            rater=self.rater[rows],
            value=self.value[rows],
        )

    @property
    def scale(self) -> tuple[float, float]:
        return self.low, self.high

    @cached_property
    def cluster(self) -> Codes:
        return self.design.cluster[self.item]

    @cached_property
    def item_means(self) -> Floats:
        """The mean rating of every item in the design, NaN where it has none."""
        means = group_means(self.item, self.value, len(self.design.system))
        # The order of a sum must not break a tie.
        return means.round(12)

    @cached_property
    def once(self) -> Self:
        """These ratings, with the shared ones counted once."""
        first = np.unique(cross(self.question, self.rater), return_index=True)[1]
        return self if len(first) == len(self) else self[first]


def recode(values: Codes | Floats) -> Codes:
    """Codes from 0 without gaps, in the order of the values."""
    return np.unique(values, return_inverse=True)[1]


def cross(first: Codes, second: Codes) -> Codes:
    """One code for each combination that occurs."""
    return recode(first * (second.max(initial=0) + 1) + second)


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def group_sums(group: Codes, values: Floats, size: int = 0) -> Floats:
    return np.bincount(group, values, size).astype(np.float64, copy=False)


def group_means(group: Codes, values: Floats, size: int = 0) -> Floats:
    return divide(group_sums(group, values, size), np.bincount(group, minlength=size))


def divide(top: Floats | float, bottom: Floats | Codes) -> Floats:
    """The ratio, or NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def varies(values: Floats) -> bool:
    return len(values) > 0 and bool(values.min() < values.max())


def quantile(values: Floats, share: float) -> Floats:
    """Along the last axis. It equals NumPy's, which takes several times longer on short rows."""
    ordered, place = np.sort(values), share * (values.shape[-1] - 1)
    below, above = ordered[..., math.floor(place)], ordered[..., math.ceil(place)]
    return np.asarray(below + place % 1 * (above - below))


def midranks(values: Floats) -> Floats:
    """Ranks between 0 and 1; ties share their mean."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[codes] / len(values))


def pairs_within(group: Codes) -> tuple[Codes, Codes]:
    """Every unordered pair of rows that share a group."""
    order = np.argsort(group, kind="stable")
    place = np.arange(len(group))
    later = np.searchsorted(group[order], group[order], side="right") - place - 1
    first = np.repeat(place, later)
    step = np.arange(len(first)) - np.repeat(later.cumsum() - later, later) + 1
    return order[first], order[first + step]
