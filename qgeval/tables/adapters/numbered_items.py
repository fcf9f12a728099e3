"""Several items in one submission, under headers such as `system_1` and `fluency_1`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from qgeval.tables.adapters.export import Export, Submission
from qgeval.tables.source import TableError, quoted

_JOINT = r"[_.\- ]"
_NUMBERED = (
    re.compile(rf"(?P<number>\d+){_JOINT}+(?P<stem>.+)"),
    re.compile(rf"(?P<stem>.*?[^_.\- ]){_JOINT}*(?<!\d)(?P<number>\d+)"),
    re.compile(rf"[^\W\d_]+{_JOINT}?(?P<number>\d+){_JOINT}+(?P<stem>.+)"),
    re.compile(rf"(?P<stem>.+){_JOINT}(?P<number>[A-Ha-h])"),
)
_OF_AN_ITEM = ("input_id", "system", "question", "context")

# For each stem, its headers by their numbers.
Series = dict[str, dict[str, str]]


@lru_cache(maxsize=4096)
def stem_and_number(header: str) -> tuple[str, str]:
    """`fluency_2`, `2_fluency` and `q2_fluency` are all the fluency of item 2."""
    for pattern in _NUMBERED:
        if found := pattern.fullmatch(header):
            return found["stem"], found["number"].lower()
    return header, ""


def one_for_each_item(submissions: Sequence[Submission], export: Export) -> Iterator[Submission]:
    """They are split only where both the items and the answers are numbered, and alike."""
    items = _series((header for one in submissions for header in one.item), export)
    answers = _series((header for one in submissions for header in one.answers), export)
    numbers = _item_numbers(items | answers, export)
    items, answers = _within(items, numbers), _within(answers, numbers)
    ours = export.our_columns(answers)
    if export.patterns or not answers.keys() - {ours.get(name) for name in _OF_AN_ITEM}:
        yield from submissions
        return
    numbered = {name for series in (*items.values(), *answers.values()) for name in series.values()}
    for submission in submissions:
        # What was asked once for all of the items is no rating of any.
        cells = submission.answers | submission.item
        shared = {header: cell for header, cell in cells.items() if header not in numbered}
        for number in numbers:
            item = {stem: submission.item.get(items[stem].get(number, "")) for stem in items}
            given = {
                stem: submission.answers.get(answers[stem].get(number, "")) for stem in answers
            }
            if any(cell not in (None, "") for cell in given.values()):
                yield replace(submission, item={"position": number} | shared | item, answers=given)


def _series(headers: Iterable[str], export: Export) -> Series:
    series: Series = defaultdict(dict)
    for header in dict.fromkeys(headers):
        stem, number = stem_and_number(header)
        if not number or export.names(header):
            continue
        first = series[stem].setdefault(number, header)
        if first != header and stem in export.our_columns([stem]).values() and not export.patterns:
            cause = f"{quoted(first)} and {quoted(header)} may both be the {stem} of item {number}."
            raise TableError(export.name, f"{cause} Rename one of them.")
        if first != header:
            # Such as `t5_fluency` and `flan5_fluency`: the digits belong to the names.
            series[stem][header] = header
    return {stem: numbered for stem, numbered in series.items() if len(numbered) > 1}


def _item_numbers(series: Series, export: Export) -> list[str]:
    ours = export.our_columns(series)
    stems = [ours[name] for name in _OF_AN_ITEM if name in ours]
    return list(dict.fromkeys(number for stem in stems for number in series[stem]))


def _within(series: Series, numbers: Sequence[str]) -> Series:
    return {stem: headers for stem, headers in series.items() if headers.keys() <= set(numbers)}
