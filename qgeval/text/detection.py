"""Telling that texts are not in the stated language, with py3langid.

A wrong accusation would stop right work, so a doubtful text counts for the stated language.
"""

from collections import Counter, defaultdict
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
_TIMES_AS_LIKELY = 10
_LEAST_PROBABILITY = 0.5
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
    found: Counter[Language] = Counter()
    evidence = 0
    for text in texts:
        size = len("".join(_COMMON_WORD.findall(text)).encode())
        if size >= _FEWEST_BYTES:
            found[_language_of(text, stated)] += 1
            evidence += size
    if not found:
        return None
    commonest = found.most_common(1)[0][0]
    count = sum(found[tag] for tag in _alike(commonest))
    if commonest == stated or 3 * count <= 2 * found.total():
        return stated
    return commonest if evidence >= _FEWEST_BYTES_IN_ALL else None


def _language_of(text: str, stated: Language) -> Language:
    chances: dict[Language, float] = defaultdict(float)
    for label, chance in _identifier().rank(text):
        chances[_tags()[label]] += chance
    likeliest = max(chances, key=chances.__getitem__)
    theirs = sum(chances[tag] for tag in _alike(likeliest))
    ours = sum(chances[tag] for tag in _alike(_counted_as(stated)))
    is_plain = theirs >= max(_LEAST_PROBABILITY, _TIMES_AS_LIKELY * ours)
    return likeliest if is_plain and likeliest not in _NEVER_BLAMED else stated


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
