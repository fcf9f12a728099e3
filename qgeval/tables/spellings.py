"""Names that a column spells in several ways, such as `Ana` and `ana`.

Two spellings are two names only if they stand side by side somewhere: in rows that are alike in all
the other `keys`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from unicodedata import combining, normalize

import pandas as pd

from qgeval.tables.columnar import rows_error
from qgeval.tables.source import quoted


def with_usual_spelling(
    rows: pd.DataFrame, column: str, keys: Sequence[str], notes: Counter[str]
) -> pd.DataFrame:
    for names in _spellings(rows[column]):
        usual, *others = names
        if _stand_side_by_side(rows, column, names, keys):
            notes[f"{column} names kept apart in spite of their spelling ({usual})"] += 1
        else:
            notes[f"{column} names joined in spite of their spelling ({usual})"] += 1
            rows = rows.assign(**{column: rows[column].replace(others, usual)})
    return rows


def refuse_respelled_systems(
    rows: pd.DataFrame, keys: Sequence[str], known: Collection[str] = ()
) -> None:
    """They are not joined, since other tables may have either spelling."""
    for names in _spellings(rows["system"]):
        if set(names) <= set(known) or _stand_side_by_side(rows, "system", names, keys):
            continue
        usual, other, *_ = names
        raise rows_error(
            rows[rows["system"] == other],
            f"the system is {quoted(other)}, but elsewhere {quoted(usual)}. Spell it alike "
            "everywhere, or give two systems names that differ more.",
        )


def _spellings(names: "pd.Series[str]") -> list[list[str]]:
    """Those of each name that has several, with the commonest first."""
    counts = names.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spellings = defaultdict(list)
    for name in map(str, counts.index):
        spellings[_plain(name)].append(name)
    return [alike for alike in spellings.values() if len(alike) > 1]


def _stand_side_by_side(
    rows: pd.DataFrame, column: str, names: Sequence[str], keys: Sequence[str]
) -> bool:
    other_keys = [key for key in keys if key != column]
    own = rows[rows[column].isin(names)]
    return bool(own.groupby(other_keys)[column].nunique().max() > 1)


def _plain(name: str) -> str:
    letters = (letter for letter in normalize("NFKD", name) if not combining(letter))
    return "".join(letters).casefold().rstrip(".")
