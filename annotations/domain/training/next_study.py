"""The study that follows a training on preferences: the new model against its base."""

from typing import Any

from annotations.domain.rating.wording import default_wording
from annotations.domain.studies import lifecycle
from annotations.models import Study, Training
from qgeval.specs.study_tasks import RATING, converted

_OF_A_SEARCH = ("goal", "margin", "deciding_criteria")
_OF_SEVERAL_QUESTIONS = (
    *("questions_per_comparison", "comparisons_per_input"),
    *("gold", "practice", "comprehension"),
)


def draft_next_study(training: Training) -> None:
    """Only their shared inputs are rated, and the new model has none that anyone saw."""
    assert training.base is not None and training.system is not None
    systems = [training.base.name, training.system.name]
    own = {"name": f"{systems[1][:180]} against its base", "systems": systems}
    design = _design_of(training.study) | own | {"shared_inputs": True}
    training.next_study = lifecycle.draft_study(training.project, design)
    training.save(update_fields=["next_study"])


def _design_of(study: Study | None) -> dict[str, Any]:
    """The earlier study's, as far as it suits two systems."""
    if study is None:
        return {}
    if study.state == Study.State.IMPORTED:
        return {"task": "pairwise" if study.compares else RATING}
    design = {key: value for key, value in study.settings.items() if key not in _OF_A_SEARCH}
    if study.task in (RATING, "pairwise"):
        return design
    criteria = converted(design["criteria"], "pairwise", study.spec.language)
    design = {key: value for key, value in design.items() if key not in _OF_SEVERAL_QUESTIONS}
    return design | {"task": "pairwise", "criteria": criteria, "wording": _common_wording(study)}


def _common_wording(study: Study) -> dict[str, str]:
    """Such as its consent text, but not its instructions for ranking."""
    old = default_wording(study.spec.language, study.spec.task)
    new = default_wording(study.spec.language, "pairwise")
    common = {key for key, text in new.items() if old.get(key) == text}
    return {key: text for key, text in study.spec.wording.items() if key in common}
