"""Names that the files spell in different ways, such as `Fluência` and `Fluencia`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from unicodedata import normalize

import pandas as pd

from qgeval.tables.columnar import rows_error
from qgeval.tables.columns import fold, unmarked
from qgeval.tables.ratings.sheet import RatedSheet
from qgeval.tables.source import quoted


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


def refuse_respelled_systems(ratings: pd.DataFrame, known: Collection[str]) -> None:
    """`t5` and `T5` are two systems only if someone rated both on one input, or both are `known`.

    They are not joined, since tables of scores and items may have either spelling.
    """
    spellings = defaultdict(list)
    for name in ratings["system"].unique():
        spellings[normalize("NFKC", name).casefold().rstrip(".")].append(name)
    for names in spellings.values():
        if len(names) == 1 or set(names) <= set(known):
            continue
        rows = ratings[ratings["system"].isin(names)]
        if rows.groupby(["input_id", "rater"])["system"].nunique().max() == 1:
            usual, other, *_ = rows["system"].value_counts().index
            raise rows_error(
                rows[rows["system"] == other],
                f"the system is {quoted(other)}, but elsewhere {quoted(usual)}. Spell it alike "
                "everywhere, or give two systems names that differ more.",
            )


def _best(spellings: Collection[str], named: Collection[str]) -> str:
    """The one that a setting names, or else the one with its accents, in any order of the files."""
    return max(spellings, key=lambda name: (fold(name) in named, len(normalize("NFD", name)), name))
