"""The findings on systems: which is rated above which."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.results import Results
from qgeval.reports.wording import listed, number, plural, spoken


def system_findings(results: Results) -> Iterator[str]:
    if len(results.dataset.raters) == 1:
        yield "There is only one rater, so these results may not hold for others."
    if len(results.dataset.systems) == 1:
        yield "There is only one system, so none are compared."
        return
    alike: list[str] = []
    untested: list[str] = []
    for criterion in results.criteria:
        pairs = results.select("differences", criterion=criterion).dropna(subset="p")
        real, personal = (
            pairs[pairs[p] < ALPHA] for p in ("p_adjusted", "p_adjusted_these_raters")
        )
        name = spoken(criterion)
        if len(real):
            count = f"{len(real)} of {len(pairs)} pairs differ{'s' * (len(real) == 1)}: "
            yield f"On {name}, {count * (len(pairs) > 1)}{_leader(results, criterion, real)}."
        elif len(personal):
            yield (
                f"On {name}, {_leader(results, criterion, personal)}, but the raters are too few "
                "or too divided to show that others would agree."
            )
        else:
            (untested if pairs.empty else alike).append(criterion)
    if alike:
        names = listed(map(spoken, alike), last="or")
        yield f"No two systems are shown to differ on {names}.{_widest_gap(results, alike)}"
    if untested:
        yield (
            "There are too few ratings, or too few shared raters, to compare systems on "
            f"{listed(map(spoken, untested), last='or')}."
        )


def _widest_gap(results: Results, criteria: list[str]) -> str:
    dataset, pairs = results.dataset, results.tables["differences"].dropna(subset="p")
    rows: list[Any] = list(pairs[pairs["criterion"].isin(criteria)].itertuples())
    row = max(rows, key=lambda row: abs(row.estimate))
    if (gap := number(abs(row.estimate))) == number(0):
        return ""
    ahead, behind = (row.system, row.other) if row.estimate > 0 else (row.other, row.system)
    return (
        f" That does not make them equal: {ahead} is {gap} above {behind} on "
        f"{spoken(row.criterion)}, but with {plural(dataset.clusters, dataset.unit)} and "
        f"{plural(len(dataset.raters), 'rater')} this could be chance."
    )


def _leader(results: Results, criterion: str, pairs: pd.DataFrame) -> str:
    """The best system that is ahead in any of these pairs, and those behind it."""
    ahead = pairs["system"].where(pairs["estimate"] > 0, pairs["other"])
    behind = pairs["other"].where(pairs["estimate"] > 0, pairs["system"])
    if search := results.manifest.search:
        # The means rest on different passages, and may even lie the other way round.
        gaps = pairs["estimate"].abs()
        leader = (
            search.winner if search.winner in set(ahead) else gaps.groupby(ahead).sum().idxmax()
        )
        leads = gaps[ahead == leader].set_axis(behind[ahead == leader]).sort_values(ascending=False)
        names = (f"{name} (by {number(lead)})" for name, lead in leads.items())
        return f"{leader} is rated above {listed(names, 3)}"
    means = results.select("systems", criterion=criterion).set_index("system")["mean"]
    leader = means[ahead.unique()].idxmax()
    beaten = means[behind[ahead == leader]].sort_values()
    names = (f"{name} ({number(mean)})" for name, mean in beaten.items())
    return f"{leader} ({number(means[leader])}) is rated above {listed(names, 3)}"
