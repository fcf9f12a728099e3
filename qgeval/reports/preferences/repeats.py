"""How often raters gave the same verdict when a task was put to them again."""

import pandas as pd

from qgeval.analysis.data import Estimate
from qgeval.analysis.preferences.data import BETWEEN
from qgeval.tables.records import Reason

_TASK = ["input_id", "rater", "systems", "ranks"]


def self_agreement(placings: pd.DataFrame, criterion: str) -> Estimate | None:
    """None if nothing was repeated."""
    is_original = placings["judgement"] == placings["original"]
    own = placings[is_original & (placings["criterion"] == criterion)]
    repeats = own[own["reason"] == Reason.REPEAT]
    repeated = repeats[["input_id", "rater"]].drop_duplicates()
    originals = own[own["counts"]].merge(repeated)
    if originals.empty:
        return None
    both = _verdicts(repeats).merge(_verdicts(originals).drop_duplicates(_TASK), on=_TASK)
    if both.empty:
        return None
    return Estimate(float((both["places_x"] == both["places_y"]).mean()), n=len(both))


def _verdicts(placings: pd.DataFrame) -> pd.DataFrame:
    """A row for each judgement, whatever the order in which its outputs were shown."""
    rows = placings.sort_values(["system", "rank"]).fillna({"place": BETWEEN})
    judgements = rows.groupby(["judgement", "input_id", "rater"], as_index=False)
    return judgements.agg(systems=("system", tuple), ranks=("rank", tuple), places=("place", tuple))
