"""The two tables that open a report on judgements."""

from collections.abc import Iterator

import numpy as np

from qgeval.analysis.preferences.data import TIE
from qgeval.reports.document import Cell, Result, Table
from qgeval.reports.preferences.findings import best_metric
from qgeval.reports.preferences.lead import Lead
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.tidy import worded
from qgeval.reports.topics.summary.main_table import BEHIND
from qgeval.reports.topics.summary.section import Opening
from qgeval.reports.wording import UNDEFINED, listed, number, percent

# A main table is for a paper. Beyond so many systems, the other formats hold the rest.
MOST_ROWS = 200


def opening_tables(results: PreferenceResults) -> Opening:
    leads = {criterion: Lead.of(results, criterion) for criterion in results.criteria}
    glance, main = _at_a_glance(results, leads), _main_table(results, leads)
    return Opening(worded(results, glance), worded(results, main))


def _at_a_glance(results: PreferenceResults, leads: dict[str, Lead]) -> Table:
    header = ["Criterion", "Who leads", "Is the lead established?"]
    if results.dataset.scores:
        header += ["Best metric", "Better than guessing?"]
    header.append("Raters' agreement")
    rows = []
    for criterion, lead in leads.items():
        row = [results.heading(criterion), results.isolate(_leader(lead)), _verdict(lead)]
        if results.dataset.scores:
            row += _best_metric(results, criterion)
        rows.append([*row, _agreement(results, criterion)])
    caption = ""
    if limits := _limits(results, leads):
        caption = f"The leads are shown for {limits}, and may not all extend to others."
    return Table("at-a-glance", "At a glance", caption, header, rows, len(header), prose=True)


def _leader(lead: Lead) -> str:
    if not lead.leaders:
        return "No leader"
    rate = lead.systems.loc[lead.leaders[0], "win_rate"]
    return f"{listed(lead.leaders, 2)} (wins {percent(rate)})"


def _verdict(lead: Lead) -> str:
    behind, others = len(lead.behind()), len(lead.systems) - 1
    if len(lead.groups) > 1:
        return "No (the comparisons are disconnected)"
    if not lead.is_tested:
        return "Not tested"
    if not behind:
        return "No"
    return "Yes" if behind == others else f"Partly (over {behind} of {others} others)"


def _best_metric(results: PreferenceResults, criterion: str) -> list[str]:
    best = best_metric(results, criterion)
    if best is None:
        return ["None", "Too few data"]
    named = results.isolate(f"{best.metric} ({percent(best.estimate)} right)")
    if np.isnan(best.low):
        return [named, "Not tested"]
    return [named, "Yes" if best.low > TIE else "Not shown"]


def _agreement(results: PreferenceResults, criterion: str) -> str:
    raw = results.statistic(criterion, "raw_agreement")["estimate"]
    alpha = results.statistic(criterion, "alpha_nominal")["estimate"]
    return "Not measured" if np.isnan(raw) else f"{percent(raw)} (α = {number(alpha)})"


def _limits(results: PreferenceResults, leads: dict[str, Lead]) -> str:
    """What the leads hold for, if some are not shown to extend further."""
    limits = [
        results.scope(criterion).limits
        for criterion, lead in leads.items()
        if lead.behind() != lead.behind("p_adjusted_general")
    ]
    return max(limits, key=len, default="")


def _main_table(results: PreferenceResults, leads: dict[str, Lead]) -> Table:
    header, groups = ["System"], [""]
    columns: list[dict[str, Cell]] = []
    for criterion, lead in leads.items():
        for title, cells in _columns(results, criterion, lead):
            header.append(title)
            groups.append(results.heading(criterion))
            columns.append(cells)
    figure = "strength" if all(lead.has_strengths for lead in leads.values()) else "win_rate"
    means = results.tables["strengths"].groupby("system")[figure].mean()
    systems = means.sort_values(ascending=False, kind="stable").index
    rows = [
        [system, *(cells.get(system, UNDEFINED) for cells in columns)]
        for system in systems[:MOST_ROWS]
    ]
    caption = " ".join(_legend(results, leads, len(systems)))
    return Table("main-table", "Main results", caption, header, rows, groups=groups)


def _columns(
    results: PreferenceResults, criterion: str, lead: Lead
) -> Iterator[tuple[str, dict[str, Cell]]]:
    leaders, behind = lead.leaders, lead.behind()
    if lead.has_strengths:
        strengths: dict[str, Cell] = {
            str(system): Result(strength, 2, system in leaders, BEHIND * (system in behind))
            for system, strength in lead.systems["strength"].items()
        }
        yield "Strength", strengths
    rates = (100 * lead.systems["win_rate"]).items()
    yield "Wins (%)", {str(system): Result(rate, 1, False, "") for system, rate in rates}
    scores = results.select("best_worst", criterion=criterion).set_index("system")["score"]
    if len(scores):
        yield "Best-worst", {str(name): Result(one, 2, False, "") for name, one in scores.items()}


def _legend(results: PreferenceResults, leads: dict[str, Lead], systems: int) -> Iterator[str]:
    if any(lead.has_strengths for lead in leads.values()):
        yield "Strengths are Bradley-Terry log odds with mean 0, and the highest is bold."
    yield "A tie counts as half a win."
    if any(lead.behind() for lead in leads.values()):
        yield f"{BEHIND}Significantly weaker than the best (at 5%, corrected for all pairs)."
    if limits := _limits(results, leads):
        yield f"The tests hold for {limits}."
    if any(len(lead.groups) > 1 for lead in leads.values()):
        yield "The comparisons are disconnected, so only systems of one group can be compared."
    if systems > MOST_ROWS:
        yield f"These are the first {MOST_ROWS} of {systems:,} systems; strengths.csv has them all."
