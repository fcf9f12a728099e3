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


def pop_rating_values(settings: dict[str, Any]) -> dict[str, Any]:
    """Take the keywords that say which cells are ratings out of a function's further ones."""
    given = {name: settings.pop(name, None) for name in ("criteria", "missing", "labels")}
    return {name: value for name, value in given.items() if value is not None}
