"""Criteria that the files spell in different ways, such as `Fluência` and `Fluencia`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from unicodedata import normalize

from qgeval.tables.columns import fold, unmarked
from qgeval.tables.ratings.sheet import RatedSheet


def with_one_spelling(sheets: Sequence[RatedSheet], named: Collection[str]) -> list[RatedSheet]:
    """Spellings that one sheet has side by side stay apart. `named` are those of the settings."""
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    apart: set[str] = set()
    for sheet in sheets:
        seen: set[str] = set()
        for measure in sheet.criteria:
            key = unmarked(measure.name)
            spellings[key].add(measure.name)
            apart |= {key} & seen
            seen.add(key)
    chosen: dict[str, str] = {}
    for key in spellings.keys() - apart:
        best = _best(spellings[key], named)
        chosen |= dict.fromkeys(spellings[key] - {best}, best)
    for name in sorted(chosen):
        sheets[0].table.notes[f"criteria joined in spite of their spelling ({name})"] += 1
    return [
        replace(
            sheet,
            criteria=[replace(one, name=chosen.get(one.name, one.name)) for one in sheet.criteria],
        )
        for sheet in sheets
    ]


def _best(spellings: Collection[str], named: Collection[str]) -> str:
    """The one that a setting names, or else the one with its accents, in any order of the files."""
    return max(spellings, key=lambda name: (fold(name) in named, len(normalize("NFD", name)), name))
