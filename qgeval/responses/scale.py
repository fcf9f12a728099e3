"""A Likert scale: the rater chooses one of 2 to 11 points."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field, model_validator

from qgeval.json_types import JsonString
from qgeval.responses.criterion import Entries, InvalidEntry, Value
from qgeval.responses.numeric import CANNOT_JUDGE, NumericCriterion

FEWEST_POINTS, MOST_POINTS = 2, 11


class ScaleCriterion(NumericCriterion):
    kind_title = "Scale: choose one of a few points"
    level = "ordinal"
    seconds = 3

    # The default kind is never written, so files that hold only scales suit every release.
    kind: Literal["scale"] = Field("scale", exclude=True)
    labels: tuple[str, ...] = Field(
        min_length=FEWEST_POINTS,
        max_length=MOST_POINTS,
        title="Scale labels",
        description="One line for each of 2 to 11 points, worst first. Write - for no label.",
    )
    low: int = Field(1, ge=0, le=1, title="Lowest point", description="0 or 1.")

    @model_validator(mode="before")
    @classmethod
    def _resize(cls, values: Any) -> Any:
        """A study file may give `points`, to spread the labels over a scale of that length."""
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        points = values.pop("points", None)
        if points is None:
            return values
        if isinstance(points, JsonString):
            raise ValueError("give `points` as a number, without quotation marks")
        if str(points) not in map(str, range(FEWEST_POINTS, MOST_POINTS + 1)):
            raise ValueError(f"give the scale {FEWEST_POINTS} to {MOST_POINTS} points")
        labels = values.get("labels")
        if isinstance(labels, list | tuple) and len(labels) >= FEWEST_POINTS:
            values["labels"] = _spread(labels, int(points))
        return values

    @property
    def high(self) -> int:
        return self.low + len(self.labels) - 1

    @property
    def points(self) -> range:
        return range(self.low, self.low + len(self.labels))

    def read(self, entries: Entries) -> Value:
        entry = entries.get(self.name, "")
        if entry == CANNOT_JUDGE:
            return None
        if entry not in map(str, self.points):
            raise InvalidEntry("invalid" if entry else "missing")
        return int(entry)

    def entries_for(self, value: Value) -> dict[str, str]:
        return {self.name: CANNOT_JUDGE if value is None else str(value)}

    def expected_options(self) -> Sequence[Value]:
        return self.points

    def check_expected(self, expected: Sequence[Value]) -> None:
        if not expected or not set(expected) <= set(self.points):
            raise ValueError(f"list one or more ratings from {self.low} to {self.high}")


def _spread(labels: Sequence[str], points: int) -> tuple[str, ...]:
    """Labels for a scale of another length.

    On a shorter one, each point takes the nearest label. On a longer one, a point that falls
    between two labels has none.
    """
    is_shorter = points < len(labels)
    spread = []
    for point in range(points):
        position = point * (len(labels) - 1) / (points - 1)
        has_label = is_shorter or position.is_integer()
        spread.append(labels[round(position)] if has_label else "-")
    return tuple(spread)
