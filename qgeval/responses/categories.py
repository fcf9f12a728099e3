"""Criteria whose responses are categories, which have no order."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from qgeval.responses.criterion import Criterion, Value

MOST_CATEGORIES = 20
# What stands between the categories of one response in a file.
SEPARATOR = "|"

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]


class CategoryCriterion(Criterion):
    """Responses hold the categories' labels. Forms and keys go by their numbers, from 1."""

    level = "nominal"

    labels: tuple[Label, ...] = Field(
        min_length=2,
        max_length=MOST_CATEGORIES,
        title="Categories",
        description=f"One short name a line, for 2 to {MOST_CATEGORIES} categories.",
    )
    descriptions: tuple[Description, ...] = Field(
        (),
        title="What each category means",
        description="Optional: one line for each category, in the same order. Write - for none.",
    )

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        if len({label.casefold() for label in self.labels}) < len(self.labels):
            raise ValueError("two categories have the same name. Rename or remove one")
        if any(SEPARATOR in label or "\n" in label for label in self.labels):
            raise ValueError(f"write each category's name on one line, without {SEPARATOR}")
        if self.descriptions and len(self.descriptions) != len(self.labels):
            raise ValueError(
                f"there are {len(self.labels)} categories but {len(self.descriptions)} "
                "descriptions. Give one for each, with - for none"
            )
        return self

    @property
    def categories(self) -> list[tuple[int, str, str]]:
        """Each one's number, label and description."""
        descriptions = self.descriptions or ("-",) * len(self.labels)
        pairs = enumerate(zip(self.labels, descriptions, strict=True), 1)
        return [(number, label, "" if text == "-" else text) for number, (label, text) in pairs]

    @abstractmethod
    def chosen(self, value: Value) -> Sequence[str]:
        """The labels in a response."""
