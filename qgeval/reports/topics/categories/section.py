"""The section on criteria whose values are categories."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, file_name, grid, with_notes
from qgeval.reports.results import Results
from qgeval.reports.topics.categories.tables import KINDS
from qgeval.reports.topics.ratings.section import STATISTICS
from qgeval.reports.topics.systems.scope import Scope
from qgeval.reports.wording import p_value, percent, with_interval

_STATISTICS = STATISTICS | {"alpha_masi": "Alpha, MASI"}


def blocks(results: Results) -> Iterator[Block]:
    criteria = results.of_kinds(*KINDS)
    for criterion in criteria:
        yield shares_table(results, criterion, file_name("categories", criteria, criterion))
    if len(results.tables["category_differences"]):
        yield _differences(results)
    yield _agreement(results)
    if results.tables["category_alphas"]["estimate"].notna().any():
        yield _alphas(results)
    if len(results.tables["category_correlations"]):
        yield _correlations(results)


def shares_table(results: Results, criterion: str, name: str) -> Table:
    rows = results.select("category_shares", criterion=criterion)
    categories, lines = grid(rows, ["system"], "category", _share)
    caption = "Shares of the responses, with 95% intervals. Each question weighs the same."
    if criterion in results.of_kinds("multiple"):
        caption += " A response may hold several categories."
    if limits := Scope.of(results.dataset, criterion).limits:
        caption += f" The intervals hold for {limits}."
    return Table(
        name,
        f"{results.heading(criterion)}: shares of the categories",
        with_notes(caption, rows.loc[rows["low"].isna(), "note"]),
        ["System", *categories],
        lines,
        groups=["", *[results.heading(criterion)] * len(categories)],
    )


def _share(row: Any) -> str:
    if isnan(row.low):
        return percent(row.estimate)
    return f"{percent(row.estimate)} [{100 * row.low:.0f}, {100 * row.high:.0f}]"


def _differences(results: Results) -> Table:
    rows = results.tables["category_differences"]
    pairs: list[Any] = list(rows.itertuples())
    caption = (
        "The first system's share less the second's, with an uncorrected 95% interval. The "
        "p-values are corrected for all pairs and categories of a criterion."
    )
    return Table(
        "category-differences",
        "Differences in shares",
        with_notes(caption, rows["note"]),
        ["Criterion", "Category", "System", "Against", "Difference", "p"],
        [
            [
                *(results.heading(pair.criterion), pair.category, pair.system, pair.other),
                with_interval(pair),
                p_value(pair.p_adjusted),
            ]
            for pair in pairs
        ],
        word_columns=4,
        detail=True,
        in_print=len(pairs) <= MOST_PRINTED_ROWS,
    )


def _agreement(results: Results) -> Table:
    rows = results.tables["category_agreement"]
    criteria, lines = grid(rows, ["statistic"], "criterion", with_interval)
    return Table(
        "category-agreement",
        "Agreement on the categories",
        with_notes(f"With 95% intervals from resampling {results.dataset.unit}s.", rows["note"]),
        ["Statistic", *map(results.heading, criteria)],
        [[_STATISTICS[statistic], *cells] for statistic, *cells in lines],
    )


def _alphas(results: Results) -> Table:
    rows: list[Any] = list(results.tables["category_alphas"].itertuples())
    return Table(
        "category-alphas",
        "Agreement on each category",
        "Krippendorff's alpha on whether the category applies, with a 95% interval.",
        ["Criterion", "Category", "Alpha"],
        [[results.heading(row.criterion), row.category, with_interval(row)] for row in rows],
        word_columns=2,
        detail=True,
    )


def _correlations(results: Results) -> Table:
    rows = results.tables["category_correlations"]
    metrics, lines = grid(rows, ["criterion", "category"], "metric", with_interval)
    caption = (
        "Pearson's r between a question's score and the share of its raters who chose the "
        "category, with an uncorrected 95% interval. It is negative where the metric finds such "
        "questions worse."
    )
    return Table(
        "category-correlations",
        "Metrics against the categories",
        with_notes(caption, rows["note"]),
        ["Criterion", "Category", *metrics],
        [[results.heading(criterion), *cells] for criterion, *cells in lines],
        word_columns=2,
    )
