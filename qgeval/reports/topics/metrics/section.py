"""The section that sets the metrics against the ratings."""

from collections.abc import Iterator
from typing import get_args

from qgeval.analysis.data import LEVELS
from qgeval.reports.document import (
    MOST_PRINTED_ROWS,
    Block,
    Gallery,
    Table,
    Text,
    grid,
    with_notes,
)
from qgeval.reports.results import Results
from qgeval.reports.topics.metrics.captions import LEVEL_PHRASES, metric_caveats, negated_note
from qgeval.reports.topics.metrics.figures import (
    MOST_DRAWN,
    heat_maps,
    interval_figure,
    scatter_figure,
)
from qgeval.reports.topics.metrics.findings import GUIDE, STAND_IN, best_metric
from qgeval.reports.topics.metrics.references import (
    AS_GIVEN,
    WITHOUT_REFERENCES,
    judged_correlations,
    judged_table,
)
from qgeval.reports.wording import listed, number, p_value, with_interval
from qgeval.specs.manifest import RatingSource
from qgeval.specs.report import COEFFICIENTS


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
    caveats = metric_caveats(results)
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
    if len(results.dataset.scores) > MOST_DRAWN:
        yield Text(f"Each figure shows only the best {MOST_DRAWN} metrics. The tables have all.")
    yield heat_maps(results)
    leaders = {name: best for name in results.criteria if (best := best_metric(results, name))}
    if leaders:
        yield _leaders(results, leaders)
        yield Gallery(
            "Each metric over all questions, with its 95% interval. Filled dots are not shown to "
            "be worse than the best. With Pearson's r, a dashed line marks the ceiling that rater "
            "disagreement sets.",
            [interval_figure(results, criterion) for criterion in leaders],
        )
        yield Gallery(
            "The best metric against the mean rating. Dots are questions, shaken slightly; the "
            "line joins the mean rating in each tenth of the scores.",
            [scatter_figure(results, criterion, metric) for criterion, metric in leaders.items()],
        )
    yield from _correlation_tables(results, AS_GIVEN)
    yield from _correlation_tables(results, WITHOUT_REFERENCES)
    yield from _further_tables(results)
    if leaders and "question" in results.dataset.items:
        yield _disagreements(results, leaders)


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
        "expect with it." + metric_caveats(results),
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


def _correlation_tables(results: Results, table: str) -> Iterator[Table]:
    if results.tables[table].empty:
        return
    is_judged = table == judged_table(results.sources)
    caveats, suffix = metric_caveats(results), ""
    if not is_judged:
        caveats = (
            negated_note(results) + " The references' scores against themselves inflate these."
        )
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
                f"{coefficient.title()} {LEVEL_PHRASES[level]}{suffix}",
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
            + metric_caveats(results),
            results.tables["corrected_correlations"],
            with_interval,
        ),
        (
            "length-controlled",
            "Correlation left after question length",
            "Partial Pearson correlation over all questions, given their length in words."
            + metric_caveats(results),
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
