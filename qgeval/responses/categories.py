"""Criteria whose responses are categories, which have no order."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from qgeval.responses.criterion import Criterion, Told, Value

# One key chooses one category.
_KEYS = "123456789ABCDEFGHIJK"
MOST_CATEGORIES = len(_KEYS)
# What stands between the categories of one response in a file.
SEPARATOR = "|"

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]


class CategoryCriterion(Criterion):
    """Responses hold the categories' labels. Forms and examples go by their numbers, from 1."""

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

    def key(self, number: int) -> str:
        return _KEYS[number - 1]

    @abstractmethod
    def chosen(self, value: Value) -> Sequence[str]:
        """The labels in a response."""

    @property
    def options(self) -> dict[int, str]:
        """What an example may expect, by number."""
        return dict(enumerate(self.labels, 1))

    def expected_options(self) -> Sequence[Value]:
        return list(self.options)

    def check_expected(self, expected: Sequence[Value]) -> None:
        if not expected or not set(expected) <= set(self.options):
            numbered = ", ".join(f"{number} for {label}" for number, label in self.options.items())
            raise ValueError(f"list the acceptable categories by number: {numbered}")

    def is_expected(self, value: Value, expected: Sequence[Value]) -> bool:
        """Whatever the rater chose must be among the acceptable categories."""
        acceptable = {self.options[number] for number in expected}
        return value is not None and set(self.chosen(value)) <= acceptable

    def expected_text(self, expected: Sequence[Value]) -> str:
        return ", ".join(self.options[number] for number in expected)

    def attention_check(self, rng: Random) -> Told:
        # Careless raters favour the first category.
        number = rng.randint(2, len(self.labels))
        return Told("attention_category", self.labels[number - 1], [number])
