"""A paper's main table: the systems, best first, by their ratings and their scores."""

from collections.abc import Iterator

from qgeval.reports.document import Cell, Result, Table
from qgeval.reports.rankings import RATING, Ranking, criterion_ranking, metric_rankings
from qgeval.reports.results import Results
from qgeval.reports.topics.scores.tables import CORPUS, MEAN
from qgeval.reports.wording import UNDEFINED, listed, plural

BEHIND, APART = "†", "‡"
_GROUPS = {MEAN: "Mean score", CORPUS: "Corpus level"}


def main_table(results: Results) -> Table:
    rankings = [criterion_ranking(results, criterion) for criterion in results.criteria]
    rankings += metric_rankings(results)
    source = results.manifest.source
    rated = f"From {source} responses" if results.dataset.measures else f"Mean {source} rating"
    groups = _GROUPS | {RATING: rated}
    deciding = _deciding(rankings)
    systems = _best_first(rankings, deciding)
    return Table(
        "main-table",
        "Main results",
        " ".join(_legend(rankings, deciding)),
        ["System", *(ranking.heading for ranking in rankings)],
        [[system, *(_cell(ranking, system) for ranking in rankings)] for system in systems],
        groups=["", *(groups[ranking.kind] for ranking in rankings)],
    )


def _deciding(rankings: list[Ranking]) -> list[Ranking]:
    """The columns that order the rows: the ratings if there are any."""
    directed = [ranking for ranking in rankings if ranking.directed]
    return [ranking for ranking in directed if ranking.kind == RATING] or directed


def _best_first(rankings: list[Ranking], deciding: list[Ranking]) -> list[str]:
    systems = sorted({system for ranking in rankings for system in ranking.values.index})
    places: dict[str, list[float]] = {system: [] for system in systems}
    for ranking in deciding:
        for system, place in ranking.places.items():
            places[system].append(place)

    def mean_place(system: str) -> float:
        return sum(places[system]) / len(places[system]) if places[system] else len(systems) + 1

    return sorted(systems, key=mean_place)


def _cell(ranking: Ranking, system: str) -> Cell:
    if system not in ranking.values:
        return UNDEFINED
    marks = BEHIND * (system in ranking.behind) + APART * (system in ranking.apart)
    return Result(float(ranking.values[system]), ranking.digits, system in ranking.leaders, marks)


def _legend(rankings: list[Ranking], deciding: list[Ranking]) -> Iterator[str]:
    if len(deciding) > 1:
        measures = "criteria" if deciding[0].kind == RATING else "metrics"
        yield f"Systems are sorted by their mean rank over the {measures}."
    if any(ranking.leaders for ranking in rankings):
        yield "The best in each column is bold."
    if any(ranking.behind for ranking in rankings):
        is_paired = not any("none" in set(one.tests.get("paired_by", ())) for one in rankings)
        test = "paired test" if is_paired else "test"
        yield (
            f"{BEHIND}Significantly worse than the best ({test} at 5%, corrected for all "
            "pairs within the column)."
        )
        yield from _limits(rankings)
    elif any(len(ranking.tests) and ranking.leaders for ranking in rankings):
        yield "No system is significantly worse than the best."
    if any(ranking.lower_is_better for ranking in rankings):
        yield "↓Lower is better."
    yield from _inputs(rankings)
    if any(ranking.apart for ranking in rankings):
        yield f"{APART}On other inputs or from other raters, and so not directly comparable."


def _limits(rankings: list[Ranking]) -> Iterator[str]:
    for subject, is_rating in (("ratings", True), ("scores", False)):
        own = [one for one in rankings if (one.kind == RATING) == is_rating and one.behind]
        if limits := dict.fromkeys(one.limited_to for one in own if one.limited_to):
            yield f"The tests of {subject} hold for {max(limits, key=len)}."


def _inputs(rankings: list[Ranking]) -> Iterator[str]:
    titles: dict[int, list[str]] = {}
    for ranking in rankings:
        if ranking.shared_inputs:
            titles.setdefault(ranking.shared_inputs, []).append(ranking.title)
    if len(titles) == 1:
        yield f"Figures are over the {plural(min(titles), 'input')} that the systems share."
    elif titles:
        counts = "; ".join(f"{count:,} for {listed(names, 3)}" for count, names in titles.items())
        yield f"Figures are over the inputs that the systems share: {counts}."
