"""What a question asks for, told from its question word."""

from collections.abc import Iterator
from functools import cache

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.tokens import words

Words = tuple[str, ...]

_BARE_ALEF = str.maketrans("أإآ", "ااا")
_LONGEST_PHRASE = 4
# The words that may precede an opening question word: "In which", "O que".
_LEAD_IN = 1

QUESTION_TYPES = (
    "what",
    "which",
    "who",
    "when",
    "where",
    "why",
    "how",
    "how many",
    "yes/no",
    "other",
)


def has_types(language: Language) -> bool:
    return bool(profile(language).text.question_phrases)


def why_no_types(language: Language) -> str:
    return f"qgeval has no list of question words for {profile(language).name}"


def question_type(question: str, language: Language) -> str:
    """One of QUESTION_TYPES, named in English for every language. Empty without `has_types`.

    A question word that opens the question decides. Otherwise the last one does, as those before
    it tend to be relative pronouns: "The man who built it was born where?"
    """
    if not has_types(language):
        return ""
    phrases, openers = _lookups(language)
    tokens = _tokens(question, language)
    found = list(_phrases_in(tokens, phrases))
    after_comma = _tokens(question.partition(",")[2], language)
    conjunctions = profile(language).text.conjunctions_that_ask
    if tokens and tokens[0] in conjunctions and after_comma[:1] in phrases:
        # "When the war ended, who was king?"
        return next(_phrases_in(after_comma, phrases))[1]
    start, kind = found[0] if found else (len(tokens), "other")
    if start > 0 and tokens[:1] in openers:
        return openers[tokens[:1]]
    return kind if start <= _LEAD_IN or not found else found[-1][1]


def _phrases_in(tokens: Words, phrases: dict[Words, str]) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(tokens):
        candidates = (tokens[start : start + n] for n in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((known for known in candidates if known in phrases), ())
        if phrase:
            yield start, phrases[phrase]
        start += len(phrase) or 1


def is_question_word(word: str, language: Language, *, first: bool) -> bool:
    """Whether this word asks; some do so only when they come `first`."""
    phrases, openers = _lookups(language)
    key = (word.lower().translate(_BARE_ALEF),)
    if len(word) == 1 and word in profile(language).text.question_characters:
        return True
    return key in phrases or (first and key in openers)


def _tokens(text: str, language: Language) -> Words:
    return tuple(word.translate(_BARE_ALEF) for word in words(text, language))


@cache
def _lookups(language: Language) -> list[dict[Words, str]]:
    rules = profile(language).text
    return [
        {
            _tokens(phrase, language): kind
            for kind, phrases in table.items()
            for phrase in phrases.split(",")
        }
        for table in (rules.question_phrases, rules.question_openers)
    ]
