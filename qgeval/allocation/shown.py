"""What raters see of an item."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from unicodedata import normalize

from qgeval.responses.criterion import Criterion, Hidden
from qgeval.responses.shown_task import (
    FURTHER_PASSAGES,
    HISTORY,
    OPTIONS,
    OWN_ANSWER,
    Output,
    ShownTask,
)
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Example
from qgeval.tables.answers import locate_answer
from qgeval.tables.options import listed_texts, options_in

ALWAYS_SHOWN = (FURTHER_PASSAGES, HISTORY, OPTIONS)


def visible_part(task: ShownTask, hides: Collection[Hidden]) -> ShownTask:
    """What a rater, or a model judge, sees of a task for a criterion with these `hides`."""
    outputs = [_visible_output(output, hides) for output in task.outputs]
    return ShownTask(
        passage="" if "passage" in hides else task.passage,
        answer="" if "answer" in hides else task.answer,
        answer_start=None if hides else task.answer_start,
        outputs=outputs,
    )


def criteria_about(task: ShownTask, names: Iterable[str], spec: StudySpec) -> list[Criterion]:
    """These criteria, as they are asked about this task."""
    criteria = spec.on_screen(names, len(task.outputs))
    return [
        criterion.about(visible_part(task, criterion.hides)) if criterion.uses_task else criterion
        for criterion in criteria
    ]


def shown_output(question: str, columns: Mapping[str, str], spec: StudySpec) -> Output:
    """`columns` are the item's further ones."""
    return output_showing(question, columns, spec.show)


def output_showing(question: str, columns: Mapping[str, str], show: Iterable[str]) -> Output:
    names = (*ALWAYS_SHOWN, *show) if columns else ()
    fields = {name: texts_of(name, columns) for name in names}
    return Output(question=question, fields={name: one for name, one in fields.items() if one})


def example_outputs(example: Example) -> list[Output]:
    fields = {OPTIONS: list(example.options)} if example.options else {}
    return [Output(question=question, fields=fields) for question in example.questions]


def example_task(example: Example) -> ShownTask:
    answer_start = locate_answer(example.context, example.answer)
    return ShownTask(example.context, example.answer, answer_start, example_outputs(example))


def appearance(output: Output) -> str:
    """Equal for outputs that a rater cannot tell apart."""
    seen = [output["question"].strip(), sorted(output["fields"].items())]
    return normalize("NFC", json.dumps(seen, ensure_ascii=False))


def context_length(output: Output) -> int:
    """The characters that a rater reads along with the passage."""
    fields = output["fields"]
    return sum(len(text) for name in (FURTHER_PASSAGES, HISTORY) for text in fields.get(name, ()))


def _visible_output(output: Output, hides: Collection[Hidden]) -> Output:
    fields = dict(output["fields"])
    if "passage" in hides:
        # Further passages, a history and other columns would tell what the passage says.
        fields = {name: texts for name, texts in fields.items() if name in (OPTIONS, OWN_ANSWER)}
    if "answer" in hides:
        fields.pop(OWN_ANSWER, None)
    return Output(question=output["question"], fields=fields)


def texts_of(field: str, columns: Mapping[str, str]) -> list[str]:
    """A list in a file is read into the columns `options`, `options_2` and so on."""
    if field == OPTIONS:
        return options_in(columns)
    pattern = re.compile(rf"{re.escape(field)}(?:_(\d+))?", re.IGNORECASE)
    cells = []
    for column, cell in columns.items():
        if match := pattern.fullmatch(column.strip()):
            cells.append((int(match[1] or 1), cell))
    return listed_texts(cell for _, cell in sorted(cells))
