"""The table of a search's stages, and its notes on the other tables."""

import pandas as pd

from qgeval.reports.rows import Rows
from qgeval.specs.search import Search

COLUMNS = {
    "search": "stage passages leader system shared_passages behind dropped",
}

_UNADJUSTED = "Not adjusted for dropping systems, whose means rest on different passages."
UNPAIRED = "The systems were not all rated on the same passages, nor by the same raters."


def add_search(rows: Rows, search: Search | None) -> None:
    for analysis in search.looks if search else ():
        for contender in analysis.standings:
            rows.add(
                "search",
                stage=analysis.stage,
                passages=analysis.passages,
                leader=analysis.leader,
                system=contender.system,
                shared_passages=contender.passages,
                behind=contender.behind,
                dropped=contender.dropped,
            )


def mark_unadjusted(tables: dict[str, pd.DataFrame]) -> None:
    """Note it on the figures that compare systems without allowing for the search."""
    for name, rows, note in (
        ("correlations", "level == 'system'", _UNADJUSTED),
        ("correlations_without_references", "level == 'system'", _UNADJUSTED),
        ("comparisons", "level == 'system'", _UNADJUSTED),
        ("ceilings", "level == 'system'", _UNADJUSTED),
        ("accuracy", "statistic == 'soft_pairwise'", _UNADJUSTED),
        ("mixed_model", "term == 'system'", _UNADJUSTED),
        ("systems", "n > 0", UNPAIRED),
        ("pass_rates", "n > 0", UNPAIRED),
        ("slices", "statistic == 'mean'", UNPAIRED),
        ("exclusions", "statistic == 'mean'", UNPAIRED),
    ):
        if len(table := tables[name]):
            noted = (table["note"] + f" {note}").str.strip()
            table["note"] = table["note"].mask(table.index.isin(table.query(rows).index), noted)
