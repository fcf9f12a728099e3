"""What to score, in which language, and with which models."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from qgeval.languages import profile
from qgeval.responses.criterion import Criterion
from qgeval.responses.kinds import AnyCriterion
from qgeval.specs import operator
from qgeval.specs.base import Language
from qgeval.specs.criteria import PROTOCOLS, expand
from qgeval.specs.judge import (
    ABOUT_ONE_CRITERION,
    JUDGED_KINDS,
    PLACEHOLDER,
    JudgeSettings,
    judge_column,
)
from qgeval.specs.metrics import CALIBRATED, Role, find_metric
from qgeval.specs.study_tasks import converted, expand_for_comparing

_TRAINED = ("c_rel", "ca_rel", "caq_rel", "qpp")


class ScoringSettings(JudgeSettings):
    metrics: tuple[str, ...]
    language: Language = "en"
    # Hub names or folders that replace the language's defaults.
    models: dict[Role, str] = {}
    precision: Literal["float32", "int8"] = Field(
        default="float32",
        title="Precision of BERTScore",
        description="int8 is faster on a CPU, but changes the scores slightly.",
    )
    # What the metric `judge` is asked.
    criteria: tuple[AnyCriterion, ...] = Field((), validate_default=True)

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
        language = info.data.get("language", "en")
        if info.data.get("judge_pairs"):
            return [_for_pairs(entry, language) for entry in entries]
        return [expand(entry, language) for entry in entries]

    @model_validator(mode="after")
    def _check_judge(self) -> Self:
        if "judge" in self.metrics and not self.judge:
            raise ValueError("the metric judge needs a judge. Give a model, or endpoint:NAME")
        if len({criterion.name for criterion in self.criteria}) < len(self.criteria):
            raise ValueError("two of the judge's criteria have the same name. Rename one")
        for criterion in self.criteria:
            if criterion.kind not in JUDGED_KINDS:
                raise ValueError(
                    f"{criterion.name} is of the kind {criterion.kind}. A judge answers scales, "
                    "sliders, choices and pairs"
                )
            if (criterion.kind == "pairwise") != self.judge_pairs:
                raise ValueError("to have questions compared, set judge_pairs, and not a `kind`")
        if self.judge_together and self.judge and not operator.is_endpoint(self.judge):
            raise ValueError(
                "only an endpoint takes all criteria in one request. A local judge reads each "
                "passage once anyway"
            )
        return self

    @model_validator(mode="after")
    def _check_prompt_tells_criteria(self) -> Self:
        used = set(PLACEHOLDER.findall(self.judge_prompt))
        if not used or not self.criteria:
            return self
        if self.judge_together and ("criterion" not in used or used & set(ABOUT_ONE_CRITERION)):
            raise ValueError(
                "a prompt for all criteria at once lists them with {criterion}, and has no "
                "{title}, {definition} or {scale}"
            )
        if len(self.criteria) > 1 and not used & {"criterion", "title", "definition"}:
            raise ValueError(
                "the prompt is the same for every criterion. Write {criterion} in it, or give "
                "the judge one criterion"
            )
        has_choice = any(criterion.kind == "choice" for criterion in self.criteria)
        if has_choice and not used & {"criterion", "scale"}:
            raise ValueError("the judge would not see the choices. Write {criterion} in the prompt")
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
            language = profile(self.language)
            if role and not (self.models.get(role) or role in language.models):
                way = f"Train one with the objective {role}" if role in _TRAINED else "Choose one"
                raise ValueError(
                    f"{name} has no default model for {language.name}. {way}, and give it as the "
                    f"model for {role}"
                )
        return self

    @property
    def columns(self) -> list[str]:
        """The names of the scores: one for each metric, and each criterion but a choice."""
        judged = [judge_column(one) for one in self.criteria if one.level != "nominal"]
        return [
            column for name in self.metrics for column in (judged if name == "judge" else [name])
        ]

    def model(self, role: Role) -> str:
        return self.models.get(role) or profile(self.language).models[role]


def _for_pairs(entry: Any, language: Language) -> Any:
    """A scale is compared by its definition alone."""
    if isinstance(entry, Criterion):
        entry = entry.model_dump()
    if isinstance(entry, Mapping) and "name" in entry:
        if entry.get("kind") == "choice":
            raise ValueError(f"{entry['name']} is a choice, on which no question is the better")
        [entry] = converted([entry], "pairwise", language)
    return expand_for_comparing(entry, "pairwise", language)


def split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
