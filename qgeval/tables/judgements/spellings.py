"""Raters, criteria and systems that tables of judgements spell in different ways."""

from collections import Counter

import pandas as pd

from qgeval.tables.columns import COMPARISONS
from qgeval.tables.judgements.rankings import JUDGEMENT, PLACING
from qgeval.tables.spellings import refuse_respelled_systems, with_usual_spelling

_COMPARISON = ["criterion", "input_id", "system_a", "system_b", "rater"]


def with_usual_spellings(layout_name: str, rows: pd.DataFrame, notes: Counter[str]) -> pd.DataFrame:
    """Two spellings of a system are refused, unless they meet in one judgement."""
    is_pairwise = layout_name == COMPARISONS.name
    keys = _COMPARISON if is_pairwise else PLACING
    for column in ("criterion", "rater"):
        rows = with_usual_spelling(rows, column, keys, notes)
    if is_pairwise:
        sides = pd.concat(rows.assign(system=rows[f"system_{side}"]) for side in "ab")
        refuse_respelled_systems(sides.sort_index(kind="stable"), _COMPARISON)
    else:
        refuse_respelled_systems(rows, JUDGEMENT)
    return rows
