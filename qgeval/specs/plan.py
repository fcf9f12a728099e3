"""What a researcher asks before paying for a study."""

from typing import Self

from pydantic import Field, model_validator

from qgeval.errors import QgevalError
from qgeval.specs.base import Spec
from qgeval.specs.study import Goal, StudySpec


class PlanSettings(Spec):
    goal: Goal = Field(
        "ranking",
        title="Goal",
        description="Tell systems apart, find the best one, or correlate a metric with ratings.",
    )
    precision: float | None = Field(
        None,
        gt=0,
        title="Difference, margin or half-width",
        description="For a ranking, the difference in mean rating to detect, or in a pairwise "
        "study that in win rate: 0.2 is 60% against 40%. For the best system, "
        "the margin in scale points. For a correlation, half its interval's width, such as 0.05. "
        "Leave empty to learn what the budget or the inputs allow.",
    )
    budget: float | None = Field(None, gt=0, le=1e9, title="Budget", description="With fees.")
    criterion: str = Field("", max_length=200, title="Criterion")
    pair: tuple[str, ...] = Field(
        (),
        title="The two systems to compare",
        description="For a ranking: two of the pilot's. Otherwise the plan is for a typical pair.",
    )
    power: float = Field(
        0.8,
        ge=0.5,
        le=0.99,
        title="Power",
        description="The chance of detecting the difference, or of finding the best system.",
    )
    metric: str = Field(
        "",
        max_length=200,
        title="Metric",
        description="For a correlation. Left empty, it is the one that did best in the pilot.",
    )
    correlation: float | None = Field(
        None,
        ge=0,
        le=0.95,
        title="Expected correlation",
        description="Left empty, it is the metric's in the pilot, or else 0.4.",
    )
    inputs: int | None = Field(
        None, ge=5, title="Inputs", description="To judge a study of exactly this size."
    )
    raters: int | None = Field(
        None,
        ge=2,
        title="Most raters",
        description="For a panel of colleagues or experts, whose workloads then grow as needed.",
    )
    fee: float | None = Field(
        None,
        ge=0,
        le=500,
        title="Panel's fee and tax, in percent of the pay",
        description="Left empty, it is 33.3 for Prolific and otherwise 0.",
    )
    seed: int = Field(0, ge=0, title="Seed of the simulation")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.inputs and self.budget:
            raise ValueError("give a budget or a number of inputs, since each decides the other")
        if self.pair and not (
            len(self.pair) == len(set(self.pair)) == 2 and self.goal == "ranking"
        ):
            raise ValueError("give two different systems as the pair, and only for a ranking")
        if self.raters and self.goal == "best":
            raise ValueError("finding the best takes new raters at each stage, so set no limit")
        if self.goal == "correlations" and (self.precision or 0) >= 1:
            raise ValueError("give a half-width below 1 for the correlation, such as 0.05")
        return self


def check_plannable(spec: StudySpec, settings: PlanSettings, *, has_pilot: bool) -> None:
    if not spec.compares:
        return
    if spec.task != "pairwise":
        raise QgevalError(
            "The planner sizes studies with ratings or pairs, and this one compares several "
            "questions at once. Its design page gives its size and cost."
        )
    if settings.goal != "ranking":
        raise QgevalError("A pairwise study is planned for a ranking. Other goals need ratings.")
    if has_pilot:
        raise QgevalError("A pairwise study is planned on stated defaults. Leave the pilot out.")
