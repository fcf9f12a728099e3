"""Running every topic's analyses."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVarTuple

from qgeval.analysis.data import LEVELS
from qgeval.parallel import Advance, run_in_parallel
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.kind_topics import KIND_TOPICS, topic_of, with_measures
from qgeval.reports.results import Results, rated_scale
from qgeval.reports.rows import Rows
from qgeval.reports.sources import Sources
from qgeval.reports.topics import dropout
from qgeval.reports.topics.combined import tables as combined_tables
from qgeval.reports.topics.combined.pool import find_pool
from qgeval.reports.topics.judge_answers import choices as judge_choices
from qgeval.reports.topics.judges import tables as judge_tables
from qgeval.reports.topics.metrics import matrices
from qgeval.reports.topics.metrics import tables as metric_tables
from qgeval.reports.topics.ratings import tables as rating_tables
from qgeval.reports.topics.record import tables as record_tables
from qgeval.reports.topics.rewards import tables as reward_tables
from qgeval.reports.topics.scores import tables as score_tables
from qgeval.reports.topics.search import tables as search_tables
from qgeval.reports.topics.subsets import tables as subset_tables
from qgeval.reports.topics.systems import tables as system_tables
from qgeval.specs.report import ReportSettings

_COLUMNS = {
    **system_tables.COLUMNS,
    **{table: names for topic in KIND_TOPICS for table, names in topic.columns.items()},
    **combined_tables.COLUMNS,
    **score_tables.COLUMNS,
    **dropout.COLUMNS,
    **metric_tables.COLUMNS,
    **rating_tables.COLUMNS,
    **judge_tables.COLUMNS,
    **judge_choices.COLUMNS,
    **reward_tables.COLUMNS,
    **search_tables.COLUMNS,
    **subset_tables.COLUMNS,
    **record_tables.COLUMNS,
}
TABLES = tuple(_COLUMNS)

_Arguments = TypeVarTuple("_Arguments")
# Adds rows that depend on no other piece's, and calls its second argument after each step.
_Piece = Callable[[Rows, Advance], None]


def count_steps(dataset: Dataset, scored: Dataset | None, settings: ReportSettings) -> int:
    """How often `run_analyses` calls `advance`."""
    per_criterion = 1 + len(dataset.scores) + len(LEVELS)
    steps = len(dataset.coded) + (len(scored.scores) if scored else 0) + 1
    if dataset.ratings:
        steps += len(dataset.ratings) * per_criterion + len(settings.slice_by)
        steps += len(matrices.batches(dataset))
    return steps


def run_analyses(
    sources: Sources,
    dataset: Dataset,
    scored: Dataset | None,
    settings: ReportSettings,
    advance: Advance,
) -> Results:
    draws = Draws(dataset, settings)
    pool = find_pool(sources, dataset, settings)
    pieces = list(_on_ratings(sources, dataset, settings, draws)) if dataset.ratings else []
    if pool:
        for criterion in pool.metrics:
            pieces.append(_uncounted(combined_tables.add_combined, dataset, pool, criterion))
    for criterion in dataset.coded:
        pieces.append(_step(topic_of(dataset, criterion).add_tables, dataset, criterion, draws))
    if scored:
        for metric in sources.manifest.metrics:
            pieces.append(_step(score_tables.add_scores, sources, scored, metric))
    if sources.judge_answers is not None:
        pieces.append(_uncounted(judge_choices.add_choices, sources.judge_answers, dataset, draws))
    pieces.append(_step(_add_record, sources, dataset, settings))
    rows = Rows()
    for part in run_in_parallel([partial(_rows_of, piece) for piece in pieces], advance):
        rows.extend(part)
    tables = rows.frames(_COLUMNS)
    if dataset.responses:
        source = sources.manifest.source
        tables = {name: frame.assign(ratings_source=source) for name, frame in tables.items()}
    if sources.manifest.search:
        search_tables.mark_unadjusted(tables)
    return Results(sources, dataset, scored, settings, tables)


def _rows_of(piece: _Piece, advance: Advance) -> Rows:
    rows = Rows()
    piece(rows, advance)
    return rows


def _step(add_rows: Callable[[Rows, *_Arguments], None], *arguments: *_Arguments) -> _Piece:
    """A piece that counts as one step."""

    def piece(rows: Rows, advance: Advance) -> None:
        add_rows(rows, *arguments)
        advance()

    return piece


def _uncounted(add_rows: Callable[[Rows, *_Arguments], None], *arguments: *_Arguments) -> _Piece:
    """A piece that `count_steps` does not count."""
    return lambda rows, _advance: add_rows(rows, *arguments)


def _on_ratings(
    sources: Sources, dataset: Dataset, settings: ReportSettings, draws: Draws
) -> Iterator[_Piece]:
    manifest = sources.manifest
    # These two come first, since they refuse names that the data lack.
    slices = [
        (name, subset_tables.slice_labels(dataset, name, manifest.language))
        for name in settings.slice_by
    ]
    judged = judge_tables.judged_pairs(dataset, settings.judges)
    lengths = subset_tables.question_lengths(dataset, manifest.language)

    def on_criterion(criterion: str, rows: Rows, advance: Advance) -> None:
        scale = rated_scale(manifest, dataset, criterion)
        rating_tables.add_agreement(rows, dataset, criterion, scale.level, draws)
        rating_tables.add_raters(rows, dataset, criterion, scale.level)
        rating_tables.add_distribution(rows, dataset, criterion, scale)
        system_tables.add_systems(rows, dataset, criterion)
        if settings.mixed_model:
            system_tables.add_mixed_model(rows, dataset, criterion)
        advance()
        metrics = metric_tables.MetricTables(rows, sources, dataset, settings, draws, lengths)
        metrics.add_criterion(criterion, advance)

    def across_criteria(rows: Rows) -> None:
        for criterion, metric in judged:
            signature = sources.manifest.metrics[metric].signature
            oriented = dataset.with_higher_better()
            judge_tables.add_judge(rows, oriented, criterion, metric, signature, settings)
        search_tables.add_search(rows, manifest.search)
        system_tables.add_pass_rates(rows, sources)
        subset_tables.add_exclusions(rows, sources, dataset, settings, with_measures)
        reward_tables.add_rewards(rows, dataset, manifest.variants)

    for criterion in dataset.ratings:
        yield partial(on_criterion, criterion)
    for name, labels in slices:
        yield _step(subset_tables.add_slices, dataset, name, labels, settings)
    for batch in matrices.batches(dataset):
        yield _step(matrices.add_batch, sources, dataset, batch)
    yield _uncounted(across_criteria)


def _add_record(rows: Rows, sources: Sources, dataset: Dataset, settings: ReportSettings) -> None:
    if dataset.responses:
        rating_tables.add_self_agreement(rows, sources)
        record_tables.add_gaps(rows, sources, dataset, is_sample=settings.random_sample)
    dropout.add_dropout(rows, sources)
