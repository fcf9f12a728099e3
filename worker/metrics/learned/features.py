"""The table that a predictor reads, built alike for learning and for scoring."""

from collections.abc import Sequence

import numpy as np

from qgeval.analysis.data import Floats
from qgeval.specs.base import Language
from qgeval.specs.metrics import Case
from qgeval.text.features import text_features


def text_table(cases: Sequence[Case], language: Language) -> Floats:
    rows = (text_features(case.question, case.context, case.answer, language) for case in cases)
    return np.array([[*row.values()] for row in rows], np.float64)


def feature_table(text: Floats, scores: Sequence[Floats]) -> Floats:
    """The text features, each metric's scores, and then where each metric has none."""
    return np.column_stack([text, *scores, *map(np.isnan, scores)])
