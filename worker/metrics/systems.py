"""Figures that belong to a system and not to any one item: corpus BLEU and chrF, and diversity."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import pairwise, zip_longest
from math import log2

from qgeval.specs.base import Language
from qgeval.tables.records import Item
from qgeval.tables.references import without_references
from qgeval.text import overlap
from qgeval.text.question_types import QUESTION_TYPES, has_types, question_type
from qgeval.text.tokens import words
from worker.metrics.cases import case_of
from worker.metrics.distinct import Distinct

CORPUS_METRICS = ("bleu1", "bleu2", "bleu3", "bleu4", "chrf")

Figures = dict[str, float | None]


class SystemFigures:
    """Running sums over each system's kept items. No item is remembered."""

    def __init__(
        self,
        language: Language,
        metrics: Collection[str] = CORPUS_METRICS,
        reference_systems: Collection[str] = (),
    ) -> None:
        self._reference_systems = reference_systems
        wanted = [name for name in CORPUS_METRICS if name in metrics]
        self._systems: dict[str, _Sums] = defaultdict(lambda: _Sums(language, wanted))

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.status == "kept":
                is_reference = item.system in self._reference_systems
                self._systems[item.system].add(without_references(item) if is_reference else item)

    def figures(self) -> dict[str, Figures]:
        return {system: sums.figures() for system, sums in sorted(self._systems.items())}


def system_figures(
    items: Iterable[Item],
    language: Language,
    metrics: Collection[str] = CORPUS_METRICS,
    reference_systems: Collection[str] = (),
) -> dict[str, Figures]:
    """For each system, its figures by name; None where one is undefined."""
    sums = SystemFigures(language, metrics, reference_systems)
    sums.add(items)
    return sums.figures()


class _Sums:
    def __init__(self, language: Language, metrics: list[str]) -> None:
        self._language, self._metrics = language, metrics
        self._bleu: list[int] = []
        self._chrf: list[int] = []
        self._with_reference = 0
        self._types: Counter[str] = Counter()
        self._words, self._bigrams, self._questions = Distinct(), Distinct(), Distinct()

    def add(self, item: Item) -> None:
        case = case_of(item, {"reference"})
        tokens = words(case.question, self._language)
        self._types[question_type(case.question, self._language)] += 1
        self._words.add(tokens)
        self._bigrams.add(map(" ".join, pairwise(tokens)))
        self._questions.add([" ".join(tokens)])
        if case.references:
            self._with_reference += 1
            texts = case.question, case.references, self._language
            if any(name.startswith("bleu") for name in self._metrics):
                self._bleu = _summed(self._bleu, overlap.bleu_counts(*texts))
            if "chrf" in self._metrics:
                self._chrf = _summed(self._chrf, overlap.chrf_counts(*texts))

    def figures(self) -> Figures:
        count = self._types.total()
        types = self._type_figures()
        return {
            "items": count,
            "with_reference": self._with_reference,
            **{f"corpus_{name}": self._corpus_score(name) for name in self._metrics},
            "mean_length": self._words.total / count,
            "distinct_1": self._words.share(),
            "distinct_2": self._bigrams.share(),
            "distinct_questions": self._questions.share(),
            **(types if has_types(self._language) else dict.fromkeys(types)),
        }

    def _type_figures(self) -> Figures:
        shares = {kind: self._types[kind] / self._types.total() for kind in QUESTION_TYPES}
        return {
            "type_entropy": sum(share * log2(1 / share) for share in shares.values() if share),
            **{f"type_{'_'.join(words(kind, 'en'))}": share for kind, share in shares.items()},
        }

    def _corpus_score(self, name: str) -> float | None:
        if not self._with_reference:
            return None
        if name == "chrf":
            return overlap.chrf(self._chrf)
        return overlap.bleu(self._bleu, int(name.removeprefix("bleu")))


def _summed(first: list[int], second: list[int]) -> list[int]:
    return [a + b for a, b in zip_longest(first, second, fillvalue=0)]
