"""Simulated studies, run only for as long as their share of successes is in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, sqrt
from statistics import fmean, variance
from typing import NamedTuple

from scipy import special

_BATCH = 20
# Standard errors from the target at which more studies would not change the answer.
_CLEAR = 2.5


class Trial(NamedTuple):
    # Whether the study answered its question.
    met: bool
    raters: int
    ratings: int


@dataclass(frozen=True)
class Trials:
    source: Iterator[Trial]
    most: int
    done: list[Trial] = field(default_factory=list)

    def reaches(self, target: float) -> bool:
        while len(self.done) < self.most and not self._is_clear_of(target):
            self.done.extend(islice(self.source, _BATCH))
        return self.share >= target

    def finished(self) -> "Trials":
        self.done.extend(islice(self.source, self.most - len(self.done)))
        return self

    @property
    def share(self) -> float:
        return sum(trial.met for trial in self.done) / len(self.done)

    def _is_clear_of(self, target: float) -> bool:
        count = len(self.done)
        return count > 0 and abs(self.share - target) > _CLEAR * sqrt(target * (1 - target) / count)


def in_batches(studies: float) -> int:
    return _BATCH * ceil(studies / _BATCH)


def likely_range(
    power: float, studies: int, shares: Sequence[float], each: int
) -> tuple[float, float]:
    """Where nine in ten true powers lie, if other pilots gave these `shares` of `each` studies."""
    chance = fmean(share * (1 - share) for share in shares) / (each - 1)
    centre = (power * studies + 0.5) / (studies + 1)
    widest = centre * (1 - centre)
    spread = min(max(variance(shares) - chance, 0) + widest / studies, widest / 2)
    size = widest / spread - 1
    low, high = special.betaincinv(centre * size, (1 - centre) * size, [0.05, 0.95])
    return round(min(float(low), power), 2), round(max(float(high), power), 2)
