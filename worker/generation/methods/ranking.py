"""Putting in order the items that one input got from several prompts."""

from collections.abc import Sequence
from dataclasses import replace

from qgeval.analysis.funnel import Drop
from qgeval.specs.base import Language
from qgeval.tables.records import Item
from qgeval.text.tokens import words


def ranked(items: Sequence[Item]) -> list[Item]:
    """The kept ones come first, so that rank 1 is a question wherever there is one."""
    ordered = sorted(items, key=lambda item: item.status != "kept")
    return [replace(item, rank=rank) for rank, item in enumerate(ordered, 1)]


def without_repeats(items: Sequence[Item], language: Language) -> list[Item]:
    """Drop a question that has the words of an earlier one."""
    seen, marked = set(), []
    for item in items:
        key = tuple(words(item.question, language))
        if item.status == "kept" and key in seen:
            item = replace(item, status="dropped", reason=str(Drop.DUPLICATE))
        elif item.status == "kept":
            seen.add(key)
        marked.append(item)
    return marked
