"""Recognising the references when they come as one of the systems."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import regex

from qgeval.tables.records import Item

# Generators copy a reference in a few percent of their questions; a person edits a few rows.
LEAST_SHARE = 0.7
FEWEST_MATCHES = 3
_GENERATORS_SHARE = 0.4

_NOT_SPELLING = regex.compile(r"[^\p{L}\p{N}]|\u0640")


def reference_systems(questions: Iterable[tuple[str, str, Sequence[str]]]) -> frozenset[str]:
    """The systems whose questions are the references, from each system, question and references.

    Spacing, case and punctuation do not count. None is named unless another system seldom
    matches: the task may be one of copying, or a check that identical texts get the top score.
    """
    seen: Counter[str] = Counter()
    matches: Counter[str] = Counter()
    for system, question, references in questions:
        spellings = {_spelling(reference) for reference in references} - {""}
        if spellings:
            seen[system] += 1
            matches[system] += _spelling(question) in spellings
    if all(matches[system] > _GENERATORS_SHARE * count for system, count in seen.items()):
        return frozenset()
    return frozenset(
        system
        for system, count in seen.items()
        if matches[system] >= max(FEWEST_MATCHES, LEAST_SHARE * count)
    )


def reference_systems_among(items: Iterable[Item]) -> frozenset[str]:
    return reference_systems((item.system, item.question, item.input.references) for item in items)


def without_references(item: Item) -> Item:
    return replace(item, input=replace(item.input, references=()))


# An input's items lie together and share their references.
@lru_cache(maxsize=256)
def _spelling(text: str) -> str:
    return _NOT_SPELLING.sub("", unicodedata.normalize("NFKC", text).casefold())
