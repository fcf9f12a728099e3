"""Attention checks for a study in which raters answer the questions."""

import re
from random import Random

from annotations.models import Task
from qgeval.responses.answer import AnswerCriterion
from qgeval.responses.shown_task import OPTIONS
from qgeval.specs.study import StudySpec
from qgeval.text.answer_keys import without_labels

_LONG_WORD = re.compile(r"(?<!\S)[^\W\d_]{4,20}(?![^\s.,،])")


def checked_criterion(spec: StudySpec) -> AnswerCriterion:
    """The one with the passage, if there is one."""
    return min(spec.answering.values(), key=lambda criterion: criterion.is_guess)


def answer_to_tell(task: Task, criterion: AnswerCriterion, rng: Random) -> str:
    """Drawn at random, since the task's own answer would give that away."""
    options = task.outputs[0]["fields"].get(OPTIONS)
    if options:
        return rng.choice(without_labels(options))
    can_be_marked = task.passage.text and not criterion.is_guess
    text = task.passage.text if can_be_marked else task.question
    return str(rng.choice(_LONG_WORD.findall(text) or text.split() or ["7"]))
