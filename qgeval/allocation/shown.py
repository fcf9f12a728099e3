"""What raters see of an item besides its passage and answer."""

import json
import re
from collections.abc import Mapping
from unicodedata import normalize

from typing_extensions import TypedDict

from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Example
from qgeval.tables.cells import CellError, to_texts

# Shown wherever items have them. Here `context` holds the passages after the first.
FURTHER_PASSAGES, HISTORY, OPTIONS = "context", "history", "options"
ALWAYS_SHOWN = (FURTHER_PASSAGES, HISTORY, OPTIONS)
# A field that only compared questions have, where their answers differ.
OWN_ANSWER = "answer"


class Output(TypedDict):
    question: str
    # The texts of each further field that is shown, such as one for each answer option.
    fields: dict[str, list[str]]


def shown_output(question: str, columns: Mapping[str, str], spec: StudySpec) -> Output:
    """`columns` are the item's further ones."""
    names = (*ALWAYS_SHOWN, *spec.show) if columns else ()
    fields = {name: _texts_of(name, columns) for name in names}
    return Output(question=question, fields={name: one for name, one in fields.items() if one})


def example_outputs(example: Example) -> list[Output]:
    return [Output(question=question, fields={}) for question in example.questions]


def appearance(output: Output) -> str:
    """Equal for outputs that a rater cannot tell apart."""
    seen = [output["question"].strip(), sorted(output["fields"].items())]
    return normalize("NFC", json.dumps(seen, ensure_ascii=False))


def context_length(output: Output) -> int:
    """The characters that a rater reads along with the passage."""
    fields = output["fields"]
    return sum(len(text) for name in (FURTHER_PASSAGES, HISTORY) for text in fields.get(name, ()))


def _texts_of(field: str, columns: Mapping[str, str]) -> list[str]:
    """A list in a file is read into the columns `options`, `options_2` and so on."""
    pattern = re.compile(rf"{re.escape(field)}(?:_(\d+))?", re.IGNORECASE)
    cells = []
    for column, cell in columns.items():
        if match := pattern.fullmatch(column.strip()):
            cells.append((int(match[1] or 1), cell))
    texts = [text.strip() for _, cell in sorted(cells) for text in _listed_in(cell)]
    return [text for text in texts if text]


def _listed_in(cell: str) -> list[str]:
    try:
        return to_texts(cell)
    except CellError:
        return [cell]
