"""What the prose of a judge's reply states."""

import re
from collections.abc import Iterator, Sequence

from qgeval.judging import reply_words as words
from qgeval.judging.statements import (
    NUMBER,
    Statement,
    before_number,
    is_supposed,
    own_names,
    sentence_before,
    stated_number,
)
from qgeval.responses.criterion import Criterion

_FLAGS = re.IGNORECASE | re.MULTILINE
_WORD = re.compile(r"\w")
# Not the 1 of "1 small typo".
_NO_COUNT = rf"(?! +(?!(?:{words.AFTER_ANSWER})\b)(?-i:[^\W\dA-Z]))"
_NO_LIST = r"(?!1 ?[-–.):][\s\S]*\n\W*2 ?[-–.):])"
_GAP = rf"""(?:[ *"'\[<]*|[\s*"'\[<]*{_NO_LIST})"""
# A colon, or the end of a heading that has only the number below it.
_COLON = (
    rf"(?: (?:{words.WHOLE}))?[*\"' ]*(?:\([^()\n]*\)[* ]*)?"
    r"(?:[:：=]|(?=\n[\s*]*\d[^\n]{0,12}$))"
)
_MARKER = rf"\[RESULT\]|\[\[|\\boxed\{{|<(?:{words.SCORE}|{words.CHOICE})>"
_FURTHER_ENTRY = r"[\s\S]*(?:\n\d+ ?[-–—:.)]|[,;] \d+ ?[-–—:] )"
_UNLABELLED = (
    rf"\A[\s*(]*{NUMBER}(?=[*).]* *(?:$|[-–—:(,]|because\b))(?!{_FURTHER_ENTRY})",
    # "1. The" opens a list.
    rf"\A[\s*]*(?!1\. ){NUMBER}(?=\**\. )",
    rf"^[ *]*{NUMBER}[\s*.]*\Z",
)
# A sentence counts only if it holds the reply's one number, and is neither denied nor supposed.
_SENTENCE = (
    rf"\A\D*?(?:\b(?:{words.I_GIVE}) [^\d.\n]{{0,40}}"
    rf"|\b(?:score|rating|{words.FINAL_ANSWER}) (?:is|of) (?:a )?\**)"
    rf"{NUMBER}(?=[*)]*(?:[.!,]| because| \(|$)\D*\Z)"
)
_DOUBT = re.compile(
    r"(?:\b(?:not|never|no|if|than|below|above|short|não|لا|لن)\b|n['’]t)[^.!]{0,80}\Z", re.I
)
_AFTERTHOUGHT = (
    rf"\b(?:{words.I_GIVE}|overall|final (?:score|rating|answer))\b(?P<between>[^\d.\n]{{1,40}})"
    rf"{NUMBER}{_NO_COUNT}(?![^.\n]*\bif\b)"
)
# Whatever the label, and in whatever language.
_CLOSING_NUMBER = rf"[:：][ *]*{NUMBER}[\s*.]*\Z"


def labelled_statements(prose: str, criterion: Criterion) -> Iterator[Statement]:
    """Such as "Score: 4"."""
    own, is_pair = own_names(criterion), criterion.kind == "pairwise"
    # In a comparison, "Question 1 score: 2" names no winner.
    sure = words.CHOICE if is_pair else f"{words.SCORE}|{words.CHOICE}"
    unsure = words.FINAL_ANSWER if is_pair else f"{words.FINAL_ANSWER}|{words.FOREIGN_SCORE}"
    label = rf"\b(?:(?P<sure>{sure})|{unsure}|(?P<own>{own})){_COLON}|{_MARKER}"
    ending = _NO_COUNT if is_pair else rf"(?(sure)|{_NO_COUNT})"
    pattern = rf"(?P<label>{label}){_GAP}{before_number(criterion)}{NUMBER}{ending}"
    for match in re.finditer(pattern, prose, _FLAGS):
        is_aspect = match["label"][0].isalpha() and _names_an_aspect(prose, match.start(), own)
        supposed = is_supposed(prose, match.start())
        goes_on = _WORD.search(prose, match.end())
        yield _statement(
            match,
            criterion,
            is_partial=is_aspect or supposed or (is_pair and bool(match["own"])),
            is_firm=not supposed and not (is_aspect and goes_on),
        )


def unlabelled_statements(prose: str, criterion: Criterion) -> list[Statement]:
    """Numbers in the places where they can only be the answer."""
    if matches := [match for one in _UNLABELLED if (match := re.search(one, prose, _FLAGS))]:
        return [_statement(match, criterion) for match in matches]
    sentence = re.match(_SENTENCE, prose, _FLAGS)
    if not sentence or criterion.kind == "pairwise" or _DOUBT.search(sentence[0]):
        return []
    return [_statement(sentence, criterion)]


def afterthoughts(prose: str, criterion: Criterion, after: int) -> Iterator[Statement]:
    """Such as "so overall I give it 4", which is too loose to be the answer."""
    if criterion.kind == "pairwise":
        return
    for match in re.compile(_AFTERTHOUGHT, _FLAGS).finditer(prose, after):
        if stated_number(match, criterion) is not None and not _DOUBT.search(match["between"]):
            yield _statement(match, criterion, is_firm=False)


def closing_statements(prose: str, criterion: Criterion) -> list[Statement]:
    matches = re.finditer(_CLOSING_NUMBER, prose, _FLAGS)
    return [_statement(match, criterion, is_firm=False) for match in matches if not match["top"]]


def sections(prose: str, criterion: Criterion, criteria: Sequence[Criterion]) -> list[range]:
    """The parts under the criterion's name, each up to another name or a verdict on them all."""
    names = "|".join(map(own_names, criteria))
    heading = (
        rf"(?:^[^\w\n]*(?:\d+[.)][^\w\n]*)?|[,;|][ *]*)"
        rf"(?:(?P<name>{names})(?: (?:{words.SCORE}))?[* ]*(?:[:：(–-]|$)|(?:{words.WHOLE})\b.*:)"
    )
    found = list(re.finditer(heading, prose, _FLAGS))
    ends = [match.start() for match in found[1:]] + [len(prose)]
    return [
        range(match.start(), end)
        for match, end in zip(found, ends, strict=False)
        if re.fullmatch(own_names(criterion), match["name"] or "", _FLAGS)
    ]


def _names_an_aspect(prose: str, position: int, own: str) -> bool:
    """As the word before the label does in "Grammar score"."""
    before = sentence_before(prose, position)
    whole = rf"\b(?:(?:{words.WHOLE})(?: \w+)?|{words.DETERMINER}|{own}) \Z"
    return bool(re.search(r"[^\W\d] \Z", before)) and not re.search(whole, before, re.IGNORECASE)


def _statement(
    match: re.Match[str], criterion: Criterion, *, is_partial: bool = False, is_firm: bool = True
) -> Statement:
    number, start = stated_number(match, criterion), match.start("number")
    return Statement(number, match.start(), start, is_partial=is_partial, is_firm=is_firm)
