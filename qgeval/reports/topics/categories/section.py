"""The section on criteria whose values are categories."""

from collections.abc import Iterator
from typing import Any

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, grid, with_notes
from qgeval.reports.layout import file_name
from qgeval.reports.results import Results
from qgeval.reports.topics.categories.tables import KINDS
from qgeval.reports.topics.ratings.section import STATISTICS
from qgeval.reports.wording import p_value, percent, with_interval

_STATISTICS = STATISTICS | {"alpha_masi": "Alpha, MASI"}


def blocks(results: Results) -> Iterator[Block]:
    criteria = results.of_kinds(*KINDS)
    for criterion in criteria:
        yield shares_table(results, criterion, file_name("categories", criteria, criterion))
    if len(results.tables["category_differences"]):
        yield _differences(results)
    yield _agreement(results)


def shares_table(results: Results, criterion: str, name: str) -> Table:
    rows = results.select("category_shares", criterion=criterion)
    categories, lines = grid(
        rows, ["system"], "category", lambda row: f"{percent(row.estimate)} ({row.count:,})"
    )
    return Table(
        name,
        f"{results.heading(criterion)}: shares of the categories",
        "Each of a system's questions weighs the same. Brackets count the responses.",
        ["System", *categories],
        lines,
        groups=["", *[results.heading(criterion)] * len(categories)],
    )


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
