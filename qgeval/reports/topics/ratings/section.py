"""The section on how far the raters agree."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, grid, with_notes
from qgeval.reports.results import Results
from qgeval.reports.topics.ratings.tables import ALL_SYSTEMS
from qgeval.reports.wording import interval, listed, number, percent, with_interval

STATISTICS = {
    "alpha_ordinal": "Alpha, ordinal",
    "alpha_interval": "Alpha, interval",
    "alpha_nominal": "Alpha, nominal",
    "fleiss_kappa": "Fleiss' kappa",
    "cohen_kappa": "Cohen's kappa",
    "cohen_kappa_quadratic": "Cohen's kappa, quadratic",
    "gwet_ac1": "Gwet's AC1",
    "gwet_ac2": "Gwet's AC2",
    "icc_single": "ICC, one rating",
    "icc_mean": "ICC, mean rating",
    "raw_agreement": "Raw agreement",
}


def blocks(results: Results) -> Iterator[Block]:
    yield _agreement(results)
    rows = results.select("distribution", system=ALL_SYSTEMS)
    points = rows[["criterion", "value", "label", "count", "share"]].to_numpy()
    yield Table(
        "distribution",
        f"Distribution of {results.responses_noun}",
        "A rating that several systems share counts once.",
        ["Criterion", "Rating", "Count", "Share"],
        [
            [results.heading(criterion), f"{value:g} {label}".strip(), f"{count:,}", percent(share)]
            for criterion, value, label, count, share in points
        ],
        word_columns=2,
        detail=True,
    )
    yield _raters(results)
    if len(rows := results.tables["self_agreement"]):
        criteria, lines = grid(rows, ["rater"], "criterion", _repeats)
        yield Table(
            "self-agreement",
            "Raters' agreement with themselves",
            "The share of repeated questions that got the same rating again.",
            ["Rater", *map(results.heading, criteria)],
            lines,
            detail=True,
        )


def _repeats(row: Any) -> str:
    if np.isnan(row.estimate):
        return f"mean change {number(row.mean_change)} in {row.n}"
    return f"{percent(row.estimate)} of {row.n}"


def _agreement(results: Results) -> Table:
    rows = results.tables["agreement"]
    criteria, lines = grid(rows, ["statistic"], "criterion", with_interval)
    cells = {statistic: rest for statistic, *rest in lines}
    overall = results.select("distribution", system=ALL_SYSTEMS).groupby("criterion")["share"].max()
    dataset = results.dataset
    fixed = f"raters and {dataset.fixed_unit}s" if dataset.fixed_unit else "raters"
    caption = (
        f"With 95% intervals from resampling {dataset.unit}s; {fixed} are treated as fixed. "
        "When most ratings take one value, chance agreement is high, so alpha and kappa can be low "
        "although raw agreement and AC2 are high."
    )
    if marked := results.of_kinds("spans"):
        caption += (
            f" For {listed(map(results.spoken, marked))}, these figures are about each "
            "response's score, and not about which characters were marked."
        )
    return Table(
        "agreement",
        "Agreement between raters",
        with_notes(caption, rows["note"]),
        ["Statistic", *map(results.heading, criteria)],
        [
            *([title, *cells[name]] for name, title in STATISTICS.items() if name in cells),
            [
                "Share at the commonest point or band",
                *(percent(overall[name]) for name in criteria),
            ],
        ],
    )


def _raters(results: Results) -> Table:
    rows = results.tables["rater_profiles"]
    raters: list[Any] = list(rows.itertuples())
    caption = (
        "Severity is how far below the others' mean a rater's ratings lie. Agreement is the share "
        "of the others' ratings that equal theirs, and the correlation is with the others' mean."
    )
    return Table(
        "raters",
        "Each rater against the rest",
        with_notes(caption, rows["note"]),
        ["Criterion", "Rater", "Ratings", "Mean", "Severity", "Agreement", "Correlation"],
        [
            [
                *(results.heading(row.criterion), row.rater, f"{row.ratings:,}", number(row.mean)),
                interval(row.severity, row.severity_low, row.severity_high),
                interval(row.agreement, row.agreement_low, row.agreement_high),
                number(row.correlation),
            ]
            for row in raters
        ],
        word_columns=2,
        detail=True,
        in_print=len(raters) <= MOST_PRINTED_ROWS,
    )
