"""The findings on the systems by automatic metrics."""

from collections.abc import Iterator

from qgeval.reports.rankings import Ranking, metric_rankings
from qgeval.reports.results import Results
from qgeval.reports.wording import listed, number, plural

# With more metrics than this, a sentence on each would bury the rest.
_MOST_TOLD = 4


def score_findings(results: Results) -> Iterator[str]:
    rankings = [ranking for ranking in metric_rankings(results) if ranking.directed]
    compared = [ranking for ranking in rankings if len(ranking.values) > 1]
    if not compared:
        yield "Fewer than two systems have scores on one metric, so none are compared."
        return
    clear = [ranking for ranking in compared if ranking.behind]
    yield from map(_lead, clear) if len(clear) <= _MOST_TOLD else _leads(clear)
    if alike := [one.title for one in compared if len(one.tests) and not one.behind]:
        yield f"No system is shown to lead on {listed(alike, last='or')}."
    if untested := [one.title for one in compared if one.tests.empty]:
        yield f"The systems are not tested on {listed(untested, last='or')}; the tables say why."
    if clear and clear[0].limited_to:
        yield f"These tests hold for {clear[0].limited_to}, and say nothing of others."
    yield from _unlike_inputs(compared)
    references = results.sources.references
    if references.metrics and not results.criteria:
        yield (
            f"The questions of {listed(references.systems)} are the references, so their scores "
            f"on {listed(references.metrics, 4)} are left out."
        )
    if not results.criteria:
        yield "Without ratings, this report cannot say whether these metrics agree with people."


def _lead(ranking: Ranking) -> str:
    leader = ranking.leaders[0]
    behind = [system for system in ranking.ordered if system in ranking.behind]

    def named(system: str) -> str:
        # A figure from other inputs is not the one that was tested.
        if ranking.apart & {leader, *behind}:
            return system
        return f"{system} ({number(ranking.values[system], ranking.digits)})"

    return (
        f"On {ranking.title}, {named(leader)} scores better than {listed(map(named, behind), 3)}."
    )


def _leads(rankings: list[Ranking]) -> Iterator[str]:
    by_leader: dict[str, list[str]] = {}
    for ranking in rankings:
        by_leader.setdefault(ranking.leaders[0], []).append(ranking.title)
    for leader, titles in sorted(by_leader.items(), key=lambda entry: -len(entry[1])):
        yield f"{leader} leads on {listed(titles)}."


def _unlike_inputs(rankings: list[Ranking]) -> Iterator[str]:
    titles: dict[tuple[int, frozenset[str]], list[str]] = {}
    for ranking in rankings:
        if not ranking.is_complete:
            titles.setdefault((ranking.shared_inputs, ranking.apart), []).append(ranking.title)
    for (count, apart), names in titles.items():
        opening = f"The systems' scores on {listed(names, 4)} are spread unevenly over the inputs"
        if not count:
            yield f"{opening}, so their figures cannot be compared directly."
            continue
        shared = f"the main table gives equal weight to {plural(count, 'shared input')}"
        lacking = f" Too few of those have a score for {listed(sorted(apart), 4)}." if apart else ""
        yield f"{opening}, so {shared}.{lacking}"
