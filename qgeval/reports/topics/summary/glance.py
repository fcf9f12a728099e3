"""The table that opens a report: one row for each criterion, or without ratings for each metric."""

from qgeval.reports.document import Table
from qgeval.reports.kind_topics import topic_of
from qgeval.reports.rankings import RATING, Ranking, criterion_ranking, metric_rankings
from qgeval.reports.results import Results
from qgeval.reports.topics.metrics.findings import metric_verdict
from qgeval.reports.topics.ratings.findings import agreement_band, leading_agreement
from qgeval.reports.wording import SYMBOLS, UNDEFINED, listed, number, percent, plural

_LEAD = ["Who leads", "Is the lead established?"]
_TRUST = {
    "trusted": "Yes",
    "rough guide": "As a rough guide",
    "not trusted": "No",
    "too few data": "Too few data",
}
_AGREEMENT = {"well": "Good", "fairly": "Fair", "poorly": "Poor", "unknown": "Uncertain"}


def at_a_glance(results: Results) -> Table:
    rankings = [criterion_ranking(results, criterion) for criterion in results.criteria]
    header = ["Criterion", *_LEAD]
    if not rankings:
        rankings = [ranking for ranking in metric_rankings(results) if ranking.directed]
        header = ["Metric", *_LEAD]
    rows = [[one.heading, _leader(results, one), _verdict(one)] for one in rankings]
    if results.criteria and results.dataset.scores:
        header += ["Best metric", "Trust it?"]
        for row, criterion in zip(rows, results.criteria, strict=True):
            row += _best_metric(results, criterion)
    if results.criteria:
        header.append("Raters' agreement")
        for row, criterion in zip(rows, results.criteria, strict=True):
            row.append(_agreement(results, criterion))
        for title, systems, agreement in _coded_rows(results):
            no_metric = [UNDEFINED] * (len(header) - len(_LEAD) - 2)
            rows.append([title, UNDEFINED, systems, *no_metric, agreement])
    caption = _limits(rankings)
    if any(map(_is_on_shared_inputs, rankings)):
        caption += " The findings and later tables also use the inputs that not all systems share."
    return Table(
        "at-a-glance", "At a glance", caption.strip(), header, rows, len(header), prose=True
    )


def coded_at_a_glance(results: Results) -> Table:
    """For a report that has no ratings."""
    header = ["Criterion", "Do the systems differ?", "Raters' agreement"]
    rows = _coded_rows(results)
    return Table("at-a-glance", "At a glance", "", header, rows, len(header), prose=True)


def _coded_rows(results: Results) -> list[list[str]]:
    """Of the criteria that have neither ratings nor a measure."""
    dataset, rows = results.dataset, []
    for criterion in dataset.coded:
        if criterion not in dataset.measures:
            systems, agreement = topic_of(dataset, criterion).summary(results, criterion)
            rows.append([results.title(criterion), systems, agreement or "Not measured"])
    return rows


def _leader(results: Results, ranking: Ranking) -> str:
    if not ranking.leaders:
        return "No leader"
    value = ranking.values[ranking.leaders[0]]
    is_share = ranking.kind == RATING and ranking.name in results.of_kinds("answer")
    figure = percent(value) if is_share else number(value, ranking.digits)
    if _is_on_shared_inputs(ranking):
        figure += f" on {plural(ranking.shared_inputs, 'shared input')}"
    return results.isolate(f"{listed(ranking.leaders, 2)} ({figure})")


def _is_on_shared_inputs(ranking: Ranking) -> bool:
    """Whether the leader's figure may differ from that over all of its questions."""
    return not ranking.is_complete and any(one not in ranking.apart for one in ranking.leaders[:1])


def _verdict(ranking: Ranking) -> str:
    behind, others = len(ranking.behind), len(ranking.values) - 1
    if not others:
        return "There is one system"
    if ranking.tests.empty:
        return "Not tested"
    if not behind:
        return "No"
    return "Yes" if behind == others else f"Partly (over {behind} of {others} others)"


def _limits(rankings: list[Ranking]) -> str:
    limited = [ranking for ranking in rankings if ranking.limited_to]
    if not limited:
        return ""
    limits = max((ranking.limited_to for ranking in limited), key=len)
    where = ""
    if len(limited) < sum(bool(ranking.behind) for ranking in rankings):
        where = f" on {listed(ranking.title for ranking in limited)}"
    return f"The leads{where} are shown for {limits}, and may not all extend to others."


def _best_metric(results: Results, criterion: str) -> list[str]:
    best, trust = metric_verdict(results, criterion)
    if best is None:
        return ["None", _TRUST[trust]]
    named = f"{best.metric} ({SYMBOLS[best.coefficient]} = {number(best.estimate)})"
    return [results.isolate(named), _TRUST[trust]]


def _agreement(results: Results, criterion: str) -> str:
    band = agreement_band(results, criterion)
    alpha, _, subject, _ = leading_agreement(results, criterion)
    if band == "undefined":
        return "No variation" if alpha["n"] else "Not measured"
    return f"{_AGREEMENT[band]} (α = {number(alpha['estimate'])}{subject})"
