"""Reading the words that a rater marked in a text, for any kind that asks for marks.

The form has a row for each mark. The rater types the words into it, or the script fills it in.
Offsets count code points from 0, and a mark's end is the offset after its last one.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import regex

from qgeval.responses.criterion import Entries, InvalidEntry
from qgeval.responses.numeric import CANNOT_JUDGE

# Its `start`, `end` and `text`, and the option chosen for each tag.
Mark = dict[str, Any]
# What is asked about each mark, such as its category, with the options.
Tags = Mapping[str, Sequence[str]]
Span = tuple[int, int]

# What a form holds for "nothing to mark".
NOTHING = "0"
MOST_MARKS = 50
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\p{M}*"
)


def read_marks(
    entries: Entries, name: str, text: str, tags: Tags | None = None, most: int = MOST_MARKS
) -> list[Mark] | None:
    """In the order of the text. None stands for "cannot judge". Raises `InvalidEntry`."""
    rows = [f"{name}-{number}" for number in range(1, most + 1)]
    filled = [row for row in rows if entries.get(row, "").strip()]
    instead = entries.get(name, "")
    if f"{name}-more" in entries:
        raise InvalidEntry("mark_more_rows")
    if instead not in ("", NOTHING, CANNOT_JUDGE) or (instead and filled):
        raise InvalidEntry("one_answer")
    if not instead and not filled:
        raise InvalidEntry("mark_missing")
    if instead == CANNOT_JUDGE:
        return None
    marks: list[Mark] = []
    for row in filled:
        start, end = _span_of(entries, row, text)
        mark = {"start": start, "end": end, "text": text[start:end]}
        mark |= _chosen_tags(entries, row, tags or {})
        if mark not in marks:
            marks.append(mark)
    return sorted(marks, key=lambda mark: list(mark.values()))


def mark_entries(
    name: str, marks: Sequence[Mark] | None, tags: Tags | None = None
) -> dict[str, str]:
    """The reverse of `read_marks`."""
    if not marks:
        return {name: CANNOT_JUDGE if marks is None else NOTHING}
    entries = {}
    for number, mark in enumerate(marks, 1):
        row = f"{name}-{number}"
        entries[row] = " ".join(mark["text"].split())
        entries[f"{row}-at"] = f"{mark['start']}-{mark['end']}"
        for tag, options in (tags or {}).items():
            entries[f"{row}-{tag}"] = str(options.index(mark[tag]) + 1)
    return entries


def find_words(words: str, text: str) -> list[Span]:
    """Where the text has these words, whatever their case, spacing and vowel marks.

    Whole words come before parts of words, and the same accents before others.
    """
    wanted = _letters(words)
    letters, offsets = _located_letters(text)
    found = []
    at = letters.find(wanted) if wanted else -1
    while at >= 0:
        end = offsets[at + len(wanted) - 1] + 1
        while end < len(text) and _is_accent(text[end]):
            end += 1
        found.append((offsets[at], end))
        at = letters.find(wanted, at + 1)
    found = [span for span in found if _is_whole(span, text)] or found
    return [span for span in found if _is_spelled_as(text[slice(*span)], words)] or found


def spaced(text: str) -> str:
    """With single spaces between words. In a script without spaces, each character is one."""
    return " ".join(_UNSPACED.sub(r" \g<0> ", text).split())


def expects_nothing(expected: Sequence[object]) -> bool:
    """Whether an example's expected words say that there are none."""
    return list(expected) == ["-"]


def check_phrases(expected: Sequence[object], text: str) -> None:
    """Raise `ValueError` unless an example's expected words stand in its text."""
    if not expected:
        raise ValueError("list some words, or write - for none")
    for words in () if expects_nothing(expected) else map(str, expected):
        if not words.strip() or " ".join(words.split()) not in " ".join(text.split()):
            raise ValueError(f"{words!r} is not in its text. Copy the words, or write - for none")


def _span_of(entries: Entries, row: str, text: str) -> Span:
    words = entries[row]
    first, _, last = entries.get(f"{row}-at", "").partition("-")
    start, end = _number(first), _number(last)
    # The offsets are out of date once the rater has typed other words over the marked ones.
    if 0 <= start < end <= len(text) and _letters(text[start:end]) == _letters(words):
        return start, end
    found = find_words(words, text)
    if not found:
        raise InvalidEntry("mark_not_found")
    if len(found) == 1:
        return found[0]
    occurrence = _number(entries.get(f"{row}-occurrence", ""))
    if not 1 <= occurrence <= len(found):
        raise InvalidEntry("mark_ambiguous")
    return found[occurrence - 1]


def _chosen_tags(entries: Entries, row: str, tags: Tags) -> dict[str, str]:
    chosen = {}
    for tag, options in tags.items():
        number = _number(entries.get(f"{row}-{tag}", ""))
        if not 1 <= number <= len(options):
            raise InvalidEntry("mark_untagged")
        chosen[tag] = options[number - 1]
    return chosen


def _number(entry: str) -> int:
    """-1 for anything but a whole number."""
    entry = entry.strip()
    return int(entry) if entry.isdecimal() and len(entry) < 10 else -1


@lru_cache(maxsize=2)
def _located_letters(text: str) -> tuple[str, list[int]]:
    """With each letter's offset in the text. Every row of a form searches the same text."""
    by_character = [_letters(character) for character in text]
    offsets = [offset for offset, letters in enumerate(by_character) for _ in letters]
    return "".join(by_character), offsets


def _letters(text: str) -> str:
    """Without what a rater cannot see or may not know how to type."""
    kept = []
    for character in unicodedata.normalize("NFD", text.casefold()):
        is_unseen = character.isspace() or unicodedata.category(character) == "Cf"
        if not is_unseen and not _is_accent(character):
            kept.append(character)
    return "".join(kept).replace("’", "'")


def _is_accent(character: str) -> bool:
    return unicodedata.category(character) == "Mn"


def _is_whole(span: Span, text: str) -> bool:
    start, end = span
    return not _splits_a_word(text, start) and not _splits_a_word(text, end)


def _splits_a_word(text: str, offset: int) -> bool:
    if not 0 < offset < len(text):
        return False
    return all(one.isalnum() or _is_accent(one) for one in text[offset - 1 : offset + 1])


def _is_spelled_as(found: str, words: str) -> bool:
    first, second = (unicodedata.normalize("NFC", one).casefold() for one in (found, words))
    return first.split() == second.split()
