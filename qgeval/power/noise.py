"""How ratings vary, and drawing ratings that vary so.

A rating is a sum of independent normal parts, cut into the points of the scale. Each system has
its own cuts, so it keeps its own share of each point, and with that its mean and its spread.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from qgeval.analysis.data import Codes, Floats, Ratings, cross, recode


class Part(NamedTuple):
    """What ratings must have in common to share a part."""

    # "cluster", "input", or "" for ratings anywhere.
    place: str = ""
    system: bool = False
    rater: bool = False

    def groups(self, ratings: Ratings) -> Codes:
        design, item = ratings.design, ratings.item
        if self.place == "input" and self.system:
            found = item
        else:
            found = getattr(design, self.place)[item] if self.place else np.zeros_like(item)
            found = cross(found, design.system[item]) if self.system else found
        return cross(found, ratings.rater) if self.rater else recode(found)

    @property
    def name(self) -> str:
        if self.rater:
            return "noise" if self.place else "rater_by_system" if self.system else "severity"
        return ("question" if self.place else "system") if self.system else "passage"


# Raters who always agree would leave no variance to divide by.
_LEAST = 1e-6
SYSTEM = Part(system=True)
DEFAULT_VARIANCES = {
    SYSTEM: 0.05,
    Part("cluster"): 0.05,
    Part("input"): 0.10,
    Part("input", system=True): 0.35,
    Part(rater=True): 0.10,
    Part(system=True, rater=True): 0.01,
    Part("input", system=True, rater=True): 0.34,
}


@dataclass(frozen=True, eq=False)
class Noise:
    """`thresholds` have a row of cuts for each system, in standard deviations within it."""

    scale: tuple[float, float]
    # The values that raters give, rising, and the share of each.
    values: Floats
    shares: Floats
    # Before the cuts, which over all systems are those of a standard normal.
    variances: dict[Part, float]
    # The thresholds of a pilot, by rising mean. With none, the systems' qualities are normal.
    systems: Floats | None = None
    # The thresholds of the two systems to compare, if they were named. The better comes first.
    named: Floats | None = None
    # The share of the variance of the pilot's means that may be luck.
    doubt: float = 0.0

    @classmethod
    def assumed(cls, low: int, high: int) -> "Noise":
        """Each point is as frequent as its rank, since raters favour the top of a scale."""
        ranks = np.arange(1.0, high - low + 2)
        return cls((low, high), ranks + low - 1, ranks / ranks.sum(), DEFAULT_VARIANCES)

    @cached_property
    def cuts(self) -> Floats:
        return np.asarray(special.ndtri(self.shares.cumsum()[:-1]))

    @cached_property
    def spreads(self) -> dict[Part, float]:
        """The standard deviations of the parts that vary within a system."""
        own = {part: one for part, one in self.variances.items() if part != SYSTEM and one > 0}
        return {part: float(np.sqrt(one)) / self._within for part, one in own.items()}

    def breakdown(self) -> dict[str, float]:
        """The share of the variance that each kind of part holds."""
        found = dict.fromkeys((part.name for part in DEFAULT_VARIANCES), 0.0)
        for part, variance in self.variances.items():
            found[part.name] += variance / sum(self.variances.values())
        return found

    def means(self, thresholds: Floats) -> Floats:
        return np.asarray(self.values[0] + special.ndtr(-thresholds) @ np.diff(self.values))

    def variances_of(self, thresholds: Floats) -> Floats:
        """Of each system's ratings."""
        squares = self.values[0] ** 2 + special.ndtr(-thresholds) @ np.diff(self.values**2)
        return np.asarray(np.maximum(squares - self.means(thresholds) ** 2, _LEAST))

    def deserved(self, thresholds: Floats, qualities: Floats) -> Floats:
        """The mean that endless raters would give to questions, each with its own thresholds."""
        return self.means((thresholds - qualities[:, None]) / self._of_raters)

    def deserved_spread(self, thresholds: Floats) -> float:
        """Its standard deviation over the questions of these systems."""
        own = np.sqrt(max(1 - self._of_raters**2, 0)) * special.ndtri(_levels(2000))
        return float(np.std([self.deserved(cuts, own) for cuts in thresholds]))

    def shifted(self, qualities: Floats) -> Floats:
        """The thresholds of systems that differ only in these qualities."""
        return np.asarray((self.cuts - qualities[:, None]) / self._within)

    def thresholds(self, count: int) -> Floats:
        """So many systems, evenly placed among systems, less the spread that may be luck."""
        if self.systems is None:
            return self.shifted(special.ndtri(_levels(count)) * np.sqrt(self.variances[SYSTEM]))
        places = _levels(count), _levels(len(self.systems))
        thresholds = np.array([np.interp(*places, cut) for cut in self.systems.T]).T
        return _drawn_in(thresholds, self.doubt)

    def likely_thresholds(self, count: int, rng: np.random.Generator) -> Floats:
        """Thresholds that could have given the pilot's means."""
        luck = np.sqrt(self.doubt * self.variances.get(SYSTEM, 0)) / self._within
        return _drawn_in(self.thresholds(count), self.doubt) + rng.normal(0, luck, (count, 1))

    def apart(self, pair: Floats, difference: float) -> Floats:
        """The thresholds of two systems, moved until the first's mean leads by so much."""
        sides = np.array([1.0, -1.0])

        def moved(step: float) -> Floats:
            return np.asarray(pair - step * sides[:, None])

        return moved(optimize.brentq(lambda s: self.means(moved(s)) @ sides - difference, -50, 50))

    @cached_property
    def _within(self) -> float:
        own = sum(variance for part, variance in self.variances.items() if part != SYSTEM)
        return float(np.sqrt(_LEAST + own))

    @cached_property
    def _of_raters(self) -> float:
        own = sum(spread**2 for part, spread in self.spreads.items() if part.rater)
        return float(np.sqrt(_LEAST + own))


class Simulator:
    """Draws new values for the rows of one study."""

    def __init__(self, noise: Noise, ratings: Ratings) -> None:
        self.values, self.system = noise.values, ratings.design.system[ratings.item]
        self.parts = [
            (part.rater, spread, part.groups(ratings)) for part, spread in noise.spreads.items()
        ]

    def draw(self, thresholds: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Each row's rating, and the quality of its question before any rater saw it."""
        sums = np.zeros((2, len(self.system)))
        for of_rater, spread, group in self.parts:
            sums[int(of_rater)] += rng.normal(0, spread, group.max() + 1)[group]
        points = (sums.sum(0) > thresholds.T.take(self.system, axis=1)).sum(0)
        return self.values[points], sums[0]


def _drawn_in(thresholds: Floats, doubt: float) -> Floats:
    centre = thresholds.mean(0)
    return np.asarray(centre + np.sqrt(1 - doubt) * (thresholds - centre))


def _levels(count: int) -> Floats:
    return (np.arange(count) + 0.5) / max(count, 1)
