"""How raters' responses become pairs of a chosen and a rejected question, and train a model."""

from copy import copy
from typing import Any, Literal

from pydantic import Field

from qgeval.specs.base import Spec
from qgeval.specs.formats import FormatName
from qgeval.specs.manifest import CHOICE, Scale
from qgeval.specs.rating_columns import Names
from qgeval.specs.training import TrainingSettings

EDIT = "edit"


class PairSettings(Spec):
    criteria: Names = Field(
        (), title="Criteria that decide", description="With none chosen, all do, equally."
    )
    accept: Names = Field(
        (),
        title="Categories that accept a question",
        description="For a criterion that is a choice. Its other categories reject the question.",
    )
    min_difference: float = Field(
        0.0,
        ge=0,
        le=1,
        title="Smallest difference",
        description="Closer questions count as a tie. 0.25 is a quarter of the scale. In "
        "comparisons, it is a lead of a quarter of the judgements.",
    )


def _as_in_training(name: str) -> Any:
    return copy(TrainingSettings.model_fields[name])


class StudyTrainingSettings(PairSettings):
    """DPO on a study's pairs."""

    model: str = Field(
        "",
        title="Model to start from",
        description="One that already asks questions, usually the best of those that were rated.",
    )
    name: str = Field("", title="Name of the new model")
    lora: int | None = _as_in_training("lora")
    epochs: int = _as_in_training("epochs")
    max_steps: int | None = _as_in_training("max_steps")
    batch_size: int = _as_in_training("batch_size")
    accumulation: int = _as_in_training("accumulation")
    learning_rate: float | None = _as_in_training("learning_rate")
    beta: float = _as_in_training("beta")
    cross_entropy_weight: float = _as_in_training("cross_entropy_weight")
    format: Literal["auto", FormatName] = _as_in_training("format")
    template: str | None = _as_in_training("template")
    max_input_tokens: int = _as_in_training("max_input_tokens")
    max_question_tokens: int = _as_in_training("max_question_tokens")
    seed: int = _as_in_training("seed")

    def pairing(self) -> dict[str, Any]:
        """The values of `PairSettings`."""
        return self.model_dump(mode="json", include=set(PairSettings.model_fields))

    def training(self) -> dict[str, Any]:
        """The values of `TrainingSettings`."""
        return self.model_dump(exclude={"name", *PairSettings.model_fields}) | {"objective": "dpo"}


def can_decide(scale: Scale) -> bool:
    """Whether such a criterion's responses can say that one question is better than another."""
    return scale.is_numeric or scale.kind in (CHOICE, EDIT)
