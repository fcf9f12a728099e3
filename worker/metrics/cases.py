"""From an item to what a metric sees of it, and what it lacks."""

import unicodedata
from collections.abc import Collection

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.metrics import Case, MetricSpec, Need
from qgeval.tables.answers import locate_answer
from qgeval.tables.records import Item


def case_of(item: Item, reads: Collection[Need]) -> Case:
    """Blanking the fields that are not read lets more items share one result."""
    record = item.input
    context = _composed(record.context) if "passage" in reads or "span" in reads else ""
    answer = _composed(record.answer).strip() if "answer" in reads or "span" in reads else ""
    start = None
    if answer and context:
        hint = record.answer_start and len(_composed(record.context[: record.answer_start]))
        start = locate_answer(context, answer, hint)
    references = record.references if "reference" in reads else ()
    return Case(
        question=_composed(item.question).strip(),
        context=context,
        answer=answer,
        answer_start=start,
        references=tuple(_composed(text).strip() for text in references if text.strip()),
    )


def lack(spec: MetricSpec, case: Case, language: Language) -> str:
    """Why the metric does not apply to the case; empty if it does."""
    if not spec.is_defined_for(language):
        return f"not defined for {profile(language).name}"
    if "reference" in spec.needs and not case.references:
        return "no reference"
    if "passage" in spec.needs and not case.context.strip():
        return "no passage"
    if ("answer" in spec.needs or "span" in spec.needs) and not case.answer:
        return "no answer"
    if "span" in spec.needs and case.answer_start is None:
        return "the answer is not in the passage"
    return ""


def _composed(text: str) -> str:
    # JSON can carry half a surrogate pair, which no tokeniser accepts.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())
