"""Running the analyses of judgements."""

from collections.abc import Callable

import numpy as np

from qgeval.analysis.data import distinct
from qgeval.analysis.preferences.consistency import pair_agreement, split_half_reliability
from qgeval.analysis.preferences.data import Judgements
from qgeval.analysis.preferences.shares import decided_in_order, metric_accuracy, position_bias
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.preferences import system_tables
from qgeval.reports.preferences.repeats import self_agreement
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.preferences.sources import JudgedSources
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.topics.judge_answers.choices import AGREEMENT_COLUMNS
from qgeval.reports.topics.judge_answers.pairs import add_pairs
from qgeval.reports.topics.scores import tables as score_tables
from qgeval.specs.report import ReportSettings

_COLUMNS = {
    **system_tables.COLUMNS,
    "judgements": "criterion judgements raters pairs ties automatic_ties automatic_share "
    "asked_pairs",
    "position_bias": f"criterion {ESTIMATE} unweighted",
    "agreement": f"criterion statistic {ESTIMATE}",
    "metric_accuracy": f"criterion metric {ESTIMATE}",
    **AGREEMENT_COLUMNS,
    **score_tables.COLUMNS,
    "left_out": "what reason count",
}


def count_steps(judged: JudgedSources, scored: Dataset | None) -> int:
    """How often `run_analyses` calls `advance`."""
    return 2 * len(judged.by_criterion) + (len(scored.scores) if scored else 0)


def run_analyses(
    judged: JudgedSources,
    scored: Dataset | None,
    settings: ReportSettings,
    advance: Callable[[], None],
) -> PreferenceResults:
    rows, dataset, sources = Rows(), judged.dataset, judged.sources
    draws = Draws(dataset, settings)
    for criterion, judgements in judged.by_criterion.items():
        system_tables.add_systems(rows, dataset, criterion, judgements)
        advance()
        _add_counts(rows, criterion, judgements)
        _add_position_bias(rows, criterion, judgements)
        _add_agreement(rows, criterion, judgements, draws)
        if repeated := self_agreement(judged.placings, criterion):
            rows.add("agreement", repeated, criterion=criterion, statistic="self_agreement")
        add_pairs(rows, sources.judge_answers, dataset, criterion, judgements)
        for metric, scores in dataset.scores.items():
            accuracy = metric_accuracy(judgements, scores)
            rows.add("metric_accuracy", accuracy, criterion=criterion, metric=metric)
        advance()
    if scored:
        for metric in sources.manifest.metrics:
            score_tables.add_scores(rows, sources, scored, metric)
            advance()
    _add_left_out(rows, judged)
    source = sources.manifest.source
    frames = rows.frames(_COLUMNS)
    tables = {name: frame.assign(ratings_source=source) for name, frame in frames.items()}
    return PreferenceResults(sources, dataset, scored, settings, tables, judged)


def _add_counts(rows: Rows, criterion: str, judgements: Judgements) -> None:
    pairs, asked = judgements.pairs, judgements.asked
    place = judgements.place
    # The outputs between the best and the worst are unordered, but no rater called them equal.
    is_called_tie = place[asked.first] == place[asked.second]
    rows.add(
        "judgements",
        criterion=criterion,
        judgements=distinct(judgements.judgement[asked.first]),
        raters=judgements.raters,
        pairs=len(pairs.outcome),
        ties=int(is_called_tie.sum()),
        automatic_ties=int(pairs.is_automatic.sum()),
        automatic_share=pairs.is_automatic.mean(),
        asked_pairs=len(asked.outcome),
    )


def _add_position_bias(rows: Rows, criterion: str, judgements: Judgements) -> None:
    decided = decided_in_order(judgements).outcome
    if len(decided):
        bias = position_bias(judgements)
        rows.add("position_bias", bias, criterion=criterion, unweighted=decided.mean())


def _add_agreement(rows: Rows, criterion: str, judgements: Judgements, draws: Draws) -> None:
    found = pair_agreement(judgements, draws.resamples.clusters, draws.for_agreement())
    found["split_half"] = split_half_reliability(judgements, draws.for_agreement())
    for statistic, estimate in found.items():
        rows.add("agreement", estimate, criterion=criterion, statistic=statistic)


def _add_left_out(rows: Rows, judged: JudgedSources) -> None:
    placings = judged.placings
    reasons = placings[~placings["counts"]].drop_duplicates("original")["reason"]
    reasons = reasons.replace("", "marked as not counting")
    for reason, count in reasons.value_counts().sort_index().items():
        rows.add("left_out", what="judgements", reason=reason, count=count)
    for metric, scores in judged.dataset.scores.items():
        if missing := int(np.isnan(scores).sum()):
            rows.add("left_out", what="items", reason=f"no score for {metric}", count=missing)
