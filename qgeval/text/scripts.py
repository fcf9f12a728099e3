"""What a text's letters say about its language and direction."""

from functools import cache

import regex

from qgeval.languages import LANGUAGE_TAGS, profile
from qgeval.specs.base import Language

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_RIGHT_TO_LEFT_WORD = regex.compile(_RIGHT_TO_LEFT.pattern + r"(?<=\p{L})\S*")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_PARTS_OF_SCRIPTS = {
    "Hans": ["Hani"],
    "Hant": ["Hani"],
    "Jpan": ["Hani", "Hira", "Kana"],
    "Kore": ["Hani", "Hang"],
}


def is_right_to_left(text: str) -> bool:
    """By most of its letters. Browsers go by the first, but Arabic may open with "NASA"."""
    return len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def right_to_left_words(text: str) -> int:
    if text.isascii():
        return 0
    return len(_RIGHT_TO_LEFT_WORD.findall(text))


def language_by_script(text: str, stated: Language) -> Language:
    """The stated language, unless the text is mostly in the script of another."""
    if text.isascii() or not profile(stated).script:
        return stated
    fewest = max(_letter_count(text, "Latn"), _letter_count(text, profile(stated).script))
    for tag in LANGUAGE_TAGS:
        if _letter_count(text, profile(tag).script) > fewest:
            return tag
    return stated


def wrong_language(text: str, stated: Language) -> str:
    """Such as "in Arabic, but the language is English". Empty if the script suits the language."""
    written = language_by_script(text, stated)
    if written == stated:
        return ""
    return f"in {profile(written).name}, but the language is {profile(stated).name}"


def _letter_count(text: str, script: str) -> int:
    return len(_letters_of(script).findall(text))


@cache
def _letters_of(script: str) -> regex.Pattern[str]:
    parts = _PARTS_OF_SCRIPTS.get(script, [script])
    try:
        return regex.compile("|".join(rf"\p{{Script={part}}}" for part in parts))
    except regex.error:
        # Unicode does not tell this script from others, so any letter may belong to it.
        return regex.compile(r"\p{L}")
