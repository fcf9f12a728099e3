"""Reading the examples of a generator's prompt from a table of inputs."""

from itertools import islice
from typing import Any, Unpack

from qgeval.specs.base import SpecError
from qgeval.specs.generation import MOST_EXAMPLES
from qgeval.specs.reading import Reading
from qgeval.tables.inputs import read_inputs
from qgeval.tables.source import Source


def read_examples(source: Source, **reading: Unpack[Reading]) -> list[dict[str, Any]]:
    """The value of the setting `examples`. Each input is shown with its reference questions."""
    examples = []
    for number, row in enumerate(islice(read_inputs(source, **reading), MOST_EXAMPLES + 1), 1):
        if not row.references:
            raise SpecError({"examples": f"Example {number} has no question. Add that column."})
        texts = {"context": row.context, "answer": row.answer, "question": row.references}
        examples.append(texts | {"columns": row.extra})
    if len(examples) > MOST_EXAMPLES:
        raise SpecError({"examples": f"Give at most {MOST_EXAMPLES} examples."})
    return examples
