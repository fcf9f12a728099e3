"""Values among a criterion's ratings that may be codes for "no answer"."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

_SHORT_SCALE, _LONGEST_SHORT_SCALE = 10, 20
# What survey tools and people write for "no answer".
_USUAL_CODES = (-9999, -999, -99, -9, -8, -7, -1, 9, 77, 88, 97, 98, 99, 888, 998, 999, 9999)
_FEWEST_FOR_NINE = 10
_FEWEST_VALUES = 20
# Scales that end here nearly always begin at 1.
_LIKERT_TOPS = (5, 7)
_RARE = 0.1
# For a value that may be a code such as "cannot judge", the end of the scale that it would follow.
_TOP_BELOW = {6: 5, 7: 5, 8: 7, 9: 7, 11: 10}


def stray_values(values: NDArray[np.float64], *, may_be_counts: bool) -> NDArray[np.bool_]:
    """Counts have long tails, so among them only the usual codes stand out."""
    codes = _usual_codes(values)
    return codes if codes.any() or may_be_counts else _apart_from_the_scale(values)


def doubtful_zeros(
    values: NDArray[np.float64], spans: Collection[tuple[int, int]]
) -> NDArray[np.bool_]:
    """Zeros below a scale of 1 to 5 or 7, if they are rare or another of the `spans` has none."""
    is_zero, top = values == 0, values.max()
    is_likert = values.min() == 0 and top in _LIKERT_TOPS and not (values % 1).any()
    is_doubtful = is_likert and (is_zero.mean() < _RARE or (1, top) in spans)
    return is_zero if is_doubtful else np.zeros(len(values), bool)


def doubtful_tops(values: NDArray[np.float64], highs: Collection[int]) -> NDArray[np.bool_]:
    """Such as sixes above 1 to 5, if they are rare or one of the criteria's `highs` is 5."""
    top = values.max()
    is_top, usual_top = values == top, _TOP_BELOW.get(top, 0)
    rest = values[~is_top]
    is_beside = len(rest) > 0 and 0 <= rest.min() <= rest.max() <= usual_top
    # A criterion that goes higher shows that the scale goes on.
    goes_on = any(top < high <= _SHORT_SCALE for high in highs)
    is_rare = is_top.mean() < _RARE and top not in _LIKERT_TOPS
    is_likert = is_beside and not goes_on and not (values % 1).any()
    is_doubtful = is_likert and (is_rare or usual_top in highs)
    return is_top if is_doubtful else np.zeros(len(values), bool)


def _apart_from_the_scale(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """One or two values with a gap between them and a Likert scale that holds all others."""
    is_on_scale = (values >= 1) & (values <= max(_LIKERT_TOPS))
    points, others = np.unique(values[is_on_scale]), np.unique(values[~is_on_scale])
    is_likert = len(values) >= _FEWEST_VALUES and is_on_scale.mean() > 0.5 and len(points) > 2
    if is_likert and len(others) <= 2 and ((others < 0) | (others > points.max() + 2)).all():
        return np.asarray(~is_on_scale)
    return np.zeros(len(values), bool)


def _usual_codes(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Usual codes for a missing value that stand apart, and rare values far off a short scale."""
    is_code = np.isin(values, _USUAL_CODES)
    rest = values[~is_code]
    if not len(rest):
        return np.zeros(len(values), bool)
    is_far = np.abs(values) > _LONGEST_SHORT_SCALE
    if is_far.any() and (np.abs(values) <= _SHORT_SCALE).mean() > 0.9:
        return is_far
    above = (values >= 1.8 * rest.max()) & (values > 0)
    above &= (values > 100) | (rest.max() <= _LONGEST_SHORT_SCALE)
    above &= (values != 9) | (len(rest) >= _FEWEST_FOR_NINE)
    below = (values < -1) & (values < 2 * min(rest.min(), 0))
    below |= (values == -1) & (rest.min() >= 0) & (rest.max() > 3)
    return np.asarray(is_code & (above | below))
