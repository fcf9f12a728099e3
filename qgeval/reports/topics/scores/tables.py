"""Tables that compare the systems on the metrics, over all scored items, rated or not."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qgeval.analysis.data import Estimate, Floats, varies
from qgeval.analysis.means import ONE_RATER
from qgeval.analysis.systems import scores_as_ratings, system_differences, system_means
from qgeval.reports.dataset import Dataset
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.shared_inputs import SharedInputs, input_means, shared_inputs
from qgeval.reports.sources import Sources
from qgeval.reports.topics.scores.corpus import PREFIX, Corpus, corpus_metric, language_of

COLUMNS = {
    "metric_systems": "system metric mean low high n note level sd lower_is_better "
    "shared_mean shared_low shared_high shared_inputs",
    "metric_differences": f"metric system other {ESTIMATE} p p_adjusted scope",
}

MEAN, CORPUS = "mean", "corpus"
_UNSCORED = Estimate(note="None of its questions has a score.")
_UNPAIRED = Estimate(note="No test: the two systems share too few inputs.")
_NO_TEXTS = "Corpus-level figures get intervals and tests once the items are given (--items)."


def add_scores(rows: Rows, sources: Sources, scored: Dataset, name: str) -> None:
    """For one metric, with its corpus-level figure if it has one."""
    info = sources.manifest.metrics[name]
    # The dataset's scores are negated where lower is better, and these tables' are not.
    scores = -scored.scores[name] if info.lower_is_better else scored.scores[name]
    _add_means(_Metric(rows, scored, name, MEAN, info.lower_is_better), scores)
    own = corpus_metric(name)
    if own is None or PREFIX + own in scored.scores:
        return
    first_of_its_kind = next(one for one in sources.manifest.metrics if corpus_metric(one) == own)
    if name != first_of_its_kind:
        return
    metric = _Metric(rows, scored, PREFIX + own, CORPUS)
    if "question" in scored.items:
        language = language_of(sources.manifest, name)
        _add_corpus(metric, Corpus(own, scored.items, np.isfinite(scores), language))
    elif sources.system_figures is not None:
        _add_given_corpus(metric, scores, sources.system_figures)


@dataclass(frozen=True)
class _Metric:
    rows: Rows
    scored: Dataset
    name: str
    level: str
    lower_is_better: bool = False

    def estimates(self, values: Floats) -> dict[int, Estimate]:
        present = np.isfinite(values)
        if varies(values[present]):
            means = system_means(scores_as_ratings(values, self.scored.design))
            return {code: _without_raters(mean) for code, mean in means.items()}
        codes, counts = np.unique(self.scored.design.system[present], return_counts=True)
        note = "No interval: the scores do not vary."
        return {
            code: Estimate(values[present][0], n=count, note=note)
            for code, count in zip(codes.tolist(), counts.tolist(), strict=True)
        }

    def add_systems(
        self,
        own: dict[int, Estimate],
        on_shared: dict[int, Estimate],
        shared: SharedInputs,
        deviations: dict[int, float],
    ) -> None:
        for code, system in enumerate(self.scored.systems):
            found, alike = own.get(code, _UNSCORED), on_shared.get(code, _UNSCORED)
            self.rows.add(
                "metric_systems",
                found,
                system=system,
                metric=self.name,
                level=self.level,
                lower_is_better=self.lower_is_better,
                mean=found.estimate,
                sd=deviations.get(code, np.nan),
                shared_mean=alike.estimate,
                shared_low=alike.low,
                shared_high=alike.high,
                shared_inputs=shared.count if code in on_shared else 0,
            )

    def add_differences(self, by_input: Floats) -> None:
        if not varies(by_input[np.isfinite(by_input)]):
            return
        systems, fixed_unit = self.scored.systems, self.scored.fixed_unit
        scope = f"these {fixed_unit}s" if fixed_unit else f"other {self.scored.unit}s"
        for pair in system_differences(scores_as_ratings(by_input, self.scored.design)):
            names = {"metric": self.name, "system": systems[pair.first]}
            names["other"] = systems[pair.second]
            if pair.pairing == "input":
                tests = {"p": pair.p, "p_adjusted": pair.p_adjusted, "scope": scope}
                self.rows.add(
                    "metric_differences", _without_raters(pair.difference), **names, **tests
                )
            else:
                self.rows.add("metric_differences", _UNPAIRED, **names, scope="")


def _add_means(metric: _Metric, scores: Floats) -> None:
    design = metric.scored.design
    shared, by_input = shared_inputs(design, np.isfinite(scores)), input_means(design, scores)
    own = on_shared = metric.estimates(scores)
    if not shared.is_everything:
        on_shared = metric.estimates(np.where(shared.items, by_input, np.nan))
    deviations = dict(enumerate(pd.Series(scores).groupby(design.system).std()))
    metric.add_systems(own, on_shared, shared, deviations)
    metric.add_differences(by_input)


def _add_corpus(metric: _Metric, corpus: Corpus) -> None:
    """A corpus score on some inputs does not follow from that on all, so tests keep to one set."""
    if not corpus.present.any():
        return
    design = metric.scored.design
    shared = shared_inputs(design, corpus.present)
    values = corpus.item_values(design)
    own = on_shared = _within_range(metric.estimates(values))
    if not shared.is_everything:
        values = corpus.input_values(design, shared.items)
        on_shared = _within_range(metric.estimates(values))
    metric.add_systems(own, on_shared, shared, {})
    metric.add_differences(values)


def _without_raters(found: Estimate) -> Estimate:
    """Scores are tested as one rater's ratings would be, but need no warning about that."""
    return replace(found, note=found.note.replace(ONE_RATER, "").strip())


def _within_range(estimates: dict[int, Estimate]) -> dict[int, Estimate]:
    return {
        code: replace(found, low=np.clip(found.low, 0, 1), high=np.clip(found.high, 0, 1))
        for code, found in estimates.items()
    }


def _add_given_corpus(metric: _Metric, scores: Floats, figures: pd.DataFrame) -> None:
    """The figures that `qgeval score` left, for the systems whose scores are still all there."""
    if metric.name not in figures:
        return
    design, present = metric.scored.design, np.isfinite(scores)
    counts = np.bincount(design.system[present], minlength=len(metric.scored.systems))
    given = figures.reindex(metric.scored.systems)
    own = {
        code: Estimate(given[metric.name].iloc[code], n=counts[code], note=_NO_TEXTS)
        for code in np.flatnonzero((given["with_reference"] == counts) & (counts > 0)).tolist()
    }
    if own:
        shared = shared_inputs(design, present)
        metric.add_systems(own, own if shared.is_everything else {}, shared, {})
