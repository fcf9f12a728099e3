"""A pairwise judgement: the number of the better of two questions, or 0 for a tie."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from qgeval.responses.comparing import LOSS, TIE, WIN, ComparingCriterion
from qgeval.responses.criterion import Entries, InvalidEntry, Value
from qgeval.responses.numeric import CANNOT_JUDGE

FIRST, SECOND, NEITHER = 1, 2, 0
_CHOICES = (FIRST, SECOND, NEITHER)


class PairwiseCriterion(ComparingCriterion):
    kind_title = "Choose the better of two questions"
    seconds = 3
    expected_help = "1 or 2 is the better question, and 0 is a tie."

    # It follows from the study's task, so it is never written.
    kind: Literal["pairwise"] = Field("pairwise", exclude=True)

    def read(self, entries: Entries) -> Value:
        entry = entries.get(self.name, "")
        if entry == CANNOT_JUDGE:
            return None
        if entry not in map(str, _CHOICES):
            raise InvalidEntry("invalid" if entry else "missing")
        return int(entry)

    def entries_for(self, value: Value) -> dict[str, str]:
        return {self.name: CANNOT_JUDGE if value is None else str(value)}

    def outcome(self, value: Value, position: int, other: int) -> float | None:
        if value == NEITHER:
            return TIE
        return WIN if value == position + 1 else LOSS

    def response_for(self, merits: Sequence[float]) -> Value:
        first, second = merits
        if first == second:
            return NEITHER
        return FIRST if first > second else SECOND

    def expected_options(self) -> Sequence[Value]:
        return _CHOICES

    def check_expected(self, expected: Sequence[Value]) -> None:
        if not expected or not set(expected) <= set(_CHOICES):
            raise ValueError("list 1 or 2 for the better question, or 0 for a tie")
