"""A ranking: the rater gives each question a place, and equal questions the same one."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from qgeval.responses.criterion import Value
from qgeval.responses.placing import Places, PlacingCriterion


class RankingCriterion(PlacingCriterion):
    kind_title = "Rank several questions"
    seconds = 10

    kind: Literal["ranking"] = Field("ranking", exclude=True)

    @property
    def rows(self) -> list[str]:
        return [f"{self.name}-{number}" for number in range(1, self.questions + 1)]

    def places_from(self, chosen: list[int]) -> Places:
        return _without_gaps(chosen)

    def choices_for(self, places: Places) -> list[int | None]:
        return places

    def response_for(self, merits: Sequence[float]) -> Value:
        return _without_gaps([-merit for merit in merits])


def _without_gaps(values: Sequence[float]) -> Places:
    """So that 1, 1, 3 and 2, 2, 3 are stored as the same ranking."""
    distinct = sorted(set(values))
    return [distinct.index(value) + 1 for value in values]
