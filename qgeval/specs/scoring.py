"""What to score, in which language, and with which models."""

from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from qgeval.languages import profile
from qgeval.responses.scale import ScaleCriterion
from qgeval.specs.base import Language, Spec
from qgeval.specs.criteria import PROTOCOLS, expand
from qgeval.specs.metrics import CALIBRATED, Role, find_metric


class ScoringSettings(Spec):
    metrics: tuple[str, ...]
    language: Language = "en"
    # Hub names or folders that replace the language's defaults.
    models: dict[Role, str] = {}
    # For the metric `judge`: a hub name, a folder or `endpoint:NAME`, and what it rates.
    judge: str = ""
    criteria: tuple[ScaleCriterion, ...] = Field((), validate_default=True)

    @field_validator("metrics", mode="before")
    @classmethod
    def _split_metrics(cls, names: Any) -> Any:
        return split_names(names) if isinstance(names, str) else names

    @field_validator("metrics")
    @classmethod
    def _check_metrics(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names:
            raise ValueError("choose at least one metric")
        for name in names:
            find_metric(name)
        return tuple(dict.fromkeys(names))

    @field_validator("criteria", mode="before")
    @classmethod
    def _expand_criteria(cls, entries: Any, info: ValidationInfo) -> Any:
        if not isinstance(entries, list | tuple):
            return entries
        if not entries and "judge" in info.data.get("metrics", ()):
            entries = PROTOCOLS["standard"]
        return [expand(entry, info.data.get("language", "en")) for entry in entries]

    @model_validator(mode="after")
    def _check_judge(self) -> Self:
        if "judge" in self.metrics and not self.judge:
            raise ValueError("the metric judge needs a judge. Give a model, or endpoint:NAME")
        if len({criterion.name for criterion in self.criteria}) < len(self.criteria):
            raise ValueError("two of the judge's criteria have the same name. Rename one")
        return self

    @model_validator(mode="after")
    def _check_models(self) -> Self:
        for name in self.metrics:
            role = find_metric(name).role
            if role == CALIBRATED and not self.models.get(role):
                raise ValueError(
                    f"{name} needs a calibration. Learn one from ratings, and give it as the "
                    f"model for {role}"
                )
            if role and not (self.models.get(role) or role in profile(self.language).models):
                raise ValueError(
                    f"{name} has no default model. Train one with the objective {role}, and give "
                    f"it as the model for {role}"
                )
        return self

    @property
    def columns(self) -> list[str]:
        """The names of the scores: one for each metric, and for the judge, each criterion."""
        judged = [judge_column(criterion) for criterion in self.criteria]
        return [
            column for name in self.metrics for column in (judged if name == "judge" else [name])
        ]

    def model(self, role: Role) -> str:
        return self.models.get(role) or profile(self.language).models[role]


def judge_column(criterion: ScaleCriterion) -> str:
    return f"judge_{criterion.name}"


def split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
