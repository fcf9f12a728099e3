"""When a study's documents or raters are too few for its main claim to be about others.

A claim about other documents has as many observations as there are documents, however many
questions were rated. With few, it would hide differences that are plain in the study itself.
"""

from collections.abc import Mapping

import numpy as np

from qgeval.analysis.data import Codes, distinct
from qgeval.analysis.intervals import effective_count

# The least for a claim about others. Unequal ones count for less than their number.
ENOUGH_CLUSTERS = 10
ENOUGH_RATERS = 6


def has_few_raters(rater: Codes) -> bool:
    """From the rater of each rating."""
    return round(effective_count(np.bincount(rater))) < ENOUGH_RATERS


def resampling_unit(groupings: Mapping[str, Codes]) -> str:
    """The coarsest grouping of the items that has enough groups, or else one with the most.

    The groupings are in order from coarse to fine: documents, passages, inputs.
    """
    for unit, groups in groupings.items():
        if round(effective_count(np.bincount(groups))) >= ENOUGH_CLUSTERS:
            return unit
    return max(groupings, key=lambda unit: distinct(groupings[unit]))
