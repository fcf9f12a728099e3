"""The sections on metrics."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd

from qgeval.analysis.coefficients import Paired
from qgeval.analysis.data import LEVELS
from qgeval.reports import charts
from qgeval.reports.document import (
    MOST_PRINTED_ROWS,
    Block,
    Figure,
    Gallery,
    Table,
    Text,
    grid,
    with_notes,
)
from qgeval.reports.layout import figure, file_name
from qgeval.reports.results import Results, derived_once
from qgeval.reports.topics.metrics.findings import GUIDE, STAND_IN, best_metric
from qgeval.reports.topics.metrics.references import (
    AS_GIVEN,
    WITHOUT_REFERENCES,
    judged_correlations,
    judged_dataset,
    judged_table,
    references_caption,
)
from qgeval.reports.wording import listed, number, p_value, with_interval
from qgeval.specs.manifest import RatingSource
from qgeval.specs.report import COEFFICIENTS

# A figure of more metrics than this cannot be read.
_MOST_DRAWN = 24
_LEVELS = {
    "item": "over all questions",
    "input": "within each input",
    "system": "over system means",
}


def against_ratings(results: Results) -> Iterator[Block]:
    if results.tables["correlations"].empty:
        return
    metrics = results.manifest.metrics
    fixed = "Raters are" if results.settings.resample_systems else "Raters and systems are"
    yield Text(
        f"Brackets hold 95% intervals from resampling {results.dataset.unit}s. {fixed} treated as "
        f"fixed. A metric is called a rough guide when its whole interval lies above {GUIDE}, and "
        f"trusted above {STAND_IN}."
    )
    if results.dataset.fixed_unit:
        unit = results.dataset.fixed_unit
        yield Text(f"The {unit}s are few, so the intervals hold for this study's {unit}s.")
    caveats = _caveats(results)
    if caveats:
        yield Text(caveats.strip())
    if judged := [name for name, info in metrics.items() if info.model_labelled]:
        yield Text(f"The scores of {listed(judged)} are model-labelled.")
    for source in get_args(RatingSource):
        if trained := [name for name, info in metrics.items() if info.trained_on == source]:
            yield Text(
                f"Unlike other metrics, {listed(trained)} learned from {source} ratings. Each "
                "score comes from a fit that did not see the question's passage."
            )
    if len(results.dataset.scores) > _MOST_DRAWN:
        yield Text(f"Each figure shows only the best {_MOST_DRAWN} metrics. The tables have all.")
    yield _heat_maps(results)
    leaders = {name: best for name in results.criteria if (best := best_metric(results, name))}
    if leaders:
        yield _leaders(results, leaders)
        yield Gallery(
            "Each metric over all questions, with its 95% interval. Filled dots are not shown to "
            "be worse than the best. With Pearson's r, a dashed line marks the ceiling that rater "
            "disagreement sets.",
            [_intervals(results, criterion) for criterion in leaders],
        )
        yield Gallery(
            "The best metric against the mean rating. Dots are questions, shaken slightly; the "
            "line joins the mean rating in each tenth of the scores.",
            [_scatter(results, criterion, metric) for criterion, metric in leaders.items()],
        )
    yield from _correlation_tables(results, AS_GIVEN)
    yield from _correlation_tables(results, WITHOUT_REFERENCES)
    yield from _further_tables(results)
    if leaders and "question" in results.dataset.items:
        yield _disagreements(results, leaders)


def matrices(results: Results) -> Iterator[Block]:
    coefficient, figures = results.settings.coefficient, []
    for matrix, title in (("criterion", "Criteria"), ("reward", "Rewards"), ("metric", "Metrics")):
        rows = results.select("matrices", matrix=matrix, coefficient=coefficient)
        if matrix != "criterion":
            drawn = _drawn_metrics(results)
            rows = rows[rows["first"].isin(drawn) & rows["second"].isin(drawn)]
        if len(rows):
            values = _spread(rows, "second", "first", "estimate")
            if matrix == "criterion":
                values = values.rename(index=results.spoken, columns=results.spoken)
            draw = partial(charts.heat_map, values, blank_above=True)
            figures.append(figure(results, f"matrix-{matrix}", f"{title} against each other", draw))
    if figures:
        caption = f"{coefficient.title()} correlation over all questions.{_caveats(results)}"
        if len(results.dataset.scores) > _MOST_DRAWN:
            caption += f" Only the best {_MOST_DRAWN} metrics are drawn."
        yield Gallery(caption, figures, wide=True)


@derived_once
def _drawn_metrics(results: Results) -> list[str]:
    """Those that correlate best with some criterion."""
    rows = judged_correlations(results, level="item", coefficient=results.settings.coefficient)
    places = rows.groupby("criterion")["estimate"].rank(ascending=False)
    best_places = places.groupby(rows["metric"]).min().sort_values(kind="stable")
    return list(best_places.index[:_MOST_DRAWN])


def _caveats(results: Results) -> str:
    """To end a caption, since a table or figure may be copied into a paper by itself."""
    return _negated(results) + references_caption(results)


def _negated(results: Results) -> str:
    names = [name for name, info in results.manifest.metrics.items() if info.lower_is_better]
    names += map(results.spoken, sorted(results.dataset.lower_is_better))
    sentence = f" Lower is better for {listed(names, len(names))}, so the sign is turned."
    return results.isolate(sentence) if names else ""


def _spread(rows: pd.DataFrame, down: str, across: str, value: str) -> pd.DataFrame:
    spread = rows.pivot(index=down, columns=across, values=value)
    return spread.reindex(index=rows[down].unique(), columns=rows[across].unique())


def _heat_maps(results: Results) -> Gallery:
    coefficient, figures, notes = results.settings.coefficient, [], []
    for level in LEVELS:
        rows = judged_correlations(results, level=level, coefficient=coefficient)
        rows = rows[rows["metric"].isin(_drawn_metrics(results))]
        values = _spread(rows, "metric", "criterion", "estimate").rename(columns=results.spoken)
        notes += list(rows.loc[rows["estimate"].isna() | (level == "system"), "note"])
        if level == "item" or values.notna().any(axis=None):
            draw = partial(charts.heat_map, values, values == values.max())
            title = f"{coefficient.title()} {_LEVELS[level]}"
            figures.append(figure(results, f"heat-map-{level}", title, draw))
    caption = "Metrics against mean ratings. The highest in each column is bold." + _caveats(
        results
    )
    return Gallery(with_notes(caption, notes), figures, wide=len(results.criteria) > 8)


def _leaders(results: Results, leaders: dict[str, str]) -> Table:
    lines = []
    for criterion, metric in leaders.items():
        cell = {"criterion": criterion, "level": "item"}
        ranked = results.select("best_metrics", coefficient=results.settings.coefficient, **cell)
        tied = ranked.loc[ranked["ties_for_best"], "metric"]
        found = judged_correlations(results, metric=metric, **cell).itertuples()
        (corrected,) = results.select(
            "corrected_correlations", metric=metric, criterion=criterion
        ).itertuples()
        (ceiling,) = results.select("ceilings", **cell).itertuples()
        rivals = listed([name for name in tied if name != metric], 3) or "none"
        figures = map(with_interval, (*found, corrected, ceiling))
        lines.append([results.heading(criterion), metric, rivals, *figures])
    return Table(
        "best-metrics",
        "The best metric for each criterion",
        "Over all questions. The test is corrected for all pairs of metrics, and with skewed "
        "ratings it can miss real differences. The corrected figure is Pearson's as it "
        "would be without the raters' noise, and the ceiling is what a flawless metric could "
        "expect with it." + _caveats(results),
        [
            "Criterion",
            "Best",
            "Not shown to be worse",
            *map(str.title, COEFFICIENTS),
            "Corrected",
            "Ceiling",
        ],
        lines,
        word_columns=3,
    )


def _intervals(results: Results, criterion: str) -> Figure:
    coefficient = results.settings.coefficient
    cell = {"criterion": criterion, "level": "item"}
    ranked = results.select("best_metrics", coefficient=coefficient, **cell)
    ranked = ranked.head(_MOST_DRAWN)
    rows = judged_correlations(results, coefficient=coefficient, **cell).set_index("metric")
    ceiling = results.select("ceilings", **cell)["estimate"].iloc[0]
    draw = partial(
        charts.interval_plot,
        list(ranked["metric"]),
        rows.loc[ranked["metric"], ["estimate", "low", "high"]].to_numpy(np.float64),
        list(ranked["ties_for_best"]),
        coefficient.title(),
        ceiling if coefficient == "pearson" else np.nan,
    )
    return figure(
        results, file_name("metrics", results.criteria, criterion), results.heading(criterion), draw
    )


def _scatter(results: Results, criterion: str, metric: str) -> Figure:
    dataset = judged_dataset(results.sources, results.dataset)
    rated = dataset.ratings[criterion]
    paired = Paired.complete(dataset.scores[metric], rated.item_means, dataset.design)
    x = -paired.x if results.manifest.metrics[metric].lower_is_better else paired.x
    draw = partial(charts.scatter_plot, x, paired.y, metric, rated.high - rated.low)
    return figure(
        results, file_name("scatter", results.criteria, criterion), results.heading(criterion), draw
    )


def _correlation_tables(results: Results, table: str) -> Iterator[Table]:
    if results.tables[table].empty:
        return
    is_judged = table == judged_table(results.sources)
    caveats, suffix = _caveats(results), ""
    if not is_judged:
        caveats = _negated(results) + " The references' scores against themselves inflate these."
        suffix = ", with the references"
    for level in LEVELS:
        for coefficient in COEFFICIENTS:
            rows = results.select(table, level=level, coefficient=coefficient)
            criteria, lines = grid(rows, ["metric"], "criterion", with_interval)
            caption = "With 95% bootstrap intervals; raters are treated as fixed."
            caption += caveats
            if undefined := int(rows["undefined_inputs"].max()):
                caption += (
                    f" Up to {undefined:,} inputs are left out, since a side is constant there."
                )
            yield Table(
                f"{table.replace('_', '-')}-{level}-{coefficient}",
                f"{coefficient.title()} {_LEVELS[level]}{suffix}",
                with_notes(caption, rows["note"]),
                ["Metric", *map(results.heading, criteria)],
                lines,
                detail=True,
                in_print=is_judged and coefficient == results.settings.coefficient,
            )


def _further_tables(results: Results) -> Iterator[Table]:
    for name, title, caption, rows, cell in (
        (
            "corrected-correlations",
            "Pearson corrected for the ratings' unreliability",
            "Over all questions, as endless raters would give it, with 95% intervals. Compare "
            "these across studies that have different numbers of ratings per question."
            + _caveats(results),
            results.tables["corrected_correlations"],
            with_interval,
        ),
        (
            "length-controlled",
            "Correlation left after question length",
            "Partial Pearson correlation over all questions, given their length in words."
            + _caveats(results),
            results.tables["length_controlled"],
            with_interval,
        ),
        (
            "pairwise-accuracy",
            "Pairwise accuracy with calibrated ties",
            "The share of pairs of questions for one input that the metric orders, or ties, as the "
            "raters do; in brackets, what calling every pair a tie scores. The threshold for a tie "
            "is fitted on other passages.",
            results.select("accuracy", statistic="tie_calibrated"),
            lambda row: f"{number(row.estimate)} ({number(row.always_tie)})",
        ),
        (
            "soft-pairwise-accuracy",
            "Soft pairwise accuracy",
            "How closely the metric's confidence about each pair of systems matches the raters'.",
            results.select("accuracy", statistic="soft_pairwise"),
            lambda row: number(row.estimate),
        ),
    ):
        if len(rows):
            criteria, lines = grid(rows, ["metric"], "criterion", cell)
            header = ["Metric", *map(results.heading, criteria)]
            yield Table(name, title, with_notes(caption, rows["note"]), header, lines, detail=True)
    rows = results.select("comparisons", level="item", coefficient=results.settings.coefficient)
    if len(rows):
        yield Table(
            "metric-tests",
            "Metric against metric",
            f"{results.settings.coefficient.title()} over all questions, tested by swapping whole "
            f"{results.dataset.unit}s and by the bootstrap. Williams' test takes the questions to "
            "be independent, so it is shown only for comparison with other work.",
            ["Criterion", "Metric", "Against", "Difference", "p", "Corrected p", "Williams' p"],
            [
                [results.heading(criterion), metric, other, number(difference), *map(p_value, ps)]
                for criterion, metric, other, difference, *ps in rows[
                    ["criterion", "metric", "other", "difference", "p", "p_adjusted", "williams_p"]
                ].to_numpy()
            ],
            word_columns=3,
            detail=True,
            in_print=len(rows) <= MOST_PRINTED_ROWS,
        )


def _disagreements(results: Results, leaders: dict[str, str]) -> Table:
    columns = ["system", "question", "answer", "score", "rating"]
    lines = [
        [
            results.heading(criterion),
            metric,
            system,
            question,
            answer,
            f"{score:.3g}",
            number(rating),
        ]
        for criterion, metric in leaders.items()
        for system, question, answer, score, rating in results.select(
            "disagreements", criterion=criterion, metric=metric
        )
        .groupby("overrated_by")
        .head(2)[columns]
        .to_numpy()
    ]
    return Table(
        "disagreements",
        "Where the best metric and the raters disagree most",
        "The questions that the metric most overrates, then those it most underrates.",
        ["Criterion", "Metric", "System", "Question", "Answer", "Score", "Rating"],
        lines,
        word_columns=5,
        detail=True,
        prose=True,
    )
