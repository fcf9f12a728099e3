"""A judge's prompt, and the form of reply that it asks for.

What many prompts share comes first: the passage, then the criterion, and the question last. A
local model then reads the shared part once, and services charge less for it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from unicodedata import normalize

from qgeval.judging.options import options_of
from qgeval.responses.criterion import Criterion
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.shown_task import FURTHER_PASSAGES, HISTORY, OPTIONS, OWN_ANSWER, ShownTask
from qgeval.responses.slider import SliderCriterion
from qgeval.specs import operator
from qgeval.specs.judge import PLACEHOLDER, JudgeSettings

REASON = "reason"
_FIELD_TITLES = {HISTORY: "Conversation so far", OPTIONS: "Options", OWN_ANSWER: "Answer"}


def judge_prompt(task: ShownTask, criteria: Sequence[Criterion], settings: JudgeSettings) -> str:
    reply = _reply_instruction(criteria, settings)
    if settings.judge_prompt:
        body = [_filled(settings.judge_prompt, task, criteria), reply]
    else:
        body = [
            task.passage and f"Passage: {task.passage}",
            *_background(task),
            task.answer and f"Answer: {task.answer}",
            _assignment(task, criteria),
            *map(_explained, criteria),
            reply,
            *_questions(task),
        ]
    prompt = "\n\n".join(filter(None, [settings.judge_instructions, *body]))
    # JSON can carry half a surrogate pair, which no tokeniser accepts.
    return normalize("NFC", prompt.encode(errors="replace").decode())


def reply_key(criterion: Criterion) -> str:
    return "score" if isinstance(criterion, NumericCriterion) else "choice"


def reply_opening(criterion: Criterion) -> str:
    """What a local model writes before its number."""
    return f"{reply_key(criterion).capitalize()}:"


def reply_schema(criteria: Sequence[Criterion], settings: JudgeSettings) -> dict[str, Any]:
    """For a service's structured output. The reason comes first, so that it informs the number."""
    schemas = {}
    for criterion in criteria:
        reason = {REASON: {"type": "string"}} if settings.judge_rationale else {}
        number = {"type": "integer", "enum": list(options_of(criterion))}
        schemas[criterion.name] = _strict_object({**reason, reply_key(criterion): number})
    return _strict_object(schemas) if len(criteria) > 1 else schemas[criteria[0].name]


def _strict_object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def _filled(template: str, task: ShownTask, criteria: Sequence[Criterion]) -> str:
    passage = "\n\n".join(filter(None, [task.passage, *_background(task)]))
    values = {
        "passage": passage,
        "context": passage,
        "answer": task.answer,
        "question": "\n\n".join(_questions(task)).removeprefix("Question: "),
        "criterion": "\n\n".join(map(_explained, criteria)),
        "title": criteria[0].title,
        "definition": criteria[0].definition,
        "scale": _scale(criteria[0]),
    }
    return PLACEHOLDER.sub(lambda match: values[match[1]], template).strip()


def _background_fields(task: ShownTask) -> dict[str, list[str]]:
    return {name: texts for name, texts in task.shared_fields.items() if name != OPTIONS}


def _background(task: ShownTask) -> Iterator[str]:
    for name, texts in _background_fields(task).items():
        yield _field(name, texts)


def _questions(task: ShownTask) -> Iterator[str]:
    shown_already = _background_fields(task)
    for number, output in enumerate(task.outputs, 1):
        title = "Question" if len(task.outputs) == 1 else f"Question {number}"
        lines = [f"{title}: {output['question']}"]
        for name, texts in output["fields"].items():
            if name not in shown_already and any(texts):
                lines.append(_field(name, texts))
        yield "\n".join(lines)


def _field(name: str, texts: Sequence[str]) -> str:
    if name == FURTHER_PASSAGES:
        return "\n\n".join(f"Passage {number}: {text}" for number, text in enumerate(texts, 2))
    title = _FIELD_TITLES.get(name, name)
    if len(texts) == 1:
        return f"{title}: {texts[0]}"
    return "\n- ".join([f"{title}:", *texts])


def _assignment(task: ShownTask, criteria: Sequence[Criterion]) -> str:
    on = "this criterion" if len(criteria) == 1 else "each of these criteria"
    if len(task.outputs) > 1:
        return f"Compare the two questions below on {on}."
    return f"Judge the question below on {on}."


def _explained(criterion: Criterion) -> str:
    return f"{criterion.title}: {criterion.definition}\n{_scale(criterion)}"


def _scale(criterion: Criterion) -> str:
    lines = []
    for number, option in options_of(criterion).items():
        if option.label:
            lines.append(f"{number}: {option.label}")
        elif not isinstance(criterion, SliderCriterion):
            lines.append(str(number))
    return "\n".join(lines)


def _reply_instruction(criteria: Sequence[Criterion], settings: JudgeSettings) -> str:
    if not operator.is_endpoint(settings.judge):
        (criterion,) = criteria
        number = f'"{reply_opening(criterion)}" and {_allowed(criterion)}'
        if settings.judge_rationale:
            return f"Give your reason in a sentence or two. Then write {number}."
        return f"Reply with {number}."
    forms = {criterion.name: _json_form(criterion, settings) for criterion in criteria}
    if len(criteria) == 1:
        return f"Reply with JSON only: {forms[criteria[0].name]}"
    entries = ",\n".join(f"{json.dumps(name)}: {form}" for name, form in forms.items())
    return f"Reply with JSON only, with the criteria in the order given:\n{{{entries}}}"


def _json_form(criterion: Criterion, settings: JudgeSettings) -> str:
    reason = f'"{REASON}": "<a sentence or two>", ' if settings.judge_rationale else ""
    return f'{{{reason}"{reply_key(criterion)}": <{_allowed(criterion)}>}}'


def _allowed(criterion: Criterion) -> str:
    if criterion.kind == "pairwise":
        return "1 or 2 for the better question, or 0 if they are about the same"
    numbers = list(options_of(criterion))
    return f"a whole number from {numbers[0]} to {numbers[-1]}"
