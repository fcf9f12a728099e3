"""Best-worst scaling: the rater chooses the best and the worst of several questions."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from qgeval.responses.criterion import InvalidEntry, Value
from qgeval.responses.placing import Places, PlacingCriterion

# Chosen in both rows, it gives every question the first place.
NO_DIFFERENCE = 0


class BestWorstCriterion(PlacingCriterion):
    kind_title = "Choose the best and the worst of several questions"
    seconds = 6

    kind: Literal["best_worst"] = Field("best_worst", exclude=True)

    @property
    def rows(self) -> list[str]:
        return [f"{self.name}-best", f"{self.name}-worst"]

    @property
    def choices(self) -> range:
        return range(NO_DIFFERENCE, self.questions + 1)

    def places_from(self, chosen: list[int]) -> Places:
        best, worst = chosen
        if best == worst == NO_DIFFERENCE:
            return [1] * self.questions
        if best == worst or NO_DIFFERENCE in chosen:
            raise InvalidEntry("best_is_worst")
        places: Places = [None] * self.questions
        places[best - 1] = 1
        places[worst - 1] = self.questions
        return places

    def choices_for(self, places: Places) -> list[int | None]:
        if set(places) == {1}:
            return [NO_DIFFERENCE, NO_DIFFERENCE]
        return [places.index(1) + 1, places.index(len(places)) + 1]

    def response_for(self, merits: Sequence[float]) -> Value:
        if len(set(merits)) == 1:
            return self.places_from([NO_DIFFERENCE, NO_DIFFERENCE])
        return self.places_from([merits.index(max(merits)) + 1, merits.index(min(merits)) + 1])
