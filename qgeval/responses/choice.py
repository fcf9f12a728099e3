"""A choice of one category. The response is its label."""

from collections.abc import Sequence
from typing import Any, Literal

from qgeval.responses.categories import CategoryCriterion
from qgeval.responses.criterion import Entries, InvalidEntry, Value
from qgeval.responses.numeric import CANNOT_JUDGE


class ChoiceCriterion(CategoryCriterion):
    kind_title = "Choice: choose one category"
    seconds = 5
    alpha_name = "nominal"

    kind: Literal["choice"]

    def chosen(self, value: Value) -> Sequence[str]:
        return [value]

    def read(self, entries: Entries) -> Value:
        entry = entries.get(self.name, "")
        if entry == CANNOT_JUDGE:
            return None
        labels = {str(number): label for number, label in enumerate(self.labels, 1)}
        if entry not in labels:
            raise InvalidEntry("invalid" if entry else "missing")
        return labels[entry]

    def entries_for(self, value: Value) -> dict[str, str]:
        return {self.name: CANNOT_JUDGE if value is None else str(self.labels.index(value) + 1)}

    @property
    def response_form(self) -> str:
        return "1 category" if len(self.labels) == 1 else f"{len(self.labels)} categories"

    def described(self) -> dict[str, Any]:
        """As for a column of categories from any other source."""
        return super().described() | {"low": 1, "high": len(self.labels), "settings": {}}
