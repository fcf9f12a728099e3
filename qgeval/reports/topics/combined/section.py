"""The section on figures that combine ratings with scores, and its part of the methods."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, Text, with_notes
from qgeval.reports.results import Results
from qgeval.reports.wording import interval, listed, number, p_value, plural, with_interval

TITLE = "Ratings combined with scores"
_MIXED = "Combined figures rest on both ratings and automatic scores (prediction-powered)"


def blocks(results: Results) -> Iterator[Block]:
    gains = _gains(results)
    if gains.empty:
        return
    yield Text(
        "Only a sample was rated, but a metric scored everything. Its scores show whether the "
        "sample happened to be better or worse than the rest, and the combined figures correct "
        "the ratings for that. They still estimate what raters would say. A biased or poor metric "
        "does not mislead them, but a sample that is not random does. No other section uses them."
    )
    yield Table(
        "combined-gains",
        "What the scores add to the ratings",
        f"{_MIXED}. Worth is the number of {gains['unit'].iloc[0]}s that would have to be rated "
        "for the same precision without the scores.",
        ["Criterion", "Metric", "Intervals of", "Narrower by", "Rated", "Worth"],
        [
            [
                *(results.heading(row.criterion), row.metric, row.figures),
                *(f"{number(100 * row.narrower, 0)}%", f"{row.rated:,}", f"{row.worth:,.0f}"),
            ]
            for row in list[Any](gains.itertuples())
        ],
        word_columns=3,
    )
    means = results.tables["combined_systems"]
    yield Table(
        "combined-systems",
        "Systems' means, combined with scores",
        with_notes(f"{_MIXED}. Intervals are 95%, {_scope(means)}.", means["note"]),
        ["Criterion", "System", "Combined", "Ratings alone"],
        [
            [results.heading(row.criterion), row.system, with_interval(row), _alone(row)]
            for row in list[Any](means.itertuples())
        ],
        word_columns=2,
    )
    pairs = results.tables["combined_differences"]
    if len(pairs):
        yield _differences(results, pairs)


def _differences(results: Results, pairs: pd.DataFrame) -> Table:
    caption = (
        f"{_MIXED}. Each is the first system less the second, with a 95% interval, "
        f"{_scope(pairs)}. The p-value is the combined figure's, corrected for all pairs. "
        "Differences are estimated on their own, so they need not equal those between the "
        "combined means."
    )
    return Table(
        "combined-differences",
        "Differences between systems, combined with scores",
        with_notes(caption, pairs["note"]),
        ["Criterion", "System", "Against", "Combined", "p", "Ratings alone"],
        [
            [
                *(results.heading(row.criterion), row.system, row.other),
                *(with_interval(row), p_value(row.p_adjusted), _alone(row)),
            ]
            for row in list[Any](pairs.itertuples())
        ],
        word_columns=3,
        detail=True,
        in_print=len(pairs) <= MOST_PRINTED_ROWS,
    )


def methods(results: Results) -> list[str]:
    gains = _gains(results)
    if gains.empty:
        return []
    first = gains.iloc[0]
    return [
        "Separately, we combined the ratings of a random sample of "
        f"{plural(first['rated'], first['unit'])} with the scores of "
        f"{listed(gains['metric'].unique())} for {first['scored']:,}, by prediction-powered "
        "inference with a tuned weight (Angelopoulos, Duchi and Zrnic, 2023), clustered by "
        f"{results.dataset.unit}."
    ]


def _gains(results: Results) -> pd.DataFrame:
    return results.select("combined_gains", note="")


def _alone(row: Any) -> str:
    return interval(row.ratings_alone, row.ratings_alone_low, row.ratings_alone_high)


def _scope(rows: pd.DataFrame) -> str:
    return f"for {listed(rows['scope'].unique(), last='or, by criterion, for')}"
