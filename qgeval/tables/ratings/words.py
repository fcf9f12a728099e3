"""Ratings that are written as words: "Agree", "4 - Good", "Sim"."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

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

    def places(self, words: Collection[str]) -> set[int]:
        return {self.numbers[word] for word in words}

    def spanning(self, span: tuple[int, int] | None) -> "WordScale | None":
        """Numbered from the span's low end. None unless it has as many points."""
        if span is None or span[1] - span[0] + 1 != len(self.points):
            return None
        return WordScale(self.points, span[0])

    def only(self, words: Collection[str]) -> "WordScale":
        """Without the points that none of these words stands for."""
        return WordScale.of([self.points[place - self.low] for place in sorted(self.places(words))])

    def scale(self, used: Collection[str]) -> Scale:
        """Each point is labelled with the word for it that is `used`, if any."""
        labels = [max(words, key=lambda word: word_key(word) in used) for words in self.points]
        return Scale(low=self.low, high=self.low + len(labels) - 1, labels=tuple(labels))


@dataclass(frozen=True)
class StatedScale:
    """What the options or study.json say of a criterion's scale."""

    labels: WordScale | None
    span: tuple[int, int] | None

    @classmethod
    def of(cls, labels: Sequence[str], span: tuple[int, int] | None, known: Scale | None) -> Self:
        if known:
            span = known.low, known.high
            has_every_label = sum(map(bool, known.labels)) == known.high - known.low + 1
            labels = labels or (known.labels if has_every_label else ())
        if not labels:
            return cls(None, span)
        scale = WordScale.of([[label] for label in labels])
        return cls(scale.spanning(span) or scale, span)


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
    return next(iter(_fitting(words)), None)


def likely_scales(words: Collection[str], span: tuple[int, int] | None) -> list[WordScale]:
    """A scale for each way in which the words may be numbered. A `span` that fits narrows them."""
    fitting = _fitting(words)
    spanning = [scale.spanning(span) for scale in fitting]
    spanning = spanning if any(spanning) else [one.only(words).spanning(span) for one in fitting]
    by_numbers: dict[tuple[int, ...], WordScale] = {}
    for scale in list(filter(None, spanning)) or _without_longer(fitting, words):
        by_numbers.setdefault(tuple(scale.numbers[word] for word in words), scale)
    return list(by_numbers.values())


def _fitting(words: Collection[str]) -> list[WordScale]:
    """Those that give the words the most different points. One word does not tell a scale."""
    holding = [scale for scale in usual_scales() if all(word in scale.numbers for word in words)]
    if len(words) < 2 or not holding:
        return []
    most = max(len(scale.places(words)) for scale in holding)
    return [scale for scale in holding if len(scale.places(words)) == most]


def _without_longer(scales: list[WordScale], words: Collection[str]) -> list[WordScale]:
    """Neighbours on a scale of five points are no sign of one with seven."""
    for scale in sorted(scales, key=lambda scale: len(scale.points)):
        places = scale.places(words)
        if max(places) - min(places) + 1 == len(places):
            return [one for one in scales if len(one.points) <= len(scale.points)]
    return scales


def labelled_number(text: str) -> tuple[int, str] | None:
    """4 and "Good", from "4 - Good" or "Good (4)"."""
    found = _NUMBER_FIRST.fullmatch(text.strip()) or _NUMBER_LAST.fullmatch(text.strip())
    return (int(found["number"]), found["label"]) if found else None
