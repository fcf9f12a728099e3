"""Tables about the metrics: against people, against each other, and where they go wrong."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from qgeval.analysis.accuracy import soft_pairwise_accuracy, tie_calibrated_accuracy
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.comparison import Metrics
from qgeval.analysis.correlations import correlations, partial_correlation
from qgeval.analysis.data import LEVELS, Estimate, Floats, Level, midranks, varies
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.sources import Sources
from qgeval.reports.topics.metrics.noise import add_noise
from qgeval.reports.topics.metrics.ranking import Estimates, add_ranking
from qgeval.reports.topics.metrics.references import (
    AS_GIVEN,
    WITHOUT_REFERENCES,
    given_scores,
    judged_dataset,
    judged_table,
)
from qgeval.specs.report import COEFFICIENTS, ReportSettings

_CORRELATION = (
    f"metric criterion level coefficient {ESTIMATE} lower_is_better model_labelled "
    "raters systems resampled_by undefined_inputs undefined_resamples "
    "low_other_documents high_other_documents"
)
COLUMNS = {
    AS_GIVEN: _CORRELATION,
    WITHOUT_REFERENCES: _CORRELATION,
    "corrected_correlations": f"metric criterion {ESTIMATE} uncorrected reliability",
    "ceilings": f"criterion level {ESTIMATE}",
    "accuracy": "metric criterion statistic estimate n note always_tie threshold",
    "length_controlled": f"metric criterion {ESTIMATE} uncontrolled",
    "comparisons": "criterion level coefficient metric other difference p p_adjusted "
    "permutation_p williams_p n undefined_permutations note",
    "best_metrics": "criterion level coefficient metric estimate rank ties_for_best",
    "matrices": "matrix first second coefficient estimate n note",
    "disagreements": "metric criterion overrated_by input_id system rank score rating gap "
    "question answer",
}

_DISAGREEMENTS = 5


class MetricTables:
    def __init__(
        self,
        rows: Rows,
        sources: Sources,
        dataset: Dataset,
        settings: ReportSettings,
        draws: Draws,
        lengths: Floats | None,
    ) -> None:
        """`lengths` are the questions' lengths in words, if their text is known."""
        self.rows = rows
        self.manifest = sources.manifest
        self.dataset = judged_dataset(sources, dataset).with_higher_better()
        self.as_rated = dataset.ratings
        self.settings = settings
        self.draws = draws
        self.lengths = lengths
        self.table = judged_table(sources)
        self.given = {} if self.table == AS_GIVEN else given_scores(sources, dataset)

    def add_criterion(self, criterion: str, advance: Callable[[], None]) -> None:
        """Calls `advance` once for each metric and once for each level."""
        ratings, scores = self.dataset.ratings[criterion], self.dataset.scores
        human, design = ratings.item_means, self.dataset.design
        metrics = Metrics(scores, human, design)
        estimates: dict[Level, Estimates] = {level: {} for level in LEVELS}
        for metric, paired in metrics.paired.items():
            for level in LEVELS:
                found = self._correlations(self.table, metric, criterion, paired, level)
                estimates[level][metric] = found
            if self.given:
                as_given = Paired.complete(self.given[metric], human, design)
                for level in LEVELS:
                    self._correlations(AS_GIVEN, metric, criterion, as_given, level)
            self._accuracy(metric, criterion, paired)
            self._disagreements(metric, criterion, human)
            self._length_controlled(metric, criterion, estimates["item"][metric][0])
            advance()
        add_noise(self.rows, ratings, scores, estimates, self.draws.resamples, criterion=criterion)
        for level in LEVELS:
            add_ranking(
                self.rows,
                metrics,
                estimates[level],
                self.draws,
                criterion=criterion,
                level=level,
                all_pairs=self.settings.all_metric_pairs,
            )
            advance()

    def _correlations(
        self, table: str, metric: str, criterion: str, paired: Paired, level: Level
    ) -> tuple[Estimate, ...]:
        scale = self.dataset.ratings[criterion].scale
        found = correlations(paired, scale, level, self.draws.resamples)
        widened = (Estimate(),) * len(COEFFICIENTS)
        if level == "item" and paired.design.document is not None:
            by_document = replace(paired.design, cluster=paired.design.document)
            regrouped = Paired(paired.x, paired.y, by_document)
            widened = correlations(regrouped, scale, level, self.draws.of_documents).estimates
        for coefficient, estimate, wide in zip(COEFFICIENTS, found.estimates, widened, strict=True):
            self.rows.add(
                table,
                estimate,
                metric=metric,
                criterion=criterion,
                level=level,
                coefficient=coefficient,
                lower_is_better=self.manifest.metrics[metric].lower_is_better,
                model_labelled=self.manifest.metrics[metric].model_labelled,
                raters="fixed",
                systems="fixed" if self.draws.resamples.systems is None else "resampled",
                resampled_by=self.dataset.unit,
                low_other_documents=wide.low,
                high_other_documents=wide.high,
                undefined_inputs=found.undefined_inputs,
                undefined_resamples=found.undefined_resamples,
            )
        return found.estimates

    def _length_controlled(self, metric: str, criterion: str, pearson: Estimate) -> None:
        if self.lengths is None:
            return
        scores, ratings = self.dataset.scores[metric], self.dataset.ratings[criterion]
        found = partial_correlation(scores, ratings, self.lengths, self.draws.resamples)
        names = {"metric": metric, "criterion": criterion}
        self.rows.add("length_controlled", found, **names, uncontrolled=pearson.estimate)

    def _accuracy(self, metric: str, criterion: str, paired: Paired) -> None:
        names = {"metric": metric, "criterion": criterion}
        tied = tie_calibrated_accuracy(paired)
        cells = {"always_tie": tied.always_tie, "threshold": tied.threshold}
        self.rows.add("accuracy", tied.accuracy, statistic="tie_calibrated", **names, **cells)
        soft = soft_pairwise_accuracy(paired, self.draws.swaps)
        self.rows.add("accuracy", soft, statistic="soft_pairwise", **names)

    @cached_property
    def _quoted(self) -> dict[str, Any]:
        """The columns of the items that a disagreement repeats."""
        names = ["input_id", "rank", "question", "answer"]
        columns = self.dataset.items.reindex(columns=names, fill_value="")
        return {name: columns[name].array for name in names}

    def _disagreements(self, metric: str, criterion: str, human: Floats) -> None:
        """The items whose percentile by the metric lies furthest from that by people."""
        scores = self.dataset.scores[metric]
        both = np.flatnonzero(np.isfinite(scores) & np.isfinite(human))
        if not (varies(scores[both]) and varies(human[both])):
            return
        gaps = midranks(scores[both]) - midranks(human[both])
        direction = -1 if self.manifest.metrics[metric].lower_is_better else 1
        for side, signed in (("metric", gaps), ("people", -gaps)):
            worst = np.argsort(-signed, kind="stable")[:_DISAGREEMENTS]
            worst = worst[signed[worst] > 0]
            for item, gap in zip(both[worst], signed[worst], strict=True):
                self.rows.add(
                    "disagreements",
                    metric=metric,
                    criterion=criterion,
                    overrated_by=side,
                    score=direction * scores[item],
                    rating=self.as_rated[criterion].item_means[item],
                    gap=gap,
                    system=self.dataset.systems[self.dataset.design.system[item]],
                    **{name: column[item] for name, column in self._quoted.items()},
                )
