"""Running every topic's analyses."""

from collections.abc import Callable

from qgeval.analysis.data import LEVELS
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.kind_topics import KIND_TOPICS, topic_of, with_measures
from qgeval.reports.results import Results, rated_scale
from qgeval.reports.rows import Rows
from qgeval.reports.sources import Sources
from qgeval.reports.topics import dropout
from qgeval.reports.topics.judges import tables as judge_tables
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
    **score_tables.COLUMNS,
    **dropout.COLUMNS,
    **metric_tables.COLUMNS,
    **rating_tables.COLUMNS,
    **judge_tables.COLUMNS,
    **reward_tables.COLUMNS,
    **search_tables.COLUMNS,
    **subset_tables.COLUMNS,
    **record_tables.COLUMNS,
}
TABLES = tuple(_COLUMNS)


def count_steps(dataset: Dataset, scored: Dataset | None, settings: ReportSettings) -> int:
    """How often `run_analyses` calls `advance`."""
    per_criterion = 1 + len(dataset.scores) + len(LEVELS)
    on_ratings = len(dataset.ratings) * per_criterion + len(settings.slice_by)
    return on_ratings + len(dataset.coded) + (len(scored.scores) if scored else 0) + 1


def run_analyses(
    sources: Sources,
    dataset: Dataset,
    scored: Dataset | None,
    settings: ReportSettings,
    advance: Callable[[], None],
) -> Results:
    rows = Rows()
    if dataset.ratings:
        _analyse_ratings(rows, sources, dataset, settings, advance)
    draws = Draws(dataset, settings)
    for criterion in dataset.coded:
        topic_of(dataset, criterion).add_tables(rows, dataset, criterion, draws)
        advance()
    if dataset.responses:
        rating_tables.add_self_agreement(rows, sources)
        record_tables.add_gaps(rows, sources, dataset)
    if scored:
        score_tables.add_scores(rows, sources, scored, advance)
    dropout.add_dropout(rows, sources)
    advance()
    tables = rows.frames(_COLUMNS)
    if dataset.responses:
        source = sources.manifest.source
        tables = {name: frame.assign(ratings_source=source) for name, frame in tables.items()}
    if sources.manifest.search:
        search_tables.mark_unadjusted(tables)
    return Results(sources, dataset, scored, settings, tables)


def _analyse_ratings(
    rows: Rows,
    sources: Sources,
    dataset: Dataset,
    settings: ReportSettings,
    advance: Callable[[], None],
) -> None:
    manifest, draws = sources.manifest, Draws(dataset, settings)
    slices = [
        (name, subset_tables.slice_labels(dataset, name, manifest.language))
        for name in settings.slice_by
    ]
    judged = judge_tables.judged_pairs(dataset, settings.judges)
    lengths = subset_tables.question_lengths(dataset, manifest.language)
    metrics = metric_tables.MetricTables(rows, sources, dataset, settings, draws, lengths)
    for criterion in dataset.ratings:
        scale = rated_scale(manifest, dataset, criterion)
        rating_tables.add_agreement(rows, dataset, criterion, scale.level, draws)
        rating_tables.add_raters(rows, dataset, criterion, scale.level)
        rating_tables.add_distribution(rows, dataset, criterion, scale)
        system_tables.add_systems(rows, dataset, criterion)
        if settings.mixed_model:
            system_tables.add_mixed_model(rows, dataset, criterion)
        advance()
        metrics.add_criterion(criterion, advance)
    for name, labels in slices:
        subset_tables.add_slices(rows, dataset, name, labels, settings)
        advance()
    for criterion, metric in judged:
        judge_tables.add_judge(rows, dataset.with_higher_better(), criterion, metric, settings)
    search_tables.add_search(rows, manifest.search)
    metrics.add_matrices()
    system_tables.add_pass_rates(rows, sources)
    subset_tables.add_exclusions(rows, sources, dataset, settings, with_measures)
    reward_tables.add_rewards(rows, dataset, manifest.variants)
