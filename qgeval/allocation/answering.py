"""What changes about a task when raters answer it: its options are shuffled, and it is scored."""

from collections.abc import Mapping
from random import Random

from qgeval.responses.answer import OPTION, RIGHT, SPAN, TYPED
from qgeval.responses.criterion import Value
from qgeval.responses.shown_task import OPTIONS, Output, ShownTask
from qgeval.specs.base import Language
from qgeval.specs.study import StudySpec
from qgeval.text.answer_keys import (
    option_named,
    refers_to_letters,
    refers_to_the_above,
    without_labels,
)
from qgeval.text.answer_overlap import answer_f1

# A marked or typed answer is right if it shares this much with the expected one.
LEAST_F1 = 0.5


def with_options_shuffled(task: ShownTask, seed: str) -> ShownTask:
    """The order depends on nothing but the seed, the question and the options' texts."""
    if not task.options:
        return task
    options = _shuffled(without_labels(task.options), f"{seed} {task.question}")
    fields = task.outputs[0]["fields"] | {OPTIONS: options}
    # An answer such as "B" would name another option after the shuffle.
    answer = option_named(task.answer, task.options) or task.answer
    answer_start = task.answer_start if answer == task.answer else None
    output = Output(question=task.question, fields=fields)
    return ShownTask(task.passage, answer, answer_start, [output])


def _shuffled(options: list[str], seed: str) -> list[str]:
    if any(map(refers_to_letters, options)):
        return options
    # Sorted first, since files often list the right option first.
    options = sorted(set(options))
    Random(f"{seed} {options}").shuffle(options)
    return sorted(options, key=refers_to_the_above)


def with_answers_scored(
    values: Mapping[str, Value], task: ShownTask, spec: StudySpec
) -> dict[str, Value]:
    scored = dict(values)
    for name in spec.answering:
        if scored.get(name) is not None:
            scored[name] = _scored(scored[name], task.answer, spec.language)
    return scored


def why_not_scorable(task: ShownTask) -> str:
    """Empty if a rater's answer to the task can be told right or wrong."""
    if not task.answer:
        return "no answer"
    if task.options and option_named(task.answer, task.options) is None:
        return "an answer that is neither one of its options nor the letter of one"
    return ""


def _scored(value: Value, key: str, language: Language) -> Value:
    if value["by"] in (SPAN, TYPED):
        f1 = answer_f1(value["text"], key, language)
        return value | {"f1": round(f1, 4), RIGHT: f1 >= LEAST_F1}
    return value | {RIGHT: value["by"] == OPTION and value["text"] == key}
