"""Comparing answers as SQuAD's evaluation does, with each language's own articles."""

import string
from collections import Counter

import regex

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.tokens import normalise, spaced, western_digits

_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)
_PUNCTUATION = regex.compile(r"\p{P}")


def exact_match(found: str, expected: str, language: Language) -> float:
    return float(_tokens(found, language) == _tokens(expected, language))


def answer_f1(found: str, expected: str, language: Language) -> float:
    ours, theirs = Counter(_tokens(found, language)), Counter(_tokens(expected, language))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


def _tokens(answer: str, language: Language) -> list[str]:
    rules = profile(language).text
    text = western_digits(normalise(answer, language))
    text = text.lower().translate(_ASCII_PUNCTUATION)
    if not rules.squad_punctuation:
        text = _PUNCTUATION.sub("", text)
    if rules.articles:
        text = regex.sub(rules.articles, " ", text)
    return spaced(text, language).split()
