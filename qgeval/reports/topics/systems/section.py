"""The section on systems."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports import charts
from qgeval.reports.document import (
    MOST_PRINTED_ROWS,
    Block,
    Figure,
    Gallery,
    Table,
    file_name,
    grid,
    with_notes,
)
from qgeval.reports.layout import figure
from qgeval.reports.results import Results
from qgeval.reports.topics.ratings.tables import ALL_SYSTEMS
from qgeval.reports.topics.search.tables import UNPAIRED
from qgeval.reports.topics.systems.findings import tested_as_listed
from qgeval.reports.wording import UNDEFINED, interval, listed, number, p_value, with_interval


def blocks(results: Results) -> Iterator[Block]:
    means = results.tables["systems"]
    caption = f"With 95% intervals for {_scopes(results, 'scope')}."
    if results.manifest.search:
        caption += f" {UNPAIRED}"
    elif not all(tested_as_listed(results, criterion) for criterion in results.criteria):
        caption += " The systems' means rest on different inputs or raters."
    yield Gallery(
        f"{results.means_title} in order, with the intervals of the table below. Filled dots may "
        "rank first. Judge differences by the paired tests, not by whether intervals overlap.",
        [_intervals(results, criterion) for criterion in results.criteria],
    )
    criteria, lines = grid(
        means, ["system"], "criterion", lambda row: interval(row.mean, row.low, row.high)
    )
    header = ["System", *map(results.heading, criteria)]
    sizes = means.groupby("system")["n"].max()
    columns, counted = [*header, "Questions"], [[*line, f"{sizes[line[0]]:,}"] for line in lines]
    yield Table(
        "system-means", results.means_title, with_notes(caption, means["note"]), columns, counted
    )
    yield from _spread(means, header)
    yield Gallery(
        f"The share of {results.responses_noun} at each point, around the scale's middle.",
        [_likert(results, criterion) for criterion in results.criteria],
    )
    if len(results.tables["pass_rates"]):
        yield _pass_rates(results)
    if len(results.dataset.systems) > 1:
        caption = "The ranks that the corrected tests leave open to each system."
        ranks = grid(means, ["system"], "criterion", _ranks)[1]
        yield Table("system-ranks", "Rank ranges", caption, header, ranks, detail=True)
        yield from _differences(results)
    if len(results.tables["mixed_model"]):
        yield _mixed_model(results)


def _spread(means: pd.DataFrame, header: list[str]) -> Iterator[Table]:
    def with_deviation(row: Any) -> str:
        return number(row.mean) if np.isnan(row.sd) else f"{number(row.mean)} ({number(row.sd)})"

    yield Table(
        "system-deviations",
        "Means and standard deviations",
        "Brackets hold the standard deviation of the questions' mean ratings.",
        header,
        grid(means, ["system"], "criterion", with_deviation)[1],
        detail=True,
    )
    yield Table(
        "system-z-scores",
        "Mean z-scores",
        "Each rater's ratings on a criterion are first scaled to mean 0 and standard deviation 1. "
        "This is fair only if every rater saw a similar mix of systems. Raters who never varied "
        "are left out.",
        header,
        grid(means, ["system"], "criterion", lambda row: number(row.z))[1],
        detail=True,
    )


def _intervals(results: Results, criterion: str) -> Figure:
    rows = results.select("systems", criterion=criterion).dropna(subset="mean")
    rows = rows.sort_values(
        "mean", ascending=criterion in results.dataset.lower_is_better, kind="stable"
    )
    values = rows[["mean", "low", "high"]].to_numpy(np.float64)
    first = list(rows["rank_best"] == 1)
    draw = partial(
        charts.interval_plot, list(rows["system"]), values, first, results.mean_of(criterion)
    )
    return figure(
        results, file_name("systems", results.criteria, criterion), results.heading(criterion), draw
    )


def _likert(results: Results, criterion: str) -> Figure:
    rows = results.select("distribution", criterion=criterion)
    shares = rows[rows["system"] != ALL_SYSTEMS].pivot(
        index="system", columns="value", values="share"
    )
    means = results.select("systems", criterion=criterion).set_index("system")["mean"].dropna()
    is_lower_better = criterion in results.dataset.lower_is_better
    shares = shares.loc[means.sort_values(ascending=is_lower_better, kind="stable").index]
    banded = "" if len(shares.columns) == np.ptp(shares.columns) + 1 else "+"
    draw = partial(charts.likert_bars, shares.rename(columns=lambda value: f"{value:g}{banded}"))
    return figure(
        results, file_name("likert", results.criteria, criterion), results.heading(criterion), draw
    )


def _ranks(row: Any) -> str:
    if np.isnan(row.rank_best):
        return UNDEFINED
    return "–".join(dict.fromkeys((f"{row.rank_best:.0f}", f"{row.rank_worst:.0f}")))


def _scopes(results: Results, column: str) -> str:
    """Criteria differ in scope only if some had many more raters than others."""
    return listed(results.tables["systems"][column].unique(), last="or")


def _differences(results: Results) -> Iterator[Table]:
    rows = results.tables["differences"]
    caption = (
        "The first system's mean less the second's, on what they share, with an uncorrected 95% "
        f"interval, for {_scopes(results, 'scope')}. The p-values have the step-down max-T "
        "correction within each criterion."
    )
    if (rows["scope"] != rows["scope_general"]).any():
        column, title = "p_adjusted_general", "p, in general"
        caption += f" The last is for {_scopes(results, 'scope_general')}."
    else:
        column, title = "p_adjusted_these_raters", "p, these raters"
        caption += " The last says nothing of how other people would rate."
    header = ["Criterion", "System", "Against", "Paired by", "Difference", "p", title]

    def line(pair: Any) -> list[str]:
        names = [results.heading(pair.criterion), pair.system, pair.other, pair.paired_by]
        p_values = [p_value(pair.p_adjusted), p_value(getattr(pair, column))]
        return [*names, with_interval(pair), *p_values]

    for name, title, shown in (
        ("system-differences", "Systems that differ", rows[rows["p_adjusted"] < ALPHA]),
        ("system-pairs", "All pairs of systems", rows),
    ):
        if len(shown):
            yield Table(
                name,
                title,
                with_notes(caption, shown["note"]),
                header,
                [line(pair) for pair in shown.itertuples()],
                word_columns=4,
                detail=True,
                in_print=len(shown) <= MOST_PRINTED_ROWS,
            )


def _pass_rates(results: Results) -> Table:
    rows = results.tables["pass_rates"].sort_values("system", kind="stable")
    criteria, lines = grid(rows, ["system", "kind"], "criterion", with_interval)
    return Table(
        "pass-rates",
        "Pass rates",
        "The share of ratings at or above the pass mark. The conditional rate is over the ratings "
        "that were asked for; in the overall rate, failing an earlier criterion counts as failing.",
        ["System", "Rate", *map(results.heading, criteria)],
        lines,
        word_columns=2,
    )


def _mixed_model(results: Results) -> Table:
    rows = results.tables["mixed_model"]
    rows = rows[rows["term"].isin(["system", "standard deviation"])]
    criteria, lines = grid(rows, ["term", "name"], "criterion", with_interval)
    caption = (
        "Log odds of a higher rating than the reference system's, which shows as 0, from a "
        f"cumulative-link model with random intercepts for {results.dataset.unit} and rater."
    )
    return Table(
        "mixed-model",
        "Mixed model",
        with_notes(
            caption, rows.loc[rows["estimate"].isna() | bool(results.manifest.search), "note"]
        ),
        ["Term", "Name", *map(results.heading, criteria)],
        lines,
        word_columns=2,
    )
