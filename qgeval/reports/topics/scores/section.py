"""The section on the systems by automatic metrics."""

from collections.abc import Iterator
from typing import Any

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, grid, with_notes
from qgeval.reports.rankings import Ranking, metric_rankings
from qgeval.reports.results import Results
from qgeval.reports.topics.scores.tables import CORPUS, MEAN
from qgeval.reports.wording import UNDEFINED, interval, number, p_value

_LEVELS = {
    MEAN: ("metric-means", "Mean scores", "Each is over all of the system's scored questions"),
    CORPUS: (
        "corpus-scores",
        "Corpus-level scores",
        "Each pools the counts of all of the system's scored questions, as sacrebleu does, on 0–1",
    ),
}


def blocks(results: Results) -> Iterator[Block]:
    rankings = {ranking.name: ranking for ranking in metric_rankings(results)}
    if rankings:
        yield from _figure_tables(results, rankings)
        yield _spread(results, rankings)
    if len(results.tables["metric_differences"]):
        yield _differences(results, rankings)


def _figure_tables(results: Results, rankings: dict[str, Ranking]) -> Iterator[Table]:
    def cell(row: Any) -> str:
        return interval(row.mean, row.low, row.high, rankings[row.metric].digits)

    for level, (name, title, meaning) in _LEVELS.items():
        rows = results.select("metric_systems", level=level)
        rows = rows[rows["metric"].isin(rankings)]
        if rows.empty:
            continue
        metrics, lines = grid(rows, ["system"], "metric", cell)
        counts = rows[rows["n"] > 0].groupby("system")["n"].agg(_count_range)
        caption = f"{meaning}, with its 95% interval; n is their number."
        if not all(rankings[metric].is_complete for metric in metrics):
            caption += " The systems' inputs differ, so compare them in the main table, not here."
        yield Table(
            name,
            title,
            with_notes(caption, rows["note"]),
            ["System", *(rankings[metric].heading for metric in metrics), "n"],
            [[*line, counts.get(line[0], "0")] for line in lines],
        )


def _count_range(counts: Any) -> str:
    return "–".join(dict.fromkeys(f"{count:,}" for count in (counts.min(), counts.max())))


def _spread(results: Results, rankings: dict[str, Ranking]) -> Table:
    def cell(row: Any) -> str:
        return f"{number(row.sd, rankings[row.metric].digits)} ({row.n:,})" if row.n else UNDEFINED

    rows = results.select("metric_systems", level=MEAN)
    metrics, lines = grid(rows[rows["metric"].isin(rankings)], ["system"], "metric", cell)
    return Table(
        "metric-deviations",
        "Standard deviations of the scores",
        "Over each system's questions. Brackets hold the number that have a score.",
        ["System", *(rankings[metric].heading for metric in metrics)],
        lines,
        detail=True,
    )


def _differences(results: Results, rankings: dict[str, Ranking]) -> Table:
    rows = results.tables["metric_differences"]
    pairs: list[Any] = list(rows.itertuples())
    caption = (
        "The first system's score less the second's, on the n inputs that both have, with an "
        "uncorrected 95% interval. The p-values are corrected within each metric."
    )
    return Table(
        "metric-pairs",
        "Paired tests of the scores",
        with_notes(caption, rows["note"]),
        ["Metric", "System", "Against", "Difference", "p", "n"],
        [
            [
                rankings[pair.metric].heading,
                pair.system,
                pair.other,
                interval(pair.estimate, pair.low, pair.high, rankings[pair.metric].digits),
                p_value(pair.p_adjusted),
                f"{pair.n:,}",
            ]
            for pair in pairs
        ],
        word_columns=3,
        detail=True,
        in_print=len(pairs) <= MOST_PRINTED_ROWS,
    )
