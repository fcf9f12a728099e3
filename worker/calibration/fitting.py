"""Fitting a predictor. Whatever is scaled, filled or tuned here sees only the rows given."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.special import logit
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression

from qgeval.analysis.data import Codes, Floats, recode, varies
from worker.metrics.learned.predictor import Predictor, logistic, standardised

# Strongest first, so that each fit starts from the one before.
_PENALTIES = (1000, 300, 100, 30, 10, 3)
_INNER_FOLDS = 3
_FOREST = {"n_estimators": 100, "min_samples_leaf": 3, "max_features": 0.3, "max_leaf_nodes": 256}


def assign_folds(groups: Codes, count: int, seed: int) -> Codes:
    """Each row's fold. A group stays whole, and with fewer groups there are fewer folds."""
    codes = recode(groups)
    return np.asarray(np.random.default_rng(seed).permutation(codes.max() + 1)[codes] % count)


def fit(features: Floats, targets: Floats, groups: Codes, seed: int) -> Predictor:
    """`targets` has a column for each criterion, on 0-1. Both tables have NaN for their gaps."""
    scaling = _scaling(features)
    rows, folds = standardised(features, scaling), assign_folds(groups, _INNER_FOLDS, seed)
    weights = np.array(
        [
            _tuned(rows[rated], target[rated], folds[rated])
            for target, rated in zip(targets.T, np.isfinite(targets).T, strict=True)
        ]
    )
    # The criteria share their trees, so that a rare fault is learned from all that it lowers.
    complete = np.where(np.isnan(targets), logistic(rows, weights), targets)
    return Predictor(scaling, weights, *_forest(rows, complete, seed))


@contextmanager
def quiet_solver() -> Iterator[None]:
    """It may start at the optimum, as when wins and losses balance, and find no step."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Line search of Newton solver")
        yield


def _scaling(features: Floats) -> Floats:
    known = np.isfinite(features)
    fill = np.nanmedian(np.where(known.any(axis=0), features, 0), axis=0)
    filled = np.where(known, features, fill)
    constant = filled.min(axis=0) == filled.max(axis=0)
    return np.array([fill, filled.mean(axis=0), np.where(constant, 1, filled.std(axis=0))])


def _tuned(rows: Floats, target: Floats, folds: Codes) -> Floats:
    errors = np.zeros(len(_PENALTIES))
    for fold in np.unique(folds):
        held = folds == fold
        predicted = logistic(rows[held], np.array([*_path(rows[~held], target[~held])]))
        errors += np.square(predicted - target[held, None]).sum(axis=0)
    return [*_path(rows, target)][errors.argmin()]


def _path(rows: Floats, target: Floats) -> Iterator[Floats]:
    """The weights under each penalty. The logistic link suits ratings that crowd at the top."""
    if not varies(target):
        level = np.clip(target[0], 1e-9, 1 - 1e-9) if len(target) else 0.5
        yield from [np.r_[logit(level), np.zeros(rows.shape[1])]] * len(_PENALTIES)
        return
    # A rating counts in part as a success and in part as a failure.
    shares, outcomes = np.r_[target, 1 - target], np.repeat([1, 0], len(rows))
    twice, used = np.vstack([rows, rows]), shares > 0
    model = LogisticRegression(solver="newton-cholesky", tol=1e-6, warm_start=True)
    for penalty in _PENALTIES:
        with quiet_solver():
            model.set_params(C=1 / penalty).fit(twice[used], outcomes[used], shares[used])
        yield np.r_[model.intercept_, model.coef_[0]]


def _forest(rows: Floats, targets: Floats, seed: int) -> tuple[Codes, Codes, Codes, Floats, Floats]:
    # Scaled, so that the criterion that varies most does not choose every split.
    spread = targets.std(axis=0).clip(min=0.01)
    scaled = targets / spread
    forest = ExtraTreesRegressor(**_FOREST, random_state=seed)
    forest.fit(rows, scaled if len(spread) > 1 else scaled[:, 0])
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = np.array([tree.node_count for tree in trees])
    roots = sizes.cumsum() - sizes
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("children_left", "children_right", "feature", "threshold", "value")
    )
    leaf = (left < 0)[:, None]
    children = np.c_[left, right] + roots.repeat(sizes)[:, None]
    children = np.where(leaf, np.arange(len(left))[:, None], children)
    value = (value[:, :, 0] * spread * leaf).astype(np.float32)
    return roots, children, feature.clip(min=0), threshold, value
