"""Classical item analysis: how hard a question is, and whether abler raters do better on it.

Each function takes answers as ratings of 1 for right and 0 for wrong, one for a rater and question.
"""

from math import sqrt, tanh
from typing import NamedTuple

import numpy as np

from qgeval.analysis.data import (
    Estimate,
    Floats,
    Mask,
    Ratings,
    distinct,
    divide,
    group_means,
    group_sums,
    recode,
    varies,
)
from qgeval.analysis.intervals import Z

FEWEST_ANSWERS = 30
# A distractor that fewer choose does no work (Haladyna and Downing, 1993).
RARELY_CHOSEN = 0.05
# Below this, a question is usually revised (Ebel, 1965).
LOW_DISCRIMINATION = 0.2
# Fisher's interval needs this many pairs.
_FEWEST_PAIRS = 4


class WholeTest(NamedTuple):
    raters: int
    questions: int
    mean_score: float
    kr20: float


def rest_scores(answers: Ratings) -> Floats:
    """For each answer, how well its rater did on the other questions; NaN if there are none.

    Each question's share right is taken off, so that a rater with easy questions seems no abler.
    If all raters had the same questions, this is the usual rest score on another scale.
    """
    surplus = answers.value - group_means(answers.question, answers.value)[answers.question]
    of_the_others = group_sums(answers.rater, surplus)[answers.rater] - surplus
    others = np.bincount(answers.rater)[answers.rater] - 1
    # Rounded, so that equal scores do not vary by the order of a sum.
    return divide(of_the_others, others).round(12)


def difficulty(is_right: Mask) -> Estimate:
    """The share of right answers to one question, with Wilson's interval."""
    count, share = len(is_right), float(is_right.mean())
    pull = Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = Z * sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return Estimate(share, max(centre - margin, 0), min(centre + margin, 1), count)


def discrimination(chose: Mask, rest: Floats) -> Estimate:
    """The correlation of choosing an option with the rest score, with Fisher's interval."""
    known = np.isfinite(rest)
    choices, scores = chose[known].astype(np.float64), rest[known]
    if len(scores) < _FEWEST_PAIRS or not varies(scores):
        return Estimate(n=len(scores), note="The raters do not differ on other questions.")
    if not varies(choices):
        return Estimate(n=len(scores), note="All raters chose it, or none did.")
    correlation = float(np.corrcoef(choices, scores)[0, 1])
    margin = tanh(Z / sqrt(len(scores) - 3))
    # The ends of tanh(artanh(r) ± z/√(n − 3)), in a form that also holds for r = 1.
    low = (correlation - margin) / (1 - correlation * margin)
    high = (correlation + margin) / (1 + correlation * margin)
    return Estimate(correlation, low, high, len(scores))


def whole_test(answers: Ratings) -> WholeTest | None:
    """The questions taken as one test. None unless every rater answered every one of them."""
    raters, questions = distinct(answers.rater), distinct(answers.question)
    if len(answers) != raters * questions or raters < FEWEST_ANSWERS or questions < 2:
        return None
    scores = group_sums(recode(answers.rater), answers.value)
    shares = group_means(recode(answers.question), answers.value)
    kr20 = np.nan
    if varies(scores):
        noise = shares @ (1 - shares) / scores.var()
        kr20 = questions / (questions - 1) * (1 - noise)
    return WholeTest(raters, questions, float(scores.mean()), float(kr20))
