"""Criteria on which a rater compares several questions. A study's `task` decides their kind."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from pydantic import PrivateAttr, model_validator

from qgeval.responses.criterion import Criterion, Value

WIN, TIE, LOSS = 1.0, 0.5, 0.0
MOST_QUESTIONS = 6


class ComparingCriterion(Criterion):
    """Raters and examples number a task's questions from 1. Positions count from 0."""

    level = "ordinal"

    _questions: int = PrivateAttr(2)

    @model_validator(mode="after")
    def _check_no_condition(self) -> Self:
        if self.requires is not None:
            raise ValueError("a comparison has no pass mark to depend on. Leave out `requires`")
        return self

    @property
    def questions(self) -> int:
        return self._questions

    def for_questions(self, count: int) -> Self:
        sized = self.model_copy()
        sized._questions = count
        return sized

    @abstractmethod
    def outcome(self, value: Value, position: int, other: int) -> float | None:
        """How the question at `position` did against the other. None if the response is silent."""

    @abstractmethod
    def response_for(self, merits: Sequence[float]) -> Value:
        """That of a rater who finds this much merit in each question."""

    def described(self) -> dict[str, Any]:
        return {"kind": self.kind}
