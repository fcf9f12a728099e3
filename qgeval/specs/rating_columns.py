"""What the columns of a ratings file hold, where the file does not settle it."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from qgeval.specs.base import ONE_OR_MANY, Spec

Names = Annotated[tuple[str, ...], ONE_OR_MANY]


def _as_texts(codes: Any) -> Any:
    codes = codes if isinstance(codes, list | tuple) else [codes]
    return [str(code) if isinstance(code, int | float) else code for code in codes]


class RatingColumns(Spec):
    criteria: Names = Field(
        (), title="Criteria", description="Only these columns are criteria. One name a line."
    )
    metrics: Names = Field(
        (), title="Metrics", description="The columns that hold automatic scores. One name a line."
    )
    categories: Names = Field(
        (),
        title="Criteria whose values are categories",
        description="Such as a type of error, which has no mean. One name a line.",
    )
    lower_is_better: Names = Field(
        (), title="Columns for which lower is better", description="One name a line."
    )
    higher_is_better: Names = Field(
        (),
        title="Columns for which higher is better",
        description="Needed only where a name, such as errors, suggests otherwise. One a line.",
    )
    missing: Annotated[tuple[str, ...], BeforeValidator(_as_texts)] = Field(
        (), title="Codes that stand for no value", description="Such as 99. One a line."
    )
    labels: Names = Field((), title="Words of the scale", description="Lowest first, one a line.")
    key: Annotated[tuple[str, ...], BeforeValidator(_as_texts)] = Field(
        (),
        title="Right answers",
        description="Only for raters' answers to multiple-choice questions: the column that holds "
        "the right ones, one answer for all, or a line such as q1=B for each question.",
    )

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        distinct = {label.strip().casefold() for label in self.labels}
        if len(self.labels) == 1 or len(distinct) < len(self.labels):
            raise ValueError("Give two or more different labels, the lowest first.")
        return self

    @model_validator(mode="after")
    def _check_directions(self) -> Self:
        lower = {name.casefold() for name in self.lower_is_better}
        if both := [name for name in self.higher_is_better if name.casefold() in lower]:
            raise ValueError(f"Lower and higher cannot both be better for {both[0]}.")
        return self

    @property
    def directions(self) -> dict[str, bool]:
        """Whether lower is better, for each criterion or metric whose direction is given."""
        lower = dict.fromkeys(self.lower_is_better, True)
        return lower | dict.fromkeys(self.higher_is_better, False)


def pop_rating_values(settings: dict[str, Any]) -> dict[str, Any]:
    """Take the keywords that say how ratings are read out of a function's further ones."""
    names = ("criteria", "missing", "labels", "lower_is_better", "higher_is_better")
    given = {name: settings.pop(name, None) for name in names}
    return {name: value for name, value in given.items() if value is not None}
