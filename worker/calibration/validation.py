"""Judging predictors, on passages that they did not learn from."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from qgeval.analysis.coefficients import Paired
from qgeval.analysis.correlations import correlations
from qgeval.analysis.data import Codes, Estimate, Floats, Mask, distinct, recode, varies
from qgeval.analysis.preferences.shares import metric_accuracy
from qgeval.analysis.resampling import Resamples, draw_counts
from qgeval.errors import QgevalError
from qgeval.parallel import Advance, run_in_parallel
from qgeval.reports.sources import check_names
from worker.calibration.fitting import fit, quiet_solver
from worker.calibration.rated import FEWEST_GROUPS, FEWEST_ITEMS, Rated
from worker.metrics.learned.predictor import Predictor

_COEFFICIENTS = ("pearson", "spearman")
_RESAMPLES = 1000
_MOST_PARTS = 20

# The rows that a fit learns from, and those that it predicts.
Round = tuple[Mask, Mask]
Key = TypeVar("Key")


@dataclass(frozen=True)
class Part:
    """The rows with one value of a column."""

    rows: Mask
    # Each learns from the other values' rows.
    rounds: list[Round]


@dataclass(frozen=True)
class Plan:
    """Fits on one table of features, whose predictions fill one table."""

    features: Floats
    rounds: list[Round]
    # They are large, and most fits are made only for what they predict.
    keeps_predictors: bool = False


@dataclass(frozen=True)
class Fitted:
    predictors: list[Predictor]
    # NaN in the rows that no round predicts.
    predicted: Floats


@dataclass(frozen=True)
class Trial:
    rated: Rated
    seed: int
    # Called for each fit.
    advance: Advance

    def carry_out(self, plans: Mapping[Key, Plan]) -> dict[Key, Fitted]:
        """All the fits are independent, so they share the cores."""
        fits = [partial(self._fit, plan, *one) for plan in plans.values() for one in plan.rounds]
        # Around them all, since threads that each set a filter would undo one another's.
        with quiet_solver():
            results = iter(run_in_parallel(fits, self.advance))
        fitted = {}
        for key, plan in plans.items():
            predictors, predicted = [], np.full_like(self.rated.targets, np.nan)
            for _, tested in plan.rounds:
                kept, predicted[tested] = next(results)
                predictors += kept
            fitted[key] = Fitted(predictors, predicted)
        return fitted

    def _fit(
        self, plan: Plan, taught: Mask, tested: Mask, advance: Advance
    ) -> tuple[list[Predictor], Floats]:
        advance()
        targets, groups = self.rated.targets[taught], self.rated.groups[taught]
        predictor = fit(plan.features[taught], targets, groups, self.seed)
        kept = [predictor] if plan.keeps_predictors else []
        return kept, predictor.predict(plan.features[tested])

    def judge(self, predicted: Floats, rows: Mask) -> pd.DataFrame:
        """Each criterion's figures on these rows, and last their means over the criteria."""
        measure = self._accuracies if self.rated.judgements else self._correlations
        table = pd.DataFrame(measure(predicted, rows))
        means = table.groupby("coefficient", as_index=False).agg(
            estimate=("estimate", "mean"), note=("estimate", _averaged)
        )
        means = means.assign(criterion="", n=rows.sum())
        return pd.concat([table, means], ignore_index=True)

    def _accuracies(self, predicted: Floats, rows: Mask) -> Iterator[dict[str, object]]:
        """How often the question that a rater preferred has the higher score."""
        for name, scores in zip(self.rated.scales, predicted.T, strict=True):
            estimate = metric_accuracy(self.rated.judgements[name], np.where(rows, scores, np.nan))
            yield {"criterion": name, "coefficient": "accuracy", **asdict(estimate)}

    def _correlations(self, predicted: Floats, rows: Mask) -> Iterator[dict[str, object]]:
        design = self.rated.dataset.design[rows]
        design = replace(design, cluster=recode(design.cluster))
        counts = draw_counts(distinct(design.cluster), _RESAMPLES, np.random.default_rng(self.seed))
        for name, x, y in zip(
            self.rated.scales, predicted[rows].T, self.rated.targets[rows].T, strict=True
        ):
            paired = Paired.complete(x, y, design)
            estimates: tuple[Estimate, ...] = (
                correlations(paired, (0, 1), "item", Resamples(counts)).estimates
                if varies(paired.y)
                else (Estimate(n=len(paired.y), note="The ratings do not vary."),) * 2
            )
            for coefficient, estimate in zip(_COEFFICIENTS, estimates, strict=False):
                yield {"criterion": name, "coefficient": coefficient, **asdict(estimate)}


def _averaged(estimates: "pd.Series[float]") -> str:
    return f"The mean of {estimates.count()} of {len(estimates)} criteria."


def transfer_parts(rated: Rated, column: str, folds: Codes, notes: list[str]) -> Mapping[str, Part]:
    """For each value of the column, where the other rows are enough to learn from."""
    if not column:
        return {}
    check_names([column], rated.dataset.items.columns, "column")
    values = rated.dataset.items[column].astype(str)
    names = sorted(set(values.dropna()) - {""})
    if not 2 <= len(names) <= _MOST_PARTS:
        raise QgevalError(
            f"Transfer needs 2 to {_MOST_PARTS} groups, and {column} has {len(names):,}."
        )
    if _are_compared_across(rated, values):
        raise QgevalError(
            f"Questions that were compared differ in {column}, so no {column} can be tested by "
            "itself. Choose a column that describes the passages."
        )
    parts = {}
    for name in names:
        part = _part((values == name).to_numpy(), rated.groups, folds)
        others = [rated.groups[taught] for taught, _ in part.rounds]
        if all(len(one) >= FEWEST_ITEMS and distinct(one) >= FEWEST_GROUPS for one in others):
            parts[name] = part
        else:
            notes.append(f"No transfer to {name}: too few other {rated.dataset.unit}s are rated.")
    return parts


def _are_compared_across(rated: Rated, values: "pd.Series[str]") -> bool:
    codes = pd.factorize(values)[0]
    return any(
        (codes[one.item[one.pairs.first]] != codes[one.item[one.pairs.second]]).any()
        for one in rated.judgements.values()
    )


def _part(rows: Mask, groups: Codes, folds: Codes) -> Part:
    """Where the others share its passages, as systems do, it is predicted a fold at a time."""
    shared = np.isin(groups[~rows], groups[rows]).any()
    tests = [rows & (folds == fold) for fold in np.unique(folds[rows])] if shared else [rows]
    return Part(rows, [(~rows & ~np.isin(groups, groups[tested]), tested) for tested in tests])
