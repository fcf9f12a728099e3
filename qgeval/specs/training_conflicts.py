"""Training settings that cannot work together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

from qgeval.specs.methods import Method
from qgeval.specs.operator import is_endpoint

if TYPE_CHECKING:
    from qgeval.specs.training import TrainingSettings


def conflicts(settings: "TrainingSettings", prompted: set[str]) -> Iterator[str]:
    """A message for each. `prompted` names the settings of the prompt that were changed."""
    yield from _with_preset(settings, prompted)
    if is_endpoint(settings.model):
        yield "An endpoint cannot be trained. Name a Hugging Face model or a folder."
    yield from _with_objective(settings)
    if bool(settings.judge) != ("judge" in settings.measured_metrics):
        yield "The metric judge and a judge go together. Give both or neither."
    if prompted and not settings.trains_generator:
        yield "A classifier reads the text as it is, in no input format. Unset the prompt."


def _with_preset(settings: "TrainingSettings", prompted: set[str]) -> Iterator[str]:
    preset = settings.preset
    if preset in get_args(Method) and settings.objective != "teacher_forcing":
        yield f"The preset {preset} is for teacher forcing. Leave the objective unset."
    if preset in ("lopez", "liu") and prompted & {"format", "template"}:
        yield f"The preset {preset} has its own prompt. Give no format or template."
    if (settings.questions_per_line or settings.delimiter) and preset != "lopez":
        yield "questions_per_line and delimiter are for the preset lopez. Choose it, or unset them."
    if settings.clue_model and preset != "liu":
        yield "clue_model is for the preset liu. Choose that, or unset clue_model."


def _with_objective(settings: "TrainingSettings") -> Iterator[str]:
    objective = settings.objective
    is_self_critical = objective == "self_critical"
    changed = settings.model_dump(include={"beta", "gamma"}, exclude_defaults=True)
    if is_self_critical and not settings.reward:
        yield "self_critical needs a reward. Give one, such as qa_loss."
    if settings.reward and not is_self_critical:
        yield "A reward needs the objective self_critical. Choose it, or give no reward."
    if settings.cross_entropy_weight and settings.teaches_format:
        yield "cross_entropy_weight is for dpo and self_critical only. Choose one, or unset it."
    if settings.kl_weight and not is_self_critical:
        yield "kl_weight is for self_critical only. Choose that, or unset kl_weight."
    if "beta" in changed and objective != "dpo":
        yield "beta is for dpo only. Choose that, or unset beta."
    if settings.lora and (objective == "shared_bert" or not settings.trains_generator):
        yield "This objective trains new layers, which LoRA cannot. Unset lora."
    if settings.metrics and not settings.trains_generator:
        yield "A classifier writes no questions for metrics to score. Unset metrics."
    if "gamma" in changed and objective != "biswas":
        yield "gamma is for biswas only. Choose that, or unset gamma."
