"""What the figures on systems hold for, and whether they extend to other documents and raters."""

from dataclasses import dataclass, replace

import numpy as np

from qgeval.analysis.data import Estimate, Ratings, distinct
from qgeval.analysis.scope import has_few_raters
from qgeval.analysis.systems import Claim, Difference, system_differences, system_means
from qgeval.reports.dataset import Dataset
from qgeval.reports.wording import plural


@dataclass(frozen=True)
class Scope:
    # The coarsest grouping, such as "document", and how many there are.
    unit: str
    units: int
    units_fixed: bool
    raters: int
    raters_fixed: bool

    @classmethod
    def of(cls, dataset: Dataset, criterion: str) -> "Scope":
        ratings, unit = dataset.responses[criterion], dataset.fixed_unit or dataset.unit
        return cls(
            unit=unit,
            units=distinct(dataset.groupings[unit][ratings.item]),
            units_fixed=bool(dataset.fixed_unit),
            raters=distinct(ratings.rater),
            raters_fixed=has_few_raters(ratings.rater),
        )

    @property
    def leading(self) -> str:
        """What the claim that the findings lead with holds for."""
        return self._named(self.units_fixed, self.raters_fixed)

    @property
    def general(self) -> str:
        """The widest claim that can be tested."""
        return self._named(self.units == 1, self.raters == 1)

    @property
    def limits(self) -> str:
        """Such as "these 4 documents and 3 raters". Empty if no wider claim can be tested."""
        counts = []
        if self.units_fixed and self.units > 1:
            counts.append(plural(self.units, self.unit))
        if self.raters_fixed and self.raters > 1:
            counts.append(plural(self.raters, "rater"))
        return f"these {' and '.join(counts)}" if counts else ""

    def _named(self, units_fixed: bool, raters_fixed: bool) -> str:
        words = {True: "these", False: "other"}
        return f"{words[units_fixed]} {self.unit}s and {words[raters_fixed]} raters"


def general_claims(dataset: Dataset, ratings: Ratings, leading: list[Difference]) -> list[Claim]:
    """For other documents and raters. They are never surer than the leading claims."""
    pairs = leading
    if _can_widen(dataset, ratings):
        regrouped = _clustered_by(dataset, ratings, dataset.fixed_unit)
        pairs = system_differences(regrouped, dataset.interim_analyses)
    has_several_raters = distinct(ratings.rater) > 1
    claims = []
    for lead, pair in zip(leading, pairs, strict=True):
        claim = pair.other_raters if has_several_raters else pair.these_raters
        low = np.minimum(claim.low, lead.difference.low)
        high = np.maximum(claim.high, lead.difference.high)
        p, p_adjusted = np.maximum([claim.p, claim.p_adjusted], [lead.p, lead.p_adjusted])
        claims.append(Claim(low, high, p, p_adjusted))
    return claims


def general_means(
    dataset: Dataset, ratings: Ratings, leading: dict[int, Estimate]
) -> dict[int, Estimate]:
    """For other documents and raters. They are never surer than the leading means."""
    if _can_widen(dataset, ratings):
        ratings = _clustered_by(dataset, ratings, dataset.fixed_unit)
    means = system_means(ratings, dataset.interim_analyses, raters_fixed=False)
    return {
        code: replace(
            mean,
            low=np.minimum(mean.low, leading[code].low),
            high=np.maximum(mean.high, leading[code].high),
        )
        for code, mean in means.items()
    }


def claims_within_documents(
    dataset: Dataset, ratings: Ratings, leading: list[Difference]
) -> list[float]:
    """The adjusted p-values for these documents and these raters, so that titles hide nothing."""
    pairs = leading
    if dataset.unit == "document":
        finer = list(dataset.groupings)[1]
        pairs = system_differences(_clustered_by(dataset, ratings, finer), dataset.interim_analyses)
    return [pair.these_raters.p_adjusted for pair in pairs]


def _can_widen(dataset: Dataset, ratings: Ratings) -> bool:
    unit = dataset.fixed_unit
    return bool(unit) and distinct(dataset.groupings[unit][ratings.item]) > 1


def _clustered_by(dataset: Dataset, ratings: Ratings, unit: str) -> Ratings:
    coarsest = next(iter(dataset.groupings.values()))
    design = replace(ratings.design, cluster=dataset.groupings[unit], document=coarsest)
    return replace(ratings, design=design)
