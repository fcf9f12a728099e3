"""The correction of tests between metrics for all their pairs, by step-down max-T."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from qgeval.analysis.coefficients import Paired, attenuation, correlate
from qgeval.analysis.correlations import effective_clusters
from qgeval.analysis.data import Codes, Floats, Level
from qgeval.analysis.max_t import step_down
from qgeval.analysis.resampling import Resamples

# Differences between correlations that are smaller than this come from rounding.
ROUNDING = 1e-10
# The share of the informative clusters that count as degrees of freedom in the correction. With
# all of them, simulated equal metrics on skewed ratings were told apart too often.
_SHARE_OF_CLUSTERS = 0.5
_PAIRS_AT_ONCE = 128


def adjust_for_all_pairs(
    pairs: Sequence[tuple[Paired, Paired]], level: Level, resamples: Resamples
) -> Floats:
    """Adjusted p-values, with a row for each coefficient and a column for each pair."""
    sides = {id(side): side for pair in pairs for side in pair}
    places = {key: place for place, key in enumerate(sides)}
    first, second = np.array([[places[id(side)] for side in pair] for pair in pairs]).T
    draws = np.array([correlate(side, level, resamples) for side in sides.values()])
    clusters = np.array([effective_clusters(side, level, resamples) for side in sides.values()])
    factors = np.array([_attenuation(side, level, resamples) for side in sides.values()])
    fewest_clusters = np.minimum(clusters[first], clusters[second])
    least_factor = np.minimum(factors[first], factors[second])
    return np.array(
        [
            _adjust(draws[:, row], first, second, fewest_clusters[:, row], least_factor[:, row])
            for row in range(3)
        ]
    )


def _attenuation(side: Paired, level: Level, resamples: Resamples) -> Floats:
    """Only systems' means are attenuated, and only a defined correlation can be."""
    if level == "system" and len(side.x):
        return attenuation(side, resamples)
    return np.ones(3)


def _adjust(draws: Floats, first: Codes, second: Codes, clusters: Floats, factor: Floats) -> Floats:
    """`draws` has a row for each metric. The other arrays have an entry for each pair."""
    errors = draws[:, 1:] - draws[:, :1]

    def gaps(pairs: Codes) -> Floats:
        """How far each resample moves each pair's difference."""
        return np.asarray(np.abs(errors[first[pairs]] - errors[second[pairs]]))

    every_pair = np.arange(len(first))
    blocks = np.split(every_pair, every_pair[_PAIRS_AT_ONCE::_PAIRS_AT_ONCE])
    spread = np.concatenate([_root_mean_square(gaps(block)) for block in blocks])
    standard_error = np.maximum(ROUNDING, spread / factor)
    # A standard error that rests on few clusters is too small, and itself uncertain.
    df = np.maximum(_SHARE_OF_CLUSTERS * clusters - 1, 1)
    t = np.abs(draws[first, 0] - draws[second, 0]) / standard_error * np.sqrt(df / (df + 1))
    z = np.where(np.isnan(spread), 0, -special.ndtri(special.stdtr(df, -t)))

    def by_chance(pairs: Codes) -> Floats:
        # `fmax` turns an undefined resample into 0.
        return np.asarray(np.fmax(gaps(pairs) / (factor * standard_error)[pairs, None], 0))

    return step_down(z, by_chance)


def _root_mean_square(rows: Floats) -> Floats:
    """Of each row's defined values, or NaN if it has none."""
    defined = np.count_nonzero(np.isfinite(rows), axis=1)
    squares = np.fmax(rows * rows, 0).sum(axis=1)
    return np.asarray(np.sqrt(squares / np.where(defined > 0, defined, np.nan)))
