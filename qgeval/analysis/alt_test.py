"""The alternative annotator test (Calderon, Reichart and Dror, 2025).

Each rater is left out in turn, and competes with the judge to lie nearer the other raters. The
judge wins against a rater when that rater is shown to be ahead by less than `epsilon`.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from scipy import special

from qgeval.analysis.cells import Cells, Terms
from qgeval.analysis.data import Floats, Mask, Ratings, distinct, group_sums, midranks
from qgeval.analysis.intervals import ALPHA, FEWEST_CLUSTERS, benjamini_yekutieli

# The authors' least number of questions for one rater, and of raters; they recommend three.
FEWEST_QUESTIONS, FEWEST_RATERS = 30, 2
_PASS_RATE = 0.5
# Scores that stay under this share of the top, such as 1 to 5 beside a slider, have another scale.
_SHORT_SCALE_SHARE = 0.1


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    # The judge is near enough in this sample, but that could be chance.
    NOT_SHOWN = "not shown"
    # A constant passes too, and nothing shows that the judge is more than one.
    UNINFORMATIVE = "uninformative"
    TOO_FEW = "too few data"


@dataclass(frozen=True)
class RaterTest:
    """The judge against one rater. It is not tested on too few questions or clusters."""

    n: int
    clusters: int
    # The shares of questions on which each is at least as near the others. A tie counts for both.
    advantage: float
    rater_advantage: float
    p: float = np.nan
    # The paper's t-test, which takes the questions to be independent.
    p_independent: float = np.nan
    p_adjusted: float = np.nan


@dataclass(frozen=True)
class AltTest:
    """Over the raters who could be tested. With too few of them, the figures are NaN."""

    by_rater: dict[int, RaterTest]
    raters: int
    winning_rate: float = np.nan
    winning_rate_independent: float = np.nan
    advantage: float = np.nan

    @property
    def passed(self) -> bool:
        return self.winning_rate >= _PASS_RATE


@dataclass(frozen=True)
class Replacement:
    verdict: Verdict
    judge: AltTest
    # The commonest rating, and the test of a judge who always gives it.
    constant: float
    baseline: AltTest
    # The judge again, on the questions where the others' mean is not that constant.
    elsewhere: AltTest


def replacement(scores: Floats, ratings: Ratings, epsilon: float) -> Replacement:
    """Whether a judge, with a score on the ratings' scale for each item, can replace a rater."""
    ratings = ratings[np.isfinite(scores[ratings.item])].once
    points, counts = np.unique(ratings.value, return_counts=True)
    constant = float(points[counts.argmax()]) if len(points) else np.nan
    sizes = np.bincount(ratings.question)[ratings.question]
    ratings, sizes = ratings[sizes > 1], sizes[sizes > 1]
    totals = group_sums(ratings.question, ratings.value)[ratings.question]
    others = (totals - ratings.value) / (sizes - 1)

    def test(answers: Floats, rows: Mask) -> AltTest:
        return _alt_test(answers[rows], ratings[rows], others[rows], epsilon)

    answers, constants = scores[ratings.item], np.full(len(ratings), constant)
    everywhere, unusual = np.full(len(ratings), True), ~np.isclose(others, constant)
    judge, baseline = test(answers, everywhere), test(constants, everywhere)
    elsewhere = test(answers, unusual)
    if np.isnan(judge.winning_rate):
        verdict = Verdict.TOO_FEW
    elif not judge.passed:
        tested = [one for one in judge.by_rater.values() if np.isfinite(one.p)]
        near = np.mean([one.rater_advantage - one.advantage < epsilon for one in tested])
        verdict = Verdict.NOT_SHOWN if near >= _PASS_RATE else Verdict.NO
    elif not baseline.passed or (elsewhere.passed and not test(constants, unusual).passed):
        verdict = Verdict.YES
    else:
        verdict = Verdict.UNINFORMATIVE
    return Replacement(verdict, judge, constant, baseline, elsewhere)


def on_scale(
    scores: Floats, ratings: Ratings, judged_on: tuple[int, int] | None = None
) -> tuple[Floats, bool]:
    """The scores as answers that a rater could give, and whether they were on another scale.

    Such scores are matched by rank, so that the judge gives each point as often as the raters do.
    `judged_on` is the judge's own scale, where that is known.
    """
    known = np.isfinite(scores) & np.isfinite(ratings.item_means)
    answers = np.full(len(scores), np.nan)
    if not known.any():
        return answers, False
    given, (low, high) = scores[known], ratings.scale
    least, middle, most = np.quantile(given, [0.01, 0.5, 0.99])
    if judged_on:
        foreign = judged_on != (low, high)
    else:
        inside = low <= middle <= high and low - 0.5 <= least and most <= high + 0.5
        far_shorter = max(most, 1) <= _SHORT_SCALE_SHARE * high
        foreign = not inside or far_shorter
    if foreign:
        given = np.quantile(ratings.value, midranks(given), method="inverted_cdf")
    elif (ratings.value % 1 == 0).all():
        # A 2.9 would lose to a rater's 3 wherever the others gave 3, though it means the same.
        given = np.floor(given + 0.5)
    answers[known] = given.clip(low, high)
    return answers, foreign


def _alt_test(answers: Floats, ratings: Ratings, others: Floats, epsilon: float) -> AltTest:
    """Nearer the others' mean is the same as a smaller root mean squared distance from them."""
    lead = np.sign((np.abs(answers - others) - np.abs(ratings.value - others)).round(9))
    leads = Terms.of(ratings, lead, np.ones(len(lead))).split(ratings.rater)
    by_rater = {rater: _test_rater(terms, epsilon) for rater, terms in leads.items()}
    tested = {rater: one for rater, one in by_rater.items() if np.isfinite(one.p)}
    if len(tested) < FEWEST_RATERS:
        return AltTest(by_rater, len(tested))
    p, independent, advantage = np.array(
        [(one.p, one.p_independent, one.advantage) for one in tested.values()]
    ).T
    adjusted = benjamini_yekutieli(p)
    for rater, value in zip(tested, adjusted.tolist(), strict=True):
        by_rater[rater] = replace(by_rater[rater], p_adjusted=value)
    by_tested = [adjusted <= ALPHA, benjamini_yekutieli(independent) <= ALPHA, advantage]
    return AltTest(by_rater, len(tested), *np.mean(by_tested, axis=1).tolist())


def _test_rater(leads: Terms, epsilon: float) -> RaterTest:
    """Each term is 1 where the rater is nearer, -1 where the judge is, and else 0."""
    lead, n = leads.value, len(leads.value)
    untested = RaterTest(
        n, distinct(leads.cluster), float(np.mean(lead <= 0)), float(np.mean(lead >= 0))
    )
    if n < FEWEST_QUESTIONS or untested.clusters < FEWEST_CLUSTERS:
        return untested
    plain, variance = lead.var(ddof=1) / n, Cells.of([leads]).variance()
    by_cluster, df = variance.by_cluster.item(), variance.cluster_df.item()
    # A sample of little but ties varies less than a rater who is ahead by epsilon would. So the
    # variance is at least what such a rater must have, and is taken about epsilon.
    gap = lead.mean() - epsilon
    clustered = max(by_cluster, plain, epsilon * (1 - epsilon) / n)
    clustered += gap**2 / (df + 1)
    with np.errstate(divide="ignore"):
        t = gap / np.sqrt([clustered, plain])
    p, independent = special.stdtr([df, n - 1], t).tolist()
    return replace(untested, p=p, p_independent=independent)
