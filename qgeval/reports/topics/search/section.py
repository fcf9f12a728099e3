"""The section on a search for the best system."""

from collections.abc import Iterator

from qgeval.reports.document import Block, Table, Text
from qgeval.reports.results import Results
from qgeval.reports.wording import UNDEFINED, number


def blocks(results: Results) -> Iterator[Block]:
    if (search := results.manifest.search) is None:
        return
    yield Text(
        "This study dropped systems as it went, so their means rest on different passages and "
        "raters. Compare systems by the paired differences, here and under Systems, where "
        "intervals and tests allow for the interim analyses. Correlations over all questions lean "
        "towards the systems that stayed longest."
    )
    if not search.looks:
        return
    last, units = search.looks[-1], f"{search.unit}s".capitalize()
    alone = (
        " The leader was so near the top of the scale that it was then rated alone: no system can "
        "beat the top."
    ) * (len(last.systems) == 1)
    yield Table(
        "search-standings",
        "The last interim analysis",
        results.isolate(
            f"How far each system's mean lies behind that of the leader, {last.leader}, on the "
            f"{search.unit}s on which both were rated.{alone}"
        ),
        ["System", "State", units, "Behind"],
        [
            [
                *(one.system, "dropped" if one.dropped else "still in", f"{one.passages:,}"),
                UNDEFINED if one.behind is None else number(one.behind),
            ]
            for one in last.standings
        ],
        word_columns=2,
    )
    yield Table(
        "search-stages",
        "Stages",
        f"{units} are counted from the start.",
        ["Stage", "Leader", units, "Systems rated", "Rivals left"],
        [
            [
                *(str(place), analysis.leader, f"{analysis.passages:,}"),
                *(str(len(analysis.systems)), str(len(analysis.rivals))),
            ]
            for place, analysis in enumerate(search.looks, 1)
        ],
        word_columns=2,
        detail=True,
    )
