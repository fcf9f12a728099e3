"""Reading a judge's reply: JSON, or prose that states one number. Nothing is guessed."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from qgeval.judging.options import options_of
from qgeval.responses.criterion import Criterion

_NUMBER_KEYS = ("score", "rating", "choice", "verdict", "winner", "grade", "label", "answer")
_REASON_KEYS = ("reason", "reasoning", "rationale", "explanation", "justification", "feedback")
_DECORATION = " \t\r\n.:-–—(),*_`\"'"
_OUT_OF = r"(?:/|(?:out )?of|de|von|sur|من|on a scale (?:of|from) \d ?(?:to|[-–]))"
# A whole number, perhaps "out of" another. Not part of a decimal, a range or a pair of numbers.
_NUMBER = (
    rf"(?P<number>\d{{1,3}})(?:\.0)?(?:[ *(]*{_OUT_OF}[ *]*(?P<top>\d{{1,3}}))?"
    r"(?![\w%]|[.,]\d| *(?:[-–/,]|or|to|and|,? ?maybe) *\d)"
)
_NAMES = "|".join(_NUMBER_KEYS[:-1])
# In a comparison, "Question 1 score: 2" names no winner.
_PAIR_NAMES = "choice|verdict|winner"
_FLAGS = re.IGNORECASE | re.MULTILINE
_LABELLED = r"(?:\b(?:{names})[*\"' ]*(?:\([^()\n]*\)[* ]*)?[:：=]|\[RESULT\]|\[\[)[\s*\"'\[]*"
_FURTHER_ENTRY = r"[\s\S]*(?:\n\d+ ?[-–—:.)]|[,;] \d+ ?[-–—:] )"
_UNLABELLED = (
    rf"\A[\s*(]*{_NUMBER}(?=[*).]* *(?:$|[-–—:(,]|because\b))(?!{_FURTHER_ENTRY})",
    # "1. The" opens a list.
    rf"\A[\s*]*(?!1\. ){_NUMBER}(?=\**\. )",
    rf"^[ *]*{_NUMBER}[\s*.]*\Z",
)
# A sentence counts only if it holds the reply's one number, and is neither denied nor supposed.
_SENTENCE = (
    r"\A\D*?(?:\b(?:I|I'd|I would) (?:rate|give|score) [^\d.\n]{0,40}"
    rf"|\b(?:score|rating) (?:is|of) (?:a )?\**){_NUMBER}(?=[*)]*(?:[.!,]| because|$)\D*\Z)"
)
_DOUBT = re.compile(r"(?:\b(?:not|never|no|if|than|below|above|short)\b|n['’]t)[^.!]{0,80}\Z", re.I)
# Whatever the label, and in whatever language.
_CLOSING_NUMBER = re.compile(r"[:：][ *]*(\d{1,3})[*.]*\Z")
_OPENS_JSON = re.compile(r'\s*(?:```\w*\s*)?\{\s*"')


@dataclass(frozen=True)
class Reading:
    # That of one of the criterion's options. None if the reply names none, or several.
    number: int | None
    # The reason that it gave. For an unreadable reply, the whole of it.
    rationale: str = ""
    # Where the number stands in the reply.
    start: int | None = None


def read_reply(reply: str, criteria: Sequence[Criterion]) -> list[Reading]:
    """What it says on each criterion."""
    objects = list(_json_objects(reply))
    readings = []
    for criterion in criteria:
        is_alone = len(criteria) == 1
        reading = _from_json(reply, objects, criterion, is_alone)
        reading = reading or _from_prose(reply, criterion, is_alone)
        readings.append(reading or Reading(None, reply))
    return readings


def _json_objects(reply: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The outermost ones, each after its position."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for opening in re.finditer(r'\{\s*"', reply):
        if opening.start() < end:
            continue
        try:
            found, end = decoder.raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            continue
        yield opening.start(), found


def _from_json(
    reply: str, objects: Sequence[tuple[int, dict[str, Any]]], criterion: Criterion, is_alone: bool
) -> Reading | None:
    own_names = (criterion.name, criterion.title.casefold())
    for start, found in reversed(objects):
        entries, key = found, _key_among(found, own_names)
        if key is not None and isinstance(found[key], dict):
            start = _value_start(reply, key, start)
            entries, key = found[key], _key_among(found[key], _NUMBER_KEYS)
        elif is_alone:
            key = _key_among(found, _NUMBER_KEYS) or key
        if key is None:
            continue
        number = _number_named(str(entries[key]), criterion)
        if number is None:
            return Reading(None, reply)
        reason_key = _key_among(entries, _REASON_KEYS)
        rationale = str(entries[reason_key] or "") if reason_key else ""
        return Reading(number, rationale.strip(), _value_start(reply, key, start))
    return None


def _key_among(entries: Mapping[str, Any], names: Sequence[str]) -> str | None:
    keys = {key.casefold(): key for key in entries}
    return next((keys[name] for name in names if name in keys), None)


def _value_start(reply: str, key: str, after: int) -> int:
    found = re.compile(rf'"{re.escape(key)}"\s*:\s*"?').search(reply, after)
    return found.end() if found else after


def _from_prose(reply: str, criterion: Criterion, is_alone: bool) -> Reading | None:
    if not is_alone:
        own_line = rf"^\W*(?:{_own_names(criterion)})[* ]*:[ *]*{_NUMBER}.*"
        return _agreed(list(re.finditer(own_line, reply, _FLAGS)), criterion)
    if (number := _number_named(reply, criterion)) is not None:
        digits = re.search(r"\d", reply)
        return Reading(number, "", digits.start() if digits else None)
    reading = _agreed(_statements(reply, criterion), criterion)
    closing = _CLOSING_NUMBER.search(reply.strip())
    if reading is None or (closing and int(closing[1]) != reading.number):
        return None
    return replace(reading, rationale=reply.strip())


def _statements(reply: str, criterion: Criterion) -> list[re.Match[str]]:
    """Where the reply states a number, in the plainest form that it uses."""
    is_pair = criterion.kind == "pairwise"
    labels = (_PAIR_NAMES if is_pair else _NAMES, _own_names(criterion))
    if _OPENS_JSON.match(reply):
        # The JSON is faulty or cut off, and its reason may quote any number.
        patterns = [rf'(?<!\\)"(?:{names})"\s*:\s*"?{_NUMBER}' for names in labels]
    else:
        patterns = [_LABELLED.format(names=names) + _NUMBER for names in labels]
        patterns += _UNLABELLED
    for pattern in patterns:
        if matches := list(re.finditer(pattern, reply, _FLAGS)):
            return matches
    if is_pair or _OPENS_JSON.match(reply):
        return []
    sentence = re.match(_SENTENCE, reply, _FLAGS)
    return [sentence] if sentence and not _DOUBT.search(sentence[0]) else []


def _agreed(statements: list[re.Match[str]], criterion: Criterion) -> Reading | None:
    numbers = {_stated(match, criterion) for match in statements}
    if len(numbers) != 1 or None in numbers:
        return None
    last = statements[-1]
    return Reading(numbers.pop(), last[0].strip(), last.start("number"))


def _own_names(criterion: Criterion) -> str:
    return f"{criterion.name}|{re.escape(criterion.title)}"


def _number_named(text: str, criterion: Criterion) -> int | None:
    """Where the text is only an option's number, its label, or both."""
    options = options_of(criterion)
    names = {number: (_bare(one.label), _bare(one.response)) for number, one in options.items()}
    text = re.sub(rf"(?i)\A[\s*]*(?:{_NAMES})[* ]*:", "", text)
    if match := re.fullmatch(rf"[\s*]*{_NUMBER}(?P<rest>.*)", text, re.DOTALL):
        number = _stated(match, criterion)
        if number is not None and _bare(match["rest"]) in ("", *names[number]):
            return number
    words = _bare(text)
    named = [number for number in names if words in names[number] and not words.isdecimal()]
    return named[0] if words and len(named) == 1 else None


def _stated(match: re.Match[str], criterion: Criterion) -> int | None:
    options, number = options_of(criterion), int(match["number"])
    is_on_our_scale = match["top"] is None or int(match["top"]) == max(options)
    return number if number in options and is_on_our_scale else None


def _bare(text: str) -> str:
    return text.strip(_DECORATION).casefold()
