"""A table of rankings or best-worst judgements: a row for each output that a rater saw."""

from collections import Counter

import numpy as np
import pandas as pd

from qgeval.tables.cells import to_rank
from qgeval.tables.columnar import Columns, refuse_repeats, rows_error
from qgeval.tables.columns import RANKINGS
from qgeval.tables.judgements.rows import UNANSWERED, leave_out, shared_columns
from qgeval.tables.summary_names import without_summary_names
from qgeval.tables.table import Table

# The rows that share these are one judgement.
JUDGEMENT = ["criterion", "input_id", "task_id", "rater"]
# And these are one output in it.
PLACING = [*JUDGEMENT, "system", "rank"]
ONE_SYSTEM = "nothing to compare with"


def read_rankings(table: Table) -> pd.DataFrame:
    """With our names for the columns. `place` is NaN between the best and the worst."""
    columns = Columns(table, RANKINGS.synonyms, ())
    frame = shared_columns(columns)
    frame = frame.assign(
        task_id=columns.get("task_id").names(),
        system=columns.get("system").names(frame["counts"].to_numpy()),
        rank=columns.get("rank").parse(to_rank, np.int64),
        place=columns.get("place").numbers(),
        position_shown=columns.get("position_shown").numbers(),
    )
    for name, lowest in (("place", "best"), ("position_shown", "first")):
        too_low = frame[frame["counts"] & (frame[name] < 1)]
        if len(too_low):
            raise rows_error(
                too_low, f"{name} is {too_low[name].iloc[0]:g}, but the {lowest} is 1."
            )
    return frame


def check_rankings(frame: pd.DataFrame, notes: Counter[str]) -> pd.DataFrame:
    """The rows of all sheets and files, of which those that compare nothing no longer count."""
    frame = without_summary_names(frame, "rater", PLACING, "place", notes)
    refuse_repeats(
        frame,
        np.where(frame["counts"], frame.groupby(PLACING).ngroup(), -1),
        ["input_id", "task_id", "rater", "system"],
        "Give each judgement its own task_id or rater, and a system's several outputs their rank.",
    )
    judgements = frame.groupby([*JUDGEMENT, "counts"])
    places = judgements["place"]
    frame = leave_out(frame, places.transform("count") == 0, UNANSWERED)
    frame = leave_out(frame, judgements["system"].transform("nunique") < 2, ONE_SYSTEM)

    best, worst = places.transform("min"), places.transform("max")
    is_best_worst = (places.transform("nunique") == 2) & (best == 1) & (worst >= 3)
    doubtful = frame[frame["counts"] & frame["place"].isna() & ~is_best_worst]
    if len(doubtful):
        raise rows_error(
            doubtful,
            "place is empty, so it is not known where this output stands. A ranking fills every "
            "place. Best-worst gives the best 1 and the worst the last place, and no other.",
        )
    return frame
