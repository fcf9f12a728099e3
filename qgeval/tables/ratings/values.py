"""The cells of each criterion as numbers, whether they hold numbers, words or categories."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgeval.specs.manifest import CHOICE, Scale
from qgeval.tables import limits
from qgeval.tables.cells import is_missing, to_name, to_number
from qgeval.tables.columnar import Column
from qgeval.tables.ratings.words import (
    StatedScale,
    WordScale,
    labelled_number,
    likely_scales,
    scale_holding,
    usual_scales,
    word_key,
)
from qgeval.tables.source import TableError, quoted

_MOST_WORDS = 7
_EXPORT_HINT = "If the file is from an export of qgeval's, it needs that export's study.json too."
_WORDS_HINT = (
    "Give the words of its scale with --labels, lowest first, or a word for no rating with "
    "--missing. If its values have no order, name it in --categories. If it holds no "
    "ratings, name the columns that do in --criteria."
)


@dataclass(frozen=True)
class Values:
    """One criterion's values, with an array for each of its columns."""

    arrays: list[NDArray[np.float64]]
    # Known for words and categories.
    scale: Scale | None = None
    # What the values stand for, from 1, if they are codes.
    cells: tuple[str, ...] | None = None


def without_codes(column: Column, codes: Sequence[str]) -> Column:
    """The column with empty cells in place of these codes. The code 99 also stands for 99.0."""
    words, numbers = set(map(word_key, codes)), set(map(to_number, codes)) - {None}

    def is_code(text: str) -> bool:
        number = to_number(text)
        return word_key(text) in words if number is None else number in numbers

    found = np.array([is_code(text) for text in column.texts] if codes else [], bool)
    if not found.any():
        return column
    column.table.notes["missing-value codes left out"] += int(found[column.codes].sum())
    texts = ["" if blank else text for text, blank in zip(column.texts, found, strict=True)]
    return replace(column, texts=texts)


def category_values(columns: Sequence[Column], known: Scale | None) -> Values:
    """A category's value is its place among the scale's labels, from 1."""
    given = known.labels if known else ()
    names = [[_category(text, given) for text in column.texts] for column in columns]
    found = sorted({name for part in names for name in part} - {""}, key=_numbers_first)
    labels = tuple(dict.fromkeys([*given, *found]))
    if len(labels) > limits.CATEGORIES:
        cause = (
            f"has {len(labels):,} different values; the limit is {limits.CATEGORIES} categories."
        )
        raise columns[0].table.error(f"{columns[0].name} {cause}")
    places = {label: place for place, label in enumerate(labels, 1)}
    arrays = [
        by_row(column, [places.get(name, math.nan) for name in part])
        for column, part in zip(columns, names, strict=True)
    ]
    requires = known.requires if known else None
    scale = Scale(kind=CHOICE, low=1, high=max(2, len(labels)), labels=labels, requires=requires)
    return Values(arrays, scale, labels)


def rating_values(
    criteria: Mapping[str, Sequence[Column]], stated: Mapping[str, StatedScale]
) -> dict[str, Values]:
    """Of the criteria whose columns hold ratings. A stray word among ratings is an error."""
    words = {name: _words_in(columns, stated[name].labels) for name, columns in criteria.items()}
    found = {}
    for name, columns in criteria.items():
        scales = _word_scales(words[name], list(words.values()), stated[name])
        if len(scales) > 1:
            raise _several_scales(name, columns[0], scales, words[name])
        if scales:
            scale = scales[0]
            arrays = [_word_values(column, scale) for column in columns]
            found[name] = Values(arrays, scale.scale(words[name]))
            continue
        numbers = [_bare_numbers(column).numbers_unless_text(_WORDS_HINT) for column in columns]
        if all(part is not None for part in numbers):
            found[name] = Values([part for part in numbers if part is not None])
        elif any(part is not None and not np.isnan(part).all() for part in numbers):
            raise not_ratings(columns[[part is None for part in numbers].index(True)])
    return found


def is_partly_a_scale(column: Column) -> bool:
    """Whether a column that was not read holds a few words, of which one is on a usual scale."""
    words = {word_key(text) for text in column.texts[:50] if not is_missing(text)}
    if not 1 < len(words) <= _MOST_WORDS or len(column.codes) < 3 * len(words):
        return False
    # Words for yes and no are too common in other columns.
    graded = (scale for scale in usual_scales() if len(scale.points) > 3)
    return any(not words.isdisjoint(scale.numbers) for scale in graded)


def refuse_falling_labels(criterion: str, columns: Sequence[Column]) -> None:
    """With "1 - Yes" and "2 - No", the higher number is likely the worse rating."""
    for column in columns:
        labelled = {text: pair for text in column.texts if (pair := labelled_number(text))}
        texts = sorted(labelled, key=labelled.__getitem__)
        words = [word_key(labelled[text][1]) for text in texts]
        scale = scale_holding(set(words))
        if scale and scale.numbers[words[0]] > scale.numbers[words[-1]]:
            raise column.table.error(
                f"{criterion} runs from {quoted(texts[0])} to {quoted(texts[-1])}, so lower may "
                "be better.",
                hint=f'If so, give --lower-is-better "{criterion}". If not, give '
                f'--higher-is-better "{criterion}", or the cells\' texts with --labels, lowest '
                "first.",
            )


def not_ratings(column: Column) -> TableError:
    code = [to_number(text) for text in column.texts].index(None)
    cause = (
        f"{column.name} is {quoted(column.texts[code])}, not a number or a word of a known scale."
    )
    is_exported = column.texts[code].startswith("{")
    return column.error(code, cause, _EXPORT_HINT if is_exported else _WORDS_HINT)


def _category(text: str, known: Sequence[str]) -> str:
    """Among categories, "none" is one like any other."""
    if text.strip() in known:
        return text.strip()
    if is_missing(text) and text.strip().casefold() != "none":
        return ""
    number = to_number(text)
    is_whole = number is not None and number.is_integer()
    return f"{number:.0f}" if is_whole else to_name(text[: limits.NAME_CHARACTERS], "a category")


def _numbers_first(label: str) -> tuple[float, str]:
    number = to_number(label)
    return math.inf if number is None or math.isnan(number) else number, label


def _words_in(columns: Sequence[Column], labels: WordScale | None) -> Counter[str]:
    """How often each word stands in the columns. Empty if most cells are numbers."""
    words: Counter[str] = Counter()
    numbers = 0
    for column in columns:
        uses = np.bincount(column.codes, minlength=len(column.texts)).tolist()
        for text, count in zip(column.texts, uses, strict=True):
            number = to_number(text)
            if number is not None and not math.isnan(number):
                numbers += count
            elif number is None or (labels and word_key(text) in labels.numbers):
                words[word_key(text[: limits.NAME_CHARACTERS])] += count
    return words if words.total() > numbers else Counter()


def _word_scales(
    words: Counter[str], of_each_criterion: Sequence[Counter[str]], stated: StatedScale
) -> list[WordScale]:
    """Several if the words may be numbered in several ways."""
    if not words:
        return []

    def cells_on(scale: WordScale) -> int:
        return sum(words[word] for word in scale.numbers)

    if stated.labels and 2 * cells_on(stated.labels) >= words.total():
        return [stated.labels]
    # Criteria that were asked alike get one scale, although each may use only a part of it.
    related = {word for other in of_each_criterion if other.keys() & words for word in other}
    if whole := likely_scales(related, stated.span) or likely_scales(words, stated.span):
        return whole
    nearest = max(usual_scales(), key=cells_on)
    points_used = len(nearest.numbers.keys() & words)
    return [nearest] if points_used > 1 and 2 * cells_on(nearest) > words.total() else []


def _several_scales(
    criterion: str, column: Column, scales: Sequence[WordScale], words: Collection[str]
) -> TableError:
    first, second = (",".join(scale.scale(words).labels) for scale in scales[:2])
    return column.table.error(
        f'the words of {criterion} fit several scales, such as "{first}" and "{second}", which '
        "number them differently.",
        hint="Give all the words that raters could choose with --labels, lowest first.",
    )


def _word_values(column: Column, scale: WordScale) -> NDArray[np.float64]:
    values = []
    for code, text in enumerate(column.texts):
        value = scale.numbers.get(word_key(text), math.nan)
        if math.isnan(value) and not is_missing(text):
            points = ", ".join(words[0] for words in scale.points)
            cause = f"{column.name} is {quoted(text)}, which is not on the scale {points}."
            raise column.error(code, cause, _WORDS_HINT)
        values.append(value)
    return by_row(column, values)


def _bare_numbers(column: Column) -> Column:
    """With "4" for "4 - Good", if each number has one label, unlike in remarks."""
    labelled = [labelled_number(text) for text in column.texts]
    pairs = {(pair[0], word_key(pair[1])) for pair in labelled if pair}
    if not pairs or len(pairs) > len(dict(pairs)):
        return column
    texts = [
        str(pair[0]) if pair else text for pair, text in zip(labelled, column.texts, strict=True)
    ]
    return replace(column, texts=texts)


def by_row(column: Column, values: Sequence[Any]) -> NDArray[np.float64]:
    return np.array(values, np.float64)[column.codes]
