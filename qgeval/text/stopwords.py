"""Function words."""

import re
from functools import cache

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text import arabic

# A word with its combining marks, and any hyphens, apostrophes or digit separators inside it.
_LETTERS = r"[\w\u0300-\u036f\u064b-\u065f\u0670]+"
WORD = re.compile(rf"{_LETTERS}(?:(?:[-'’]|(?<=\d)[.,](?=\d)){_LETTERS})*")


def is_stop_word(word: str, language: Language) -> bool:
    if word in profile(language).text.not_stop_words:
        return False
    return _key(word) in _stop_words(language)


def remove_stop_words(text: str, language: Language) -> str:
    rules = profile(language).text
    if not rules.stop_words or rules.splits_unspaced_scripts:
        raise QgevalError(
            f"Stop words cannot be removed from {profile(language).name}. "
            "Turn remove_stop_words off."
        )
    kept = WORD.sub(lambda word: "" if is_stop_word(word[0], language) else word[0], text)
    return re.sub(r" {2,}", " ", kept)


@cache
def _stop_words(language: Language) -> set[str]:
    rules = profile(language).text
    keys = {_key(word) for word in rules.stop_words.split()}
    if rules.and_is_prefix:
        keys |= {rules.and_word + key for key in keys}
    return keys


def _key(word: str) -> str:
    return arabic.normalize(word).lower()
