"""The n-gram precision behind QSS and ANSS (Biswas et al., 2022, equations 1 and 2)."""

from collections import Counter
from functools import lru_cache
from math import prod

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.tokens import ngram_counts, words


def precision_variant(language: Language) -> str:
    return f"tok:{profile(language).text.word_unit}|n:4|smooth:none"


def ngram_precision(text: str, source: str, language: Language) -> float:
    """The geometric mean of the clipped precisions of orders 1 to 4, or to the text's length."""
    precisions = [
        (ours & theirs).total() / ours.total()
        for ours, theirs in zip(
            ngram_counts(words(text, language)), _source_counts(source, language), strict=True
        )
        if ours
    ]
    return float(prod(precisions) ** (1 / len(precisions))) if precisions else 0.0


@lru_cache(maxsize=8)
def _source_counts(source: str, language: Language) -> list[Counter[str]]:
    return ngram_counts(words(source, language))
