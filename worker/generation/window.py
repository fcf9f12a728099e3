"""Cutting a long passage to a window around its answer."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from qgeval.tables.records import Input
from worker.runtime.generator_types import PromptError


def window_passage(source: Input, fits: Callable[[str], bool]) -> str:
    """The longest stretch of the passage around the answer that `fits`."""
    start, end = answer_span(source)
    text = source.context
    focus = text[start:end]
    before, after = widest(text[:start], text[end:], lambda a, b: fits(a + focus + b))
    return before + focus + after


def answer_span(source: Input) -> tuple[int, int]:
    """The answer's place in the passage; for a paraphrased answer, that of its longest piece."""
    if source.answer_start is not None:
        return source.answer_start, source.answer_start + len(source.answer)
    start, _, size = SequenceMatcher(None, source.context, source.answer).find_longest_match()
    return start, start + size


def widest(before: str, after: str, fits: Callable[[str, str], bool]) -> tuple[str, str]:
    """As much of the text on either side of the answer as `fits`."""

    def has_room_for(characters: int) -> bool:
        return fits(*_window(before, after, characters))

    most = len(before) + len(after)
    # Doubling first, so that a whole book is never tokenised to find a window of one page.
    low, high = 0, min(most, 4096)
    while has_room_for(high):
        if high == most:
            return before, after
        low, high = high, min(most, 2 * high)
    if not has_room_for(low):
        raise PromptError("the answer and the prompt's own words exceed max_input_tokens")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if has_room_for(middle) else (low, middle)
    return _window(before, after, low)


def _window(before: str, after: str, characters: int) -> tuple[str, str]:
    """Share out the characters evenly, give one side what the other cannot use, cut at spaces."""
    left = min(len(before), max(characters // 2, characters - len(after)))
    right = min(len(after), characters - left)
    if left < len(before):
        before = re.sub(r"\A\S*\s", "", before[-left - 1 :]) if left else ""
    if right < len(after):
        after = re.sub(r"\s\S*\Z", "", after[: right + 1]) if right else ""
    return before, after
