"""Liu et al.'s filter: the sentence must entail the pair, and a reader must find the answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.records import Item
from qgeval.text.answer_overlap import answer_f1
from worker.generation.methods.chunks import sentence_around
from worker.generation.methods.clue_sampler import answer_of
from worker.runtime.classifier import Classifier
from worker.runtime.hub import Checkpoint, fetch
from worker.runtime.reader import Reader
from worker.runtime.vocabulary import covers

# Entailment models learn from statements, and doubt even good questions: at 0.5, most are lost.
_MIN_ENTAILMENT = 0.05
_MIN_ANSWER_F1 = 0.9


class _Check(NamedTuple):
    name: str
    minimum: float
    model: Checkpoint
    measure: Callable[[Sequence[Item], Checkpoint, Language], list[float]]
    reason: str


class PairFilter:
    def __init__(self, settings: GenerationSettings, language: Language) -> None:
        self._language = language
        self._checks: list[_Check] = []
        entailment, f1 = settings.min_entailment, settings.min_answer_f1
        if minimum := _MIN_ENTAILMENT if entailment is None else entailment:
            model = _model(settings.entailment_model, "entailment", language)
            self._checks.append(_Check("entailment", minimum, model, _entailment, "not entailed"))
        if minimum := _MIN_ANSWER_F1 if f1 is None else f1:
            model = _model(settings.answer_model, "reader", language)
            reason = "the reader gives another answer"
            self._checks.append(_Check("reader_f1", minimum, model, _reader_f1, reason))

    @property
    def signature_parts(self) -> list[str]:
        return [f"{one.name}:{one.model.signature}>={one.minimum}" for one in self._checks]

    def apply(self, items: Sequence[Item]) -> list[Item]:
        """The same items, with each check's value as a column. Those that fail one are dropped."""
        checked = list(items)
        for check in self._checks:
            live = [index for index, item in enumerate(checked) if item.status == "kept"]
            values = check.measure([checked[index] for index in live], check.model, self._language)
            for index, value in zip(live, values, strict=True):
                item = checked[index]
                if value < check.minimum:
                    item = replace(item, status="dropped", reason=check.reason)
                checked[index] = replace(item, extra=item.extra | {check.name: f"{value:.3f}"})
        return checked


def _model(chosen: str | None, role: str, language: Language) -> Checkpoint:
    model = fetch(chosen or profile(language).models[role])
    if not covers(model, language):
        raise QgevalError(
            f"The {role} model {model.name} does not read {profile(language).name}. "
            "Choose a multilingual one."
        )
    return model


def _entailment(items: Sequence[Item], model: Checkpoint, language: Language) -> list[float]:
    pairs = []
    for item in items:
        source = item.input
        start, end = sentence_around(source.context, answer_of(source), language)
        pairs.append((source.context[start:end], f"{item.question} {source.answer}"))
    return Classifier(model).entailment(pairs)


def _reader_f1(items: Sequence[Item], model: Checkpoint, language: Language) -> list[float]:
    readings = Reader(model).read([(item.question, item.input.context) for item in items])
    return [
        answer_f1(reading.best.text, item.input.answer, language) if reading else 0.0
        for item, reading in zip(items, readings, strict=True)
    ]
