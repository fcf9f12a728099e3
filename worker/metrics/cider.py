"""CIDEr-D (Vedantam et al., 2015), the variant that the COCO evaluation code calls CIDEr."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from math import exp, hypot, log
from statistics import fmean

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.metrics import METRICS, Case
from qgeval.tables.records import Input
from qgeval.text.tokens import ngram_counts, words
from worker.metrics.family import Family, Result
from worker.metrics.reference_corpus import ReferenceCorpus

_SIGMA = 6


class Cider(Family):
    """An n-gram's weight comes from how many inputs of the whole corpus have it in a reference."""

    def __init__(self, corpus: Callable[[], Iterable[Input]], language: Language) -> None:
        super().__init__({"cider": METRICS["cider"]}, language)
        self._corpus = ReferenceCorpus.of(corpus())

    def variant(self, column: str) -> str:
        unit = profile(self.language).text.word_unit
        return f"cider-d|tok:{unit}|corpus:{self._corpus.signature}"

    def obstacle(self, case: Case) -> str:
        if len(self._corpus.references) < 2:
            return "CIDEr needs the references of several inputs"
        return super().obstacle(case)

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        return [{"cider": self._score(case)} for case in cases]

    @cached_property
    def _frequencies(self) -> Counter[str]:
        return _document_frequencies(self._corpus, self.language)

    def _score(self, case: Case) -> float:
        length, ours = self._vectors(case.question)
        similarities = []
        for reference in case.references:
            reference_length, theirs = self._vectors(reference)
            penalty = exp(-((length - reference_length) ** 2) / (2 * _SIGMA**2))
            similarities.append(penalty * fmean(map(_clipped_cosine, ours, theirs)))
        return 10 * min(1.0, fmean(similarities))

    def _vectors(self, text: str) -> tuple[int, list[dict[str, float]]]:
        total, frequencies = len(self._corpus.references), self._frequencies
        orders = ngram_counts(words(text, self.language))
        vectors = [
            {gram: count * log(total / frequencies.get(gram, 1)) for gram, count in counts.items()}
            for counts in orders
        ]
        # COCO's code takes the number of bigrams for the length.
        return orders[1].total(), vectors


# A worker scores one corpus in many chunks.
@lru_cache(maxsize=1)
def _document_frequencies(corpus: ReferenceCorpus, language: Language) -> Counter[str]:
    frequencies: Counter[str] = Counter()
    for references in corpus.references:
        orders = (counts for text in references for counts in ngram_counts(words(text, language)))
        frequencies.update(set().union(*orders))
    return frequencies


def _clipped_cosine(ours: dict[str, float], theirs: dict[str, float]) -> float:
    product = sum(
        min(ours[gram], weight) * weight for gram, weight in theirs.items() if gram in ours
    )
    return product / (hypot(*ours.values()) * hypot(*theirs.values())) if product else 0.0
