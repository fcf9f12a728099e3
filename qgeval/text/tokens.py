"""Normalising text and splitting it into words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache

import regex
import snowballstemmer

from qgeval.languages import profile
from qgeval.specs.base import Language

# Byte-order marks, direction marks, soft hyphens and their kind: unseen, yet they split words.
_INVISIBLE = regex.compile(r"\p{Cf}")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
# A letter of Chinese, Japanese, Thai, Lao, Khmer or Burmese, with its marks.
_UNSPACED_LETTER = regex.compile(
    r"(?=\p{L})[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}]\p{M}*"
)


def normalise(text: str, language: Language) -> str:
    """One spelling for texts that a reader would call the same. Case and accents are kept."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    optional_marks = profile(language).text.optional_marks
    return re.sub(optional_marks, "", text) if optional_marks else text


def western_digits(text: str) -> str:
    """١٩٥٨ as 1958. Every character keeps its place."""
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def cased_words(text: str, language: Language) -> list[str]:
    """Runs of letters and digits in any script, without punctuation."""
    return _WORD.findall(spaced(normalise(text, language), language))


def spaced(text: str, language: Language) -> str:
    """Where spaces do not mark words, each character counts as one, as in sacrebleu."""
    if not profile(language).text.splits_unspaced_scripts:
        return text
    return _UNSPACED_LETTER.sub(r" \g<0> ", text)


def words(text: str, language: Language) -> list[str]:
    """The text's words in lower case."""
    return cased_words(text.lower(), language)


@cache
def stemmer(language: Language) -> Callable[[str], str]:
    """Words stay whole in a language that Snowball lacks."""
    algorithm = profile(language).text.stemmer
    if not algorithm:
        return str
    return lru_cache(maxsize=2**15)(snowballstemmer.stemmer(algorithm).stemWord)


def ngram_counts(tokens: list[str]) -> list[Counter[str]]:
    """The counts of the n-grams of each length from 1 to 4."""
    return [
        Counter(" ".join(tokens[start : start + n]) for start in range(len(tokens) - n + 1))
        for n in range(1, 5)
    ]
