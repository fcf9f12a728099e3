"""A fitted predictor as plain arrays: the mean of a logistic regression and a forest."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from qgeval.analysis.data import Codes, Floats

# In standard deviations. It bounds what one wild score, or a reward's exploit of it, can do.
_FARTHEST = 6


@dataclass(frozen=True)
class Predictor:
    """From rows of features to each criterion's mean rating, on 0-1."""

    # For each feature: what fills its gaps, its mean and its standard deviation.
    scaling: Floats
    # For each criterion: the intercept, then a weight for each feature.
    weights: Floats
    # The trees' nodes in one table. Both of a leaf's children are the leaf itself.
    roots: Codes
    children: Codes
    feature: Codes
    threshold: Floats
    value: Floats

    @property
    def ends(self) -> bool:
        """Whether every path through the trees leads to a leaf, as it does if none turns back."""
        nodes = np.arange(len(self.children))[:, None]
        return bool(((nodes <= self.children) & (self.children < len(nodes))).all())

    def predict(self, features: Floats) -> Floats:
        rows = standardised(features, self.scaling)
        return (logistic(rows, self.weights) + self.forest(rows)) / 2

    def forest(self, rows: Floats) -> Floats:
        # scikit-learn grew the trees on float32.
        narrow, place = rows.astype(np.float32), np.arange(len(rows))[:, None]
        nodes = np.tile(self.roots, (len(rows), 1))
        while True:
            right = narrow[place, self.feature[nodes]] > self.threshold[nodes]
            nodes, before = self.children[nodes, right.astype(np.intp)], nodes
            if np.array_equal(nodes, before):
                return np.asarray(self.value[nodes].mean(axis=1, dtype=np.float64))


def standardised(features: Floats, scaling: Floats) -> Floats:
    fill, mean, deviation = scaling
    rows = (np.where(np.isnan(features), fill, features) - mean) / deviation
    return np.asarray(rows.clip(-_FARTHEST, _FARTHEST))


def logistic(rows: Floats, weights: Floats) -> Floats:
    return np.asarray(expit(weights[:, 0] + rows @ weights[:, 1:].T))
