"""The Bradley-Terry model: the log odds that one system beats another is their strengths' gap."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from qgeval.analysis.cells import ratio
from qgeval.analysis.data import Codes, Floats, Mask, group_sums

_MOST_STEPS = 200
_LONGEST_STEP = 2.0
_CONVERGED = 1e-11


@dataclass(frozen=True)
class BradleyTerry:
    # On the natural log scale, with mean 0 in each group.
    strength: Floats
    # What the strengths' covariance would be if all pairs were independent.
    covariance: Floats
    # The same if the copies of a response together told no more than one of them.
    covariance_of_responses: Floats
    # Systems share a group if a chain of comparisons joins them.
    group: Codes
    # Systems share a tier if chains of wins or ties lead from each to the other. Between tiers
    # every comparison went one way, so the data set no upper limit to the gap.
    tier: Codes
    never_loses: Mask
    never_wins: Mask


def count_wins(first: Codes, second: Codes, outcome: Floats, weight: Floats, size: int) -> Floats:
    """How often each row's system beat each column's, a tie being half a win for both."""
    won = group_sums(first * size + second, weight * outcome, size * size)
    lost = group_sums(second * size + first, weight * (1 - outcome), size * size)
    return (won + lost).reshape(size, size)


def fit_bradley_terry(wins: Floats, copies: Floats | float = 1.0) -> BradleyTerry:
    """By maximum likelihood, with Newton's method.

    Where there are several tiers, a system gets at most one imagined tie with the other tiers,
    which keeps the strengths finite. `copies` is how often a response is in a pair's wins, on
    average. An imagined tie is copied as often.
    """
    group = connected_components(wins, connection="weak")[1]
    tier = connected_components(wins, connection="strong")[1]
    counted = wins + copies * _imagined_ties(wins, tier) / 2
    games = counted + counted.T
    # The likelihood leaves each group's mean open. Adding this matrix holds it at 0.
    together = group[:, None] == group
    averaging = together / together.sum(1)

    strength = np.zeros(len(wins))
    for _ in range(_MOST_STEPS):
        chance = expit(strength[:, None] - strength)
        spread = games * chance * (1 - chance)
        information = _information(spread) + averaging
        step = np.linalg.solve(information, (counted - games * chance).sum(1))
        length = np.abs(step).max()
        if length < _CONVERGED:
            break
        strength += step * min(1, _LONGEST_STEP / length)
    return BradleyTerry(
        # Rounded so that the order of a sum breaks no tie.
        strength=strength.round(10),
        covariance=np.linalg.inv(information) - averaging,
        covariance_of_responses=np.linalg.inv(_information(spread / copies) + averaging)
        - averaging,
        group=group,
        tier=tier,
        never_loses=wins.sum(0) == 0,
        never_wins=wins.sum(1) == 0,
    )


def _information(spread: Floats) -> Floats:
    return np.asarray(np.diag(spread.sum(1)) - spread)


def _imagined_ties(wins: Floats, tier: Codes) -> Floats:
    one_sided = ((wins + wins.T > 0) & (tier[:, None] != tier)).astype(np.float64)
    opponents = one_sided.sum(1)
    return ratio(one_sided, np.maximum.outer(opponents, opponents))
