"""What the JSON in a judge's reply states."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import json_repair

from qgeval.judging import reply_words as words
from qgeval.judging.prompts import reply_key
from qgeval.judging.statements import (
    NUMBER,
    Statement,
    is_supposed,
    named_number,
    own_names,
    stated_number,
)
from qgeval.responses.criterion import Criterion

_OPENING = re.compile(r"""\{\s*["']""")
_ANSWER_KEYS = f"{words.SCORE}|{words.CHOICE}|{words.FOREIGN_SCORE}|{words.FINAL_ANSWER}"
_DEEPEST = 4


class JsonObject(NamedTuple):
    begin: int
    end: int
    entries: Any
    is_repaired: bool = False


def json_objects(reply: str) -> Iterator[JsonObject]:
    """The outermost ones."""
    decoder, end = json.JSONDecoder(strict=False, object_pairs_hook=_without_conflicts), 0
    while opening := _OPENING.search(reply, end):
        begin = opening.start()
        try:
            entries, end = decoder.raw_decode(reply, begin)
            yield JsonObject(begin, end, entries)
        except (ValueError, RecursionError):
            end = _closing(reply, begin)
            yield JsonObject(begin, end, _repaired(reply[begin:end]), is_repaired=True)


def json_statements(
    reply: str, found: JsonObject, criterion: Criterion, is_alone: bool
) -> Iterator[Statement]:
    if found.is_repaired and is_alone:
        yield from _in_faulty_text(reply, found, criterion)
        return
    is_firm = not is_supposed(reply, found.begin)
    for entries, path in _answers(found.entries, criterion, is_alone):
        number = named_number(str(entries[path[-1]]), criterion)
        start = _value_start(reply, path, found.begin)
        if found.is_repaired and number != _written_number(reply, start, criterion):
            number = None
        yield Statement(number, found.begin, start, _reason(entries), is_firm=is_firm)


def _in_faulty_text(reply: str, found: JsonObject, criterion: Criterion) -> Iterator[Statement]:
    """A repair may take the answer for a part of a reason that has quotation marks in it."""
    is_firm, reason = not is_supposed(reply, found.begin), _reason(found.entries)
    for keys in _key_patterns(criterion):
        entry = re.compile(rf"""(?<!\\)["'](?:{keys})["']\s*:\s*["'<]?{NUMBER}""", re.I)
        if matches := list(entry.finditer(reply, found.begin, found.end)):
            for match in matches:
                number = stated_number(match, criterion)
                yield Statement(number, found.begin, match.start("number"), reason, is_firm=is_firm)
            return


def _answers(
    value: Any, criterion: Criterion, is_own: bool, path: tuple[str, ...] = ()
) -> Iterator[tuple[dict[str, Any], tuple[str, ...]]]:
    """Each object that holds an answer on the criterion, with the keys that lead to the answer."""
    if isinstance(value, list):
        for entry in value:
            if isinstance(entry, dict):
                yield from _answers(entry, criterion, is_own, path)
    if not isinstance(value, dict) or len(path) > _DEEPEST:
        return
    own = own_names(criterion)
    # As in {"criterion": "fluency", "score": 4}.
    is_own = is_own or any(re.fullmatch(own, str(one), re.I) for one in value.values())
    sections = [key for key in _keys(value, own) if isinstance(value[key], dict)]
    plain = {key: one for key, one in value.items() if not isinstance(one, dict)}
    for pattern in () if sections else _key_patterns(criterion) if is_own else (own,):
        if keys := _keys(plain, pattern):
            yield from ((value, (*path, key)) for key in keys)
            return
    for key in sections or value:
        yield from _answers(value[key], criterion, is_own or key in sections, (*path, key))


def _key_patterns(criterion: Criterion) -> tuple[str, ...]:
    """Best first: beside the key that was asked for, another number means something else."""
    return reply_key(criterion), _ANSWER_KEYS, own_names(criterion), "answer"


def _keys(entries: Mapping[str, Any], pattern: str) -> list[str]:
    return [key for key in entries if re.fullmatch(pattern, key, re.IGNORECASE)]


def _reason(entries: Any) -> str:
    keys = _keys(entries, words.REASON) if isinstance(entries, dict) else []
    return str(entries[keys[0]] or "").strip() if keys else ""


def _value_start(reply: str, path: tuple[str, ...], position: int) -> int:
    for key in path:
        entry = rf"""(?<!\\)["']{re.escape(key)}["']\s*:\s*["']?(?:(?:{words.QUESTION}) ?)?"""
        if found := re.compile(entry, re.IGNORECASE).search(reply, position):
            position = found.end()
    return position


def _written_number(reply: str, start: int, criterion: Criterion) -> int | None:
    """A repair may make one number of "3 or 4"."""
    match = re.compile(NUMBER).match(reply, start)
    return stated_number(match, criterion) if match else None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        entries[key] = value if entries.get(key, value) == value else None
    return entries


def _closing(reply: str, begin: int) -> int:
    depth = 0
    for position in range(begin, len(reply)):
        depth += {"{": 1, "}": -1}.get(reply[position], 0)
        if not depth:
            return position + 1
    return len(reply)


def _repaired(text: str) -> Any:
    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        return None
