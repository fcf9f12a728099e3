"""The variance components of a pilot, from how far its ratings differ by what they share.

Two ratings may share their place, their system and their rater. Each such class of pairs has a
mean squared difference, and so a correlation before the cuts. The parts are fitted to those.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import optimize, special

from qgeval.analysis.data import (
    Floats,
    Ratings,
    cross,
    distinct,
    divide,
    group_means,
    group_sums,
    pairs_within,
    recode,
)
from qgeval.analysis.intervals import FEWEST_CLUSTERS
from qgeval.errors import QgevalError
from qgeval.power.noise import DEFAULT_VARIANCES, Noise, Part, Simulator

_PLACES = ("", "cluster", "input")
_PARTS = [Part(*one) for one in product(_PLACES, (False, True), (False, True))]
# Whether a pair of the row's class shares the column's part.
_SHARES = np.kron(np.tri(3), np.kron(np.tri(2), np.tri(2)))
# What the pairs of the first four classes share. They lie in different clusters.
_NOTHING, _RATER, _SYSTEM, _BOTH = range(4)
_FEWEST_PAIRS = 10
_FIRM = 100
# The questions at which a system's own shares count as much as the usual ones.
_LEANING = 50
# Ratings. A larger pilot is slow to repeat, so its first passages stand for it.
_MOST_REPEATED = 15_000


@dataclass(frozen=True)
class Pilot:
    ratings: Ratings
    # The codes of the two systems to compare, if they were named.
    pair: tuple[int, ...] = ()

    def fit(self) -> Noise:
        ratings = _first_questions(self.ratings)
        noise, system = _fit_parts(ratings), ratings.design.system[ratings.item]
        thresholds = {code: _own_cuts(ratings[system == code], noise) for code in np.unique(system)}
        named = None
        if self.pair:
            named = _rising(np.array([thresholds[code] for code in self.pair]), noise)[::-1]
            noise = _with_own_parts(noise, ratings[np.isin(system, self.pair)])
        systems = _rising(np.array(list(thresholds.values())), noise)
        return replace(noise, systems=systems, named=named, doubt=_doubt(ratings))

    def repeated(self, noise: Noise, rng: np.random.Generator) -> Iterator[Noise]:
        """What the same pilot would show if it were run again and again.

        It says so little of the rater-by-system variance that this is drawn from all likely values.
        """
        rows = _first_questions(self.ratings)
        rows = rows[rows.cluster <= np.sort(rows.cluster)[:_MOST_REPEATED][-1]]
        means = group_means(rows.design.system[rows.item], rows.value)
        rated = np.isfinite(means)
        thresholds = np.zeros((len(means), len(noise.cuts)))
        thresholds[rated] = noise.thresholds(rated.sum())[means[rated].argsort().argsort()]
        simulator = Simulator(noise, rows)
        while True:
            again = noise
            # Its few lowest ratings may not come up again.
            with suppress(QgevalError):
                again = Pilot(
                    replace(rows, value=simulator.draw(thresholds, rng)[0]), self.pair
                ).fit()
                rater_by_system = _fit_parts(rows, rng).variances.get(_PARTS[_BOTH], 0.0)
                again = replace(again, variances=again.variances | {_PARTS[_BOTH]: rater_by_system})
            yield again if np.ptp(again.values) == np.ptp(noise.values) else noise


def _first_questions(ratings: Ratings) -> Ratings:
    """A system's further questions for an input would count as disagreement on its first."""
    slots = cross(ratings.design.input, ratings.design.system)
    return ratings[np.isin(ratings.item, np.unique(slots, return_index=True)[1])]


def _fit_parts(ratings: Ratings, rng: np.random.Generator | None = None) -> Noise:
    pairs, halved_squares = _classes(ratings)
    _check(ratings, dict(zip(_PARTS, pairs, strict=True)))
    values, counts = np.unique(ratings.value, return_counts=True)
    marginal = Noise(ratings.scale, values, counts / counts.sum(), {})

    seen = pairs >= _FEWEST_PAIRS
    apart = _before_cuts(
        _with_steadier_rater_by_system(pairs, halved_squares, ratings, rng)[seen], marginal
    )
    # The first part is common to all ratings, and the last class pairs a rating with itself.
    fitted = np.r_[False, seen[1:-1], True]
    # Rater-by-system variance is a small difference of the first four classes, so they must fit.
    firm = np.where(np.arange(len(pairs)) <= _BOTH, _FIRM, 1)
    weight = (firm * np.sqrt(np.minimum(pairs, len(ratings))))[seen]
    unshared = 1 - _SHARES[np.ix_(seen, fitted)]
    parts = [part for part, kept in zip(_PARTS, fitted, strict=True) if kept]
    # Holding the systems' or the raters' part at zero during the fit would shrink it.
    bounds = [0 if part.place else -np.inf for part in parts], np.inf
    fit = optimize.lsq_linear(unshared * weight[:, None], apart * weight, bounds, method="bvls")
    return replace(marginal, variances=dict(zip(parts, fit.x.clip(0).tolist(), strict=True)))


def _with_own_parts(noise: Noise, pair: Ratings) -> Noise:
    """Related systems fail on the same passages. Raters are still known best from all systems."""
    try:
        own = _fit_parts(pair).variances
    except QgevalError:
        return noise
    kept = {part: variance for part, variance in noise.variances.items() if not part.place}
    placed = {part: variance for part, variance in own.items() if part.place}
    scale = (sum(noise.variances.values()) - sum(kept.values())) / sum(placed.values())
    return replace(noise, variances=kept | {part: scale * one for part, one in placed.items()})


def _own_cuts(ratings: Ratings, noise: Noise) -> Floats:
    """Of one system. With few questions, its shares lean on those of any system with its mean."""
    weight = 1 / np.bincount(ratings.item)[ratings.item]
    counts = group_sums(np.searchsorted(noise.values, ratings.value), weight, len(noise.values))
    grid = np.linspace(-3, 3, 601)
    quality = np.interp(
        [counts @ noise.values / counts.sum()], noise.means(noise.shifted(grid)), grid
    )
    usual = special.ndtr(noise.shifted(quality)[0])
    below = (counts.cumsum()[:-1] + _LEANING * usual) / (counts.sum() + _LEANING)
    return np.asarray(special.ndtri(below.clip(1e-6, 1 - 1e-6)))


def _rising(thresholds: Floats, noise: Noise) -> Floats:
    return np.asarray(thresholds[noise.means(thresholds).argsort()])


def _doubt(ratings: Ratings) -> float:
    rated = np.isfinite(ratings.item_means)
    design, values = ratings.design[rated], ratings.item_means[rated]
    system = recode(design.system)
    within = values - group_means(design.input, values)[design.input]
    means, sizes = group_means(system, within), np.bincount(system)
    luck = float(np.mean(group_means(system, (within - means[system]) ** 2) / sizes))
    return luck / max(luck, float(np.mean(means**2)), 1e-12)


def _check(ratings: Ratings, pairs: dict[Part, float]) -> None:
    system = ratings.design.system[ratings.item]
    needs = {
        "ratings that vary within an input": (
            distinct(cross(ratings.design.input[ratings.item], recode(ratings.value)))
            > distinct(ratings.design.input[ratings.item])
        ),
        "ratings that vary within a system": (
            distinct(cross(system, recode(ratings.value))) > distinct(system)
        ),
        f"{FEWEST_CLUSTERS} passages or more": distinct(ratings.cluster) >= FEWEST_CLUSTERS,
        "two systems that were rated on the same inputs": (
            max(pairs[Part("input")], pairs[Part("input", rater=True)]) >= _FEWEST_PAIRS
        ),
        f"{_FEWEST_PAIRS} questions with more than one rating": (
            pairs[Part("input", system=True)] >= _FEWEST_PAIRS
        ),
    }
    if lacking := [need for need, met in needs.items() if not met]:
        raise QgevalError(f"A pilot needs {lacking[0]}. Plan without it, or rate more.")


def _classes(ratings: Ratings) -> tuple[Floats, Floats]:
    """For each class: its pairs, and half the mean of their squared differences."""
    totals = []
    for part in _PARTS:
        group = part.groups(ratings)
        n = np.bincount(group)
        sums, squares = group_sums(group, ratings.value), group_sums(group, ratings.value**2)
        totals.append((n @ (n - 1) / 2, (n @ squares - sums @ sums) / 2))
    # From the pairs that share at least a part, to those that share no more than that.
    pairs, halved_squares = np.linalg.solve(_SHARES.T, np.array(totals)).T
    return pairs.round(), divide(halved_squares, pairs.round())


def _with_steadier_rater_by_system(
    pairs: Floats, halved: Floats, ratings: Ratings, rng: np.random.Generator | None
) -> Floats:
    """The rater-by-system variance is small, but counts once for every question in a workload.

    So its estimate is a posterior mean, under an exponential prior whose mean is the default.
    With `rng`, it is a draw from that posterior.
    """
    if min(pairs[_RATER], pairs[_BOTH]) < _FEWEST_PAIRS:
        return halved
    additive = halved[_RATER] + halved[_SYSTEM] - halved[_NOTHING]
    error = halved[_RATER] * np.sqrt(1 / pairs[_RATER] + 1 / pairs[_BOTH])
    estimates = [(error, additive - halved[_BOTH])]
    # Where two raters share passages, their differences show it free of the questions' luck.
    shared, between = _classes(_differences(ratings))
    if min(shared[_RATER], shared[_BOTH]) >= _FEWEST_PAIRS:
        error = between[_RATER] * np.sqrt(1 / shared[_RATER] + 1 / shared[_BOTH]) / 2
        estimates.append((error, (between[_RATER] - between[_BOTH]) / 2))
    error, rater_by_system = min(estimates)
    if error > 0:
        centre = rater_by_system / error - error / (
            DEFAULT_VARIANCES[_PARTS[_BOTH]] * ratings.value.var()
        )
        if rng:
            beyond = -special.ndtri_exp(special.log_ndtr(centre) - rng.exponential())
        else:
            beyond = np.sqrt(2 / np.pi) / special.erfcx(-centre / np.sqrt(2))
        rater_by_system = error * (centre + beyond)
    return np.where(np.arange(len(halved)) == _BOTH, additive - rater_by_system, halved)


def _differences(ratings: Ratings) -> Ratings:
    """Between every two ratings of an item, with the couple of raters as their rater."""
    first, second = pairs_within(ratings.item)
    raters = np.array([ratings.rater[first], ratings.rater[second]])
    gaps = (ratings.value[first] - ratings.value[second]) * np.sign(raters[0] - raters[1])
    return replace(ratings[first], rater=cross(raters.min(0), raters.max(0)), value=gaps)


def _before_cuts(halved_squares: Floats, noise: Noise) -> Floats:
    """One less the correlation of two standard normals that differ so much once they are cut."""
    # Plackett's identity: the covariance grows with the correlation by the density at the cuts.
    angles = np.linspace(0, 0.8 * np.pi, 401)
    middles = (angles[1:] + angles[:-1]) / 2
    coarse = np.unique(special.ndtr(noise.cuts).round(2), return_inverse=True)[1]
    steps = group_sums(coarse, np.diff(noise.values))
    cuts = group_sums(coarse, np.diff(noise.values) * noise.cuts) / steps
    first, second, cosine = cuts[:, None], cuts, np.cos(middles)[:, None, None]
    distance = (first**2 + second**2 - 2 * cosine * first * second) / (1 - cosine**2)
    growth = np.exp(-distance / 2) @ steps @ steps / (2 * np.pi) * np.diff(angles)
    return np.asarray(1 - np.cos(np.interp(halved_squares, np.r_[0, growth.cumsum()], angles)))
