"""Criteria whose responses are ratings: whole numbers, of which a higher one is better."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from qgeval.responses.criterion import Criterion, Value

# What a form holds for "cannot judge".
CANNOT_JUDGE = "x"


class NumericCriterion(Criterion):
    labels: tuple[str, ...]
    pass_mark: int | None = Field(
        None, title="Pass mark", description="The lowest rating of this criterion that passes."
    )

    @model_validator(mode="after")
    def _check_pass_mark(self) -> Self:
        if self.pass_mark is not None and self.pass_mark not in self.points:
            low, high = self.bounds
            raise ValueError(f"give a pass mark between {low} and {high}")
        return self

    @property
    @abstractmethod
    def points(self) -> range:
        """All the ratings that can be given."""

    @property
    def bounds(self) -> tuple[int, int]:
        return self.points[0], self.points[-1]

    @property
    def span(self) -> int:
        return len(self.points) - 1

    def share(self, value: int) -> float:
        """From 0 for the lowest rating to 1 for the highest."""
        return (value - self.points[0]) / self.span

    def passes(self, value: Value) -> bool:
        return value is not None and self.pass_mark is not None and value >= self.pass_mark

    def expected_when_told(self, value: int) -> Sequence[Value]:
        """What passes an attention check that asks for this rating."""
        return [value]

    def described(self) -> dict[str, Any]:
        low, high = self.bounds
        return {
            "kind": self.kind,
            "low": low,
            "high": high,
            "labels": self.labels,
            "requires": self.requires,
            "pass_mark": self.pass_mark,
        }
