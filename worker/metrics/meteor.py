"""METEOR (Banerjee and Lavie, 2005) through NLTK, with or without WordNet's synonyms."""

from collections.abc import Sequence
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

from nltk.corpus import wordnet
from nltk.stem import PorterStemmer
from nltk.translate.meteor_score import meteor_score

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.signatures import versions
from qgeval.specs.base import Language
from qgeval.specs.metrics import METRICS
from qgeval.text.tokens import stemmer, words

_NO_SYNONYMS = SimpleNamespace(synsets=lambda word: ())


def meteor(
    text: str, references: Sequence[str], language: Language, *, synonyms: bool = False
) -> float:
    score = meteor_score(
        [words(reference, language) for reference in references],
        words(text, language),
        stemmer=_stemmer(language),
        wordnet=wordnet if synonyms else _NO_SYNONYMS,
    )
    return float(score)


def meteor_variant(language: Language, *, synonyms: bool = False) -> str:
    rules = profile(language).text
    snowball = versions("snowballstemmer") if rules.stemmer else "none"
    stems = "porter" if rules.porter_stemmer else snowball
    has_wordnet = synonyms and METRICS["meteor_wordnet"].is_defined_for(language)
    source = f"wordnet-{_wordnet_version()}" if has_wordnet else "none"
    return f"tok:{rules.word_unit}|stem:{stems}|synonyms:{source}|{versions('nltk')}"


@cache
def _wordnet_version() -> str:
    try:
        return str(wordnet.get_version())
    except LookupError:
        raise QgevalError(
            "meteor_wordnet needs WordNet. Run: python -m nltk.downloader wordnet. "
            "Or use meteor, which matches words and stems only."
        ) from None


@cache
def _stemmer(language: Language) -> Any:
    if profile(language).text.porter_stemmer:
        return SimpleNamespace(stem=lru_cache(maxsize=2**15)(PorterStemmer().stem))
    return SimpleNamespace(stem=stemmer(language))
