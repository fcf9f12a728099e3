"""What can be refused about a training run without loading a model."""

from qgeval.errors import QgevalError
from qgeval.languages import check_language, profile
from qgeval.specs import formats
from qgeval.specs.base import Language
from qgeval.specs.calibration import read_record
from qgeval.specs.metrics import CALIBRATED, Need, find_metric, is_calibrated
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Input
from qgeval.text.question_types import has_types, why_no_types


def check_training(settings: TrainingSettings, splits: Splits, language: Language) -> None:
    """Raise QgevalError if these settings cannot work on this data."""
    check_language(language)
    for name in settings.measured_metrics:
        if not find_metric(name).is_defined_for(language):
            use = "reward" if name in settings.reward_weights else "metric"
            raise QgevalError(f"The {use} {name} is not defined for {profile(language).name}.")
    # A metric that has no default model raises here.
    settings.model_names(language)
    if any(map(is_calibrated, settings.measured_metrics)):
        record = read_record(settings.reward_models[CALIBRATED])
        record.check_use(settings.measured_metrics, language)
    if settings.objective == "dpo" and splits.unit == "input":
        raise QgevalError(
            "DPO is validated and tested on other passages than it learns from. Give preferences "
            "on at least 3 passages."
        )
    if settings.method == "liu" and not has_types(language):
        raise QgevalError(f"{why_no_types(language)}, so the preset liu cannot tell styles apart.")
    needs = needs_of(settings)
    parts = {"training": splits.train, "validation": splits.validation, "test": splits.test}
    for name, inputs in parts.items():
        lacks = [lack(source, needs) for source in inputs]
        if all(lacks):
            reason = lacks[0] if lacks else "there is none"
            raise QgevalError(f"No {name} input can be used for {settings.objective}: {reason}.")
    if settings.objective == "qpp" and not all(
        any(len(source.references) > 1 for source in inputs) for inputs in parts.values()
    ):
        raise QgevalError(
            "QPP learns from paraphrases: give a file of question pairs, or inputs that have "
            "several references. A paraphrase classifier from the hub needs no training."
        )


def needs_of(settings: TrainingSettings) -> set[Need]:
    """What an input must have for the objective, the rewards and the chosen format."""
    needs = {need for name in settings.reward_weights for need in find_metric(name).needs}
    if any(map(is_calibrated, settings.reward_weights)):
        needs |= read_record(settings.reward_models[CALIBRATED]).needs
    if settings.imitation_weight:
        needs.add("reference")
    named = "" if settings.format == "auto" else formats.TEMPLATES.get(settings.format, "")
    used = formats.placeholders(settings.template or named)
    if "answer" in used or settings.objective in ("ca_rel", "caq_rel") or settings.method == "yue":
        needs.add("answer")
    if "before" in used or settings.method == "liu":
        needs.add("span")
    return needs


def lack(source: Input, needs: set[Need]) -> str:
    """Why the input cannot be trained on; empty if it can."""
    if "reference" in needs and not source.references:
        return "it has no reference question"
    if needs & {"answer", "span"} and not source.answer:
        return "it has no answer"
    if "span" in needs and source.answer_start is None:
        return "its answer is not in its passage"
    return ""
