"""A place where a judge's reply states a number, and which option that number is."""

import re
from dataclasses import dataclass

from qgeval.judging import reply_words as words
from qgeval.judging.options import options_of
from qgeval.responses.criterion import Criterion

# A whole number, perhaps "out of" another. Not part of a decimal, a range or a pair of numbers.
NUMBER = (
    r"(?P<number>\d{1,3})(?:\.0)?(?: ?[分点점])?+"
    rf"(?:[ *(（，]*(?:{words.OUT_OF})[ *]*(?P<top>\d{{1,3}})分?)?+"
    rf"(?![\w%]|[.,٫]\d| *(?:{words.BETWEEN_NUMBERS}) *\d)"
)
_DECORATION = " \t\r\n.:-–—(),*_`\"'<>"
_LONGEST_SENTENCE = 200


@dataclass(frozen=True)
class Statement:
    # That of one of the criterion's options. None if it states anything else.
    number: int | None
    # Where the statement begins in the reply, and where its number does.
    begin: int
    start: int
    rationale: str = ""
    # Whether it gives way to a later verdict, as the score for one aspect does.
    is_partial: bool = False
    # Whether it can be the answer. Otherwise it can only contradict one.
    is_firm: bool = True


def own_names(criterion: Criterion) -> str:
    return f"{criterion.name}|{re.escape(criterion.title)}"


def stated_number(match: re.Match[str], criterion: Criterion) -> int | None:
    """Of a match of `NUMBER`."""
    options, number = options_of(criterion), int(match["number"])
    is_on_our_scale = match["top"] is None or int(match["top"]) == max(options)
    return number if number in options and is_on_our_scale else None


def named_number(text: str, criterion: Criterion) -> int | None:
    """Where the text is only an option's number, its label, or both."""
    options = options_of(criterion)
    names = {number: (_bare(one.label), _bare(one.response)) for number, one in options.items()}
    text = re.sub(rf"(?i)\A[\s*]*(?:{words.SCORE}|{words.CHOICE})[* ]*:", "", text)
    numbered = rf"[\s*<]*{before_number(criterion)}{NUMBER}(?P<rest>.*)"
    if match := re.fullmatch(numbered, text, re.DOTALL | re.IGNORECASE):
        number = stated_number(match, criterion)
        if number is not None and _bare(match["rest"]) in ("", *names[number]):
            return number
    bare = _bare(text)
    named = [number for number in names if bare in names[number] and not bare.isdecimal()]
    return named[0] if bare and len(named) == 1 else None


def before_number(criterion: Criterion) -> str:
    """The winner of a pair may be called "Question 2"."""
    return rf"(?:(?:{words.QUESTION}) ?)?" if criterion.kind == "pairwise" else ""


def sentence_before(text: str, position: int) -> str:
    near = text[max(0, position - _LONGEST_SENTENCE) : position]
    return re.split(r"[.!?؟。\n]", near)[-1]


def is_supposed(text: str, position: int) -> bool:
    return bool(re.search(words.SUPPOSING, sentence_before(text, position), re.IGNORECASE))


def _bare(text: str) -> str:
    return text.strip(_DECORATION).casefold()
