"""Telling that texts are not in the stated language, with py3langid.

A wrong accusation would stop right work, so a doubtful text counts for the stated language.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

import regex

from qgeval.languages.tags import Tag, parse_tag
from qgeval.specs.base import Language

# Short texts do not tell these from the more widely written language.
_COUNTED_AS = {"ary": "ar", "arz": "ar", "hbo": "he", "pcm": "en", "wuu": "zh", "yue": "zh"}
# Each may pass for another of its set.
_CLOSE_LANGUAGES = ({"bs", "hr", "sr"}, {"id", "ms"}, {"nn", "no"})
# Placeholders and identifiers pass for Latin and for "no language".
_NEVER_BLAMED = {"la", "zxx"}
_MIXTURE = "mul"
# A language's least probability, and how many times that of the stated one. The second pair is
# for a language that shares a short text with its relatives, as Hindi does with Nepali and Marathi.
_PLAIN = ((0.5, 10), (0.05, 1000))
# In UTF-8, where a Chinese character takes about as much as the letters that would say the same.
_FEWEST_BYTES = 15
_FEWEST_BYTES_IN_ALL = 40
# Capitalised words may be names, which say nothing of the language around them.
_COMMON_WORD = regex.compile(r"(?<![\p{L}\p{M}])[\p{Ll}\p{Lo}][\p{L}\p{M}]*")


def can_detect(language: Language) -> bool:
    """The library knows each language in its usual script only: not Hindi in Latin letters."""
    tag = parse_tag(language)
    if tag.language == _MIXTURE:
        return False
    is_usual = tag.likely_script in (Tag(tag.language).likely_script, "Hant")
    return is_usual and _counted_as(language) in _tags().values()


def written_in(texts: Iterable[str], stated: Language) -> Language | None:
    """The stated language, or the one that most texts are plainly in. None for too little text."""
    sized = [(text, len("".join(_COMMON_WORD.findall(text)).encode())) for text in texts]
    telling = [(text, size) for text, size in sized if size >= _FEWEST_BYTES]
    if not telling:
        return None
    chances = [_chances(text) for text, _ in telling]
    likeliest = max(chances[0], key=lambda tag: sum(one[tag] for one in chances))
    count = sum(_is_plainly_in(likeliest, stated, one) for one in chances)
    if likeliest in _NEVER_BLAMED or 3 * count <= 2 * len(chances):
        return stated
    return likeliest if sum(size for _, size in telling) >= _FEWEST_BYTES_IN_ALL else None


def _chances(text: str) -> dict[Language, float]:
    chances: dict[Language, float] = defaultdict(float)
    for label, chance in _identifier().rank(text):
        chances[_tags()[label]] += chance
    return chances


def _is_plainly_in(language: Language, stated: Language, chances: dict[Language, float]) -> bool:
    theirs = sum(chances[tag] for tag in _alike(language))
    ours = sum(chances[tag] for tag in _alike(_counted_as(stated)))
    return any(theirs >= max(least, times * ours) for least, times in _PLAIN)


def _counted_as(tag: str) -> str:
    language = parse_tag(tag).language
    return _COUNTED_AS.get(language, language)


def _alike(language: str) -> set[str]:
    return next((group for group in _CLOSE_LANGUAGES if language in group), {language})


@cache
def _tags() -> dict[str, Language]:
    """By the library's labels, some of which are older spellings."""
    return {label: _counted_as(label) for label in _identifier().labels}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
