"""A choice of all the categories that apply. The response lists their labels, and may be empty."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import model_validator

from qgeval.responses.categories import SEPARATOR, CategoryCriterion
from qgeval.responses.criterion import Entries, InvalidEntry, Value
from qgeval.responses.numeric import CANNOT_JUDGE

# A file's cell for a response without any category, since an empty cell is no response.
NO_CATEGORY = "(none)"
_NONE_APPLIES = 0


class MultipleCriterion(CategoryCriterion):
    kind_title = "Multiple: tick all the categories that apply"
    seconds = 8
    alpha_name = "MASI"
    expected_help = "A rater passes if all that they tick is ticked here."

    kind: Literal["multiple"]

    @model_validator(mode="after")
    def _check_no_category(self) -> Self:
        if NO_CATEGORY in self.labels:
            raise ValueError(f"raters can always say that none applies. Remove {NO_CATEGORY}")
        return self

    def field(self, number: int | str) -> str:
        """The name of a box on the form. A rater must tick one, if only to say none applies."""
        return f"{self.name}-{number}"

    def chosen(self, value: Value) -> Sequence[str]:
        return list(value) or [NO_CATEGORY]

    @property
    def options(self) -> dict[int, str]:
        return super().options | {_NONE_APPLIES: NO_CATEGORY}

    def read(self, entries: Entries) -> Value:
        ticked = [label for number, label, _ in self.categories if self.field(number) in entries]
        has_none = self.field(_NONE_APPLIES) in entries
        abstains = self.field(CANNOT_JUDGE) in entries
        answers = bool(ticked) + has_none + abstains
        if answers != 1:
            raise InvalidEntry("one_answer" if answers else "missing_categories")
        return None if abstains else ticked

    def entries_for(self, value: Value) -> dict[str, str]:
        if value is None:
            return {self.field(CANNOT_JUDGE): CANNOT_JUDGE}
        numbers = [self.labels.index(label) + 1 for label in value] or [_NONE_APPLIES]
        return {self.field(number): str(number) for number in numbers}

    def shown(self, value: Value) -> str:
        return ", ".join(self.chosen(value))

    def exported(self, value: Value) -> object:
        return f" {SEPARATOR} ".join(self.chosen(value))

    def imported(self, cell: str) -> Value:
        if cell.strip() == NO_CATEGORY:
            return []
        named = {part.strip() for part in cell.split(SEPARATOR)}
        if not named <= set(self.labels):
            raise ValueError(
                f"its categories are {', '.join(self.labels)}. Write {SEPARATOR} between them, "
                f"or {NO_CATEGORY} for none"
            )
        return [label for label in self.labels if label in named]

    @property
    def response_form(self) -> str:
        return f"any of {len(self.labels)} categories"
