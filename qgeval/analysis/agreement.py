"""How far raters agree on one criterion, with bootstrap intervals over clusters.

Every coefficient is a function of sums over questions, so one sparse product resamples them all.
The intervals treat the raters as fixed.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from qgeval.analysis.data import (
    Codes,
    Estimate,
    Floats,
    Ratings,
    divide,
    group_sums,
    pairs_within,
    recode,
    varies,
)
from qgeval.analysis.intervals import ALPHA, FEWEST_CLUSTERS, effective_count, stretch
from qgeval.analysis.resampling import Counts

STATISTICS = (
    "alpha_nominal",
    "alpha_ordinal",
    "alpha_interval",
    "fleiss_kappa",
    "gwet_ac1",
    "gwet_ac2",
    "icc_single",
    "icc_mean",
    "raw_agreement",
)
# Only where there are exactly two raters.
COHEN_KAPPAS = ("cohen_kappa", "cohen_kappa_quadratic")
# Bounds the size of the intermediate matrices, in cells.
_CELLS_AT_ONCE = 4_000_000


def agreement(ratings: Ratings, counts: Counts, rng: np.random.Generator) -> dict[str, Estimate]:
    ratings = ratings.once
    sizes = np.bincount(ratings.question)
    n = int((sizes > 1).sum())
    if not n:
        alone = "There is only one rater." if len(set(ratings.rater)) == 1 else ""
        return dict.fromkeys(STATISTICS, Estimate(note=alone or "No question has two ratings."))
    shared = sizes[ratings.question] > 1
    if not varies(ratings.value[shared]):
        found = dict.fromkeys(STATISTICS, Estimate(n=n, note="The ratings do not vary."))
        return found | {"raw_agreement": Estimate(1.0, n=n, note="The ratings do not vary.")}

    sums = _Sums(ratings, len(counts))
    unseen = np.append(0, rng.exponential(size=counts.shape[1] - 1))
    draws = sums.coefficients(counts, np.zeros((3, len(unseen))))
    clusters = effective_count(np.bincount(ratings.cluster[shared]))
    if clusters < FEWEST_CLUSTERS or counts.shape[1] == 1:
        note = "No interval: too few passages were rated twice."
        found = {name: Estimate(float(row[0]), n=n, note=note) for name, row in draws.items()}
    else:
        lower = sums.coefficients(counts, np.outer([1, 0, 0], unseen))
        rare_end = (
            [0, 1, 0] if ratings.value.mean() > (ratings.low + ratings.high) / 2 else [0, 0, 1]
        )
        upper = sums.coefficients(counts, np.outer(rare_end, unseen))
        found = {
            name: bootstrap_interval(row[0], lower[name][1:], upper[name][1:], clusters, n)
            for name, row in draws.items()
        }
    found["icc_mean"] = _of_mean(found["icc_single"], n / float((1 / sizes[sizes > 1]).sum()))
    return {name: _explained(found[name]) for name in (*STATISTICS, *COHEN_KAPPAS) if name in found}


def bootstrap_interval(
    estimate: float, lower: Floats, upper: Floats, clusters: float, n: int
) -> Estimate:
    lower, upper = lower[np.isfinite(lower)], upper[np.isfinite(upper)]
    if not (len(lower) and len(upper)):
        return Estimate(float(estimate), n=n)
    down = max(0.0, estimate - float(np.quantile(lower, ALPHA / 2)))
    up = max(0.0, float(np.quantile(upper, 1 - ALPHA / 2)) - estimate)
    wider = stretch(clusters)
    low = max(min(-1.0, estimate), estimate - wider * down)
    return Estimate(float(estimate), float(low), float(min(1.0, estimate + wider * up)), n)


def _of_mean(single: Estimate, raters: float) -> Estimate:
    """The reliability of the mean of several ratings, by Spearman and Brown's formula."""
    values = np.array([single.estimate, single.low, single.high])
    estimate, low, high = map(float, divide(raters * values, 1 + (raters - 1) * values))
    if np.isnan(low) and np.isfinite(high):
        return Estimate(estimate, n=single.n, note="No interval: it has no lower limit.")
    return replace(single, estimate=estimate, low=low, high=high)


def _explained(found: Estimate) -> Estimate:
    if np.isfinite(found.estimate):
        return found
    return Estimate(n=found.n, note="Too few questions, or too little variation between them.")


class _Sums:
    """Sums by cluster, with three imagined questions as further clusters.

    In the first, raters split between the scale's ends; in the others, all give one end. Rare
    ratings decide these coefficients, and a resample cannot show what the sample lacks.
    """

    def __init__(self, ratings: Ratings, clusters: int) -> None:
        question, rater = recode(ratings.question), recode(ratings.rater)
        sizes = np.bincount(question)
        self.complete = bool(sizes.min() == rater.max() + 1)
        self.two_raters = bool(rater.max() == 1)
        size = int(np.median(sizes[sizes > 1]))
        ends = np.array([ratings.low, ratings.high])
        imagined = np.repeat(np.arange(3), size)
        question = np.r_[question, len(sizes) + imagined]
        cluster = np.r_[ratings.cluster, clusters + imagined]
        rater = np.r_[rater, np.tile(np.arange(size), 3)]
        value = np.r_[ratings.value, ends[(np.arange(size) + 1) % 2], ends.repeat(size)]

        points, point = np.unique(value, return_inverse=True)
        whole = np.array_equal(points, points.round())
        span = ratings.high - ratings.low
        self.categories = span + 1 if whole else len(points)
        scatter = (self.categories**2 - 1) / 12 if whole else points.var()
        # The sum of AC2's quadratic weights over all pairs of categories.
        self.weight_total = self.categories**2 * (1 - 2 * scatter / span**2)
        self.points = ((points - value.mean()) / span)[:, None]
        value = self.points[point, 0]

        def table(row: Codes, column: Codes, terms: Floats) -> sparse.csr_array:
            shape = row.max(initial=0) + 1, clusters + 3
            return sparse.csr_array((terms, (row, column)), shape=shape)

        m = np.bincount(question)[question].astype(np.float64)
        shared = (m > 1).astype(np.float64)
        self.pairable = table(point, cluster, shared)
        self.shares = table(point, cluster, 1 / m)
        self.by_rater = table(rater if self.complete else 0 * rater, cluster, value)
        if self.two_raters:
            self.margins = table(rater * len(points) + point, cluster, shared)
        means = group_sums(question, value)[question] / m
        terms = np.array([1 / m, m, means**2, (value - means) ** 2]) * shared
        self.moments = np.array([group_sums(cluster, term, clusters + 3) for term in terms])

        first, second = pairs_within(question)
        differ = point[first] != point[second]
        first, second = first[differ], second[differ]
        low, high = np.sort([point[first], point[second]], axis=0)
        kinds, kind = np.unique(low * len(points) + high, return_inverse=True)
        self.low, self.high = np.divmod(kinds, len(points))
        # Krippendorff weighs each rating alike; Fleiss and Gwet each question.
        self.clashes = table(kind, cluster[first], 2 / (m[first] - 1))
        per_question = 2 / (m[first] * (m[first] - 1))
        distances = (np.ones(len(first)), (value[first] - value[second]) ** 2)
        self.discord = np.array(
            [group_sums(cluster[first], per_question * d, clusters + 3) for d in distances]
        )

    def coefficients(self, counts: Counts, imagined: Floats) -> dict[str, Floats]:
        step = max(1, _CELLS_AT_ONCE // max(self.clashes.shape))
        parts = [
            self._coefficients(np.vstack([counts[:, at : at + step], imagined[:, at : at + step]]))
            for at in range(0, counts.shape[1], step)
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _coefficients(self, weights: Floats) -> dict[str, Floats]:
        totals, clashes = self.pairable @ weights, self.clashes @ weights
        n = totals.sum(axis=0)

        def spread(position: Floats) -> Floats:
            centre = divide((totals * position).sum(axis=0), n)
            squares = (totals * (position - centre) ** 2).sum(axis=0)
            return np.where((totals > 0).sum(axis=0) > 1, squares, 0)

        def alpha(position: Floats) -> Floats:
            observed = (clashes * (position[self.low] - position[self.high]) ** 2).sum(axis=0)
            return 1 - divide((n - 1) * observed, 2 * n * spread(position))

        questions, squared_sizes, between, within = self.moments @ weights
        unequal, distance = divide(self.discord @ weights, questions)
        shares = self.shares @ weights
        diversity = 1 - (divide(shares, shares.sum(axis=0)) ** 2).sum(axis=0)
        chance = diversity / (self.categories - 1)

        correction = divide((totals * self.points).sum(axis=0) ** 2, n)
        question_square = divide(between - correction, (questions - 1).round(9))
        size = divide(n - divide(squared_sizes, n), (questions - 1).round(9))
        error = within_square = divide(within, n - questions)
        if self.complete:
            raters = divide(((self.by_rater @ weights) ** 2).sum(axis=0), questions) - correction
            error = divide(within - raters, (questions - 1).round(9) * (size - 1))
        true = (question_square - error) / size

        found = {
            "alpha_nominal": 1
            - divide((n - 1) * clashes.sum(axis=0), n * n - (totals**2).sum(axis=0)),
            "alpha_ordinal": alpha(totals.cumsum(axis=0) - totals / 2),
            "alpha_interval": alpha(self.points),
            "fleiss_kappa": 1 - divide(unequal, diversity),
            "gwet_ac1": 1 - divide(unequal, 1 - chance),
            "gwet_ac2": 1 - divide(distance, 1 - chance * self.weight_total / self.categories),
            "icc_single": divide(true, (true + within_square).round(15)),
            "raw_agreement": 1 - unequal,
        }
        if self.two_raters:
            chance_unequal, chance_distance = self._chance_discord(weights)
            found["cohen_kappa"] = 1 - divide(unequal, chance_unequal)
            found["cohen_kappa_quadratic"] = 1 - divide(distance, chance_distance)
        return found

    def _chance_discord(self, weights: Floats) -> tuple[Floats, Floats]:
        """How often and how far two raters would differ if each drew from their own ratings."""
        first, second = (
            divide(counts, counts.sum(axis=0)) for counts in np.split(self.margins @ weights, 2)
        )
        unequal = 1 - (first * second).sum(axis=0)
        squares = ((first + second) * self.points**2).sum(axis=0)
        means = (first * self.points).sum(axis=0) * (second * self.points).sum(axis=0)
        return unequal.round(15), (squares - 2 * means).round(15)
