"""Ratings that are written as words: "Agree", "4 - Good", "Sim"."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from qgeval.languages import LANGUAGE_TAGS, read_language_file
from qgeval.specs.manifest import Scale
from qgeval.tables.columns import unmarked

_NUMBER_FIRST = re.compile(r"(?P<number>[+-]?\d{1,2})(\s*[-–—:=.)(]\s*|\s+)(?P<label>[^\W\d].*)")
_NUMBER_LAST = re.compile(r"(?P<label>[^\W\d].*?)\s*\((?P<number>[+-]?\d{1,2})\)")


@dataclass(frozen=True)
class WordScale:
    # The words for each point, from the lowest.
    points: tuple[tuple[str, ...], ...]
    low: int

    @classmethod
    def of(cls, points: Sequence[Sequence[str]], low: int | None = None) -> "WordScale":
        """Two points count as 0 and 1, so that a mean is a share."""
        usual = 0 if len(points) == 2 else 1
        return cls(tuple(map(tuple, points)), usual if low is None else low)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By `word_key`."""
        points = enumerate(self.points, self.low)
        return {word_key(word): number for number, words in points for word in words}

    def scale(self, used: Collection[str]) -> Scale:
        """Each point is labelled with the word for it that is `used`, if any."""
        labels = [max(words, key=lambda word: word_key(word) in used) for words in self.points]
        return Scale(low=self.low, high=self.low + len(labels) - 1, labels=tuple(labels))


def word_key(text: str) -> str:
    return unmarked(text).replace(",", "").rstrip(".")


@cache
def usual_scales() -> list[WordScale]:
    """Of every language, since a file's words need not be in the language of its questions."""
    return [
        WordScale.of([[word.strip() for word in point.split("|")] for point in points])
        for tag in LANGUAGE_TAGS
        for points in read_language_file(tag, "scale_words")
    ]


def scale_holding(words: Collection[str]) -> WordScale | None:
    """The first that gives the words the most different points. One word does not tell a scale."""
    fitting = [scale for scale in usual_scales() if all(word in scale.numbers for word in words)]
    if len(words) < 2 or not fitting:
        return None
    return max(fitting, key=lambda scale: len({scale.numbers[word] for word in words}))


def labelled_number(text: str) -> tuple[int, str] | None:
    """4 and "Good", from "4 - Good" or "Good (4)"."""
    found = _NUMBER_FIRST.fullmatch(text.strip()) or _NUMBER_LAST.fullmatch(text.strip())
    return (int(found["number"]), found["label"]) if found else None
