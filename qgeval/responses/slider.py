"""A slider from 0 to 100. It has no value until the rater moves it or types a number."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from qgeval.responses.criterion import Entries, InvalidEntry, Value
from qgeval.responses.numeric import CANNOT_JUDGE, NumericCriterion

LOWEST, HIGHEST = 0, 100
# Nobody hits the same point twice, so ratings this close count as the same.
_SAME_WITHIN = 10
_ATTENTION_WITHIN = 5


class SliderCriterion(NumericCriterion):
    kind_title = "Slider: any whole number from 0 to 100"
    level = "interval"
    seconds = 4
    expected_help = "The lowest and the highest, such as: 70, 100"

    kind: Literal["slider"]
    labels: tuple[str, ...] = Field(
        min_length=2,
        max_length=11,
        title="Slider labels",
        description="One a line, worst first. They are spaced evenly from 0 to 100.",
    )

    @property
    def points(self) -> range:
        return range(LOWEST, HIGHEST + 1)

    @property
    def anchors(self) -> list[tuple[int, str]]:
        """Each label, after the rating at which it stands."""
        gap = HIGHEST / (len(self.labels) - 1)
        return [(round(index * gap), label) for index, label in enumerate(self.labels)]

    @property
    def abstain_field(self) -> str:
        return f"{self.name}-abstain"

    def read(self, entries: Entries) -> Value:
        typed = entries.get(self.name, "").strip()
        abstains = entries.get(self.abstain_field) == CANNOT_JUDGE
        if not typed:
            if abstains:
                return None
            raise InvalidEntry("missing")
        # Arabic digits are decimal too, and `int` reads them.
        is_number = typed.isdecimal() and len(typed) <= len(str(HIGHEST))
        if abstains or not is_number or int(typed) not in self.points:
            raise InvalidEntry("invalid")
        return int(typed)

    def entries_for(self, value: Value) -> dict[str, str]:
        return {self.abstain_field: CANNOT_JUDGE} if value is None else {self.name: str(value)}

    def check_expected(self, expected: Sequence[Value]) -> None:
        are_ratings = len(expected) == 2 and set(expected) <= set(self.points)
        if not are_ratings or expected[0] > expected[1]:
            raise ValueError("give the lowest and the highest acceptable rating, from 0 to 100")

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        lowest, highest = expected
        return value is not None and bool(lowest <= value <= highest)

    def expected_text(self, expected: Sequence[Value]) -> str:
        lowest, highest = expected
        return f"{lowest}–{highest}"

    def expected_when_told(self, value: int) -> Sequence[Value]:
        return [value - _ATTENTION_WITHIN, value + _ATTENTION_WITHIN]

    def is_same(self, value: Value, other: Value) -> bool:
        if value is None or other is None:
            return value is other
        return bool(abs(value - other) <= _SAME_WITHIN)
