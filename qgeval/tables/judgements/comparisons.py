"""A table of comparisons: a row for each judgement of two outputs."""

import numpy as np
import pandas as pd

from qgeval.tables.cells import is_missing, to_name, to_rank
from qgeval.tables.columnar import Columns, rows_error
from qgeval.tables.columns import COMPARISONS, fold
from qgeval.tables.judgements.rows import UNANSWERED, leave_out, shared_columns
from qgeval.tables.records import Reason
from qgeval.tables.source import quoted
from qgeval.tables.table import Table

SAME_SYSTEM = "a system against itself"

_SPELLINGS = {
    "a": ("a", "left", "first", "system_a", "model_a"),
    "b": ("b", "right", "second", "system_b", "model_b"),
    "tie": ("tie", "tied", "draw", "equal", "tie (bothbad)", "both_bad", "empate", "تعادل"),
}
_SIDES = {fold(word): side for side, words in _SPELLINGS.items() for word in words}


def read_comparisons(table: Table) -> pd.DataFrame:
    """With our names for the columns. `winner` is "a", "b" or "tie" in each row that counts."""
    columns = Columns(table, COMPARISONS.synonyms, ())
    frame = shared_columns(columns)
    counts = frame["counts"].to_numpy()
    for side in "ab":
        frame[f"system_{side}"] = columns.get(f"system_{side}").names(counts)
        frame[f"rank_{side}"] = columns.get(f"rank_{side}").parse(to_rank, np.int64)
    frame["winner"] = _winners(frame, columns)
    frame["task_id"] = columns.get("task_id").parse(str.strip)
    frame = leave_out(frame, frame["winner"] == "", UNANSWERED)
    frame = leave_out(frame, frame["system_a"] == frame["system_b"], SAME_SYSTEM)

    won = frame[
        frame["counts"] & (frame["reason"] == Reason.IDENTICAL) & (frame["winner"] != "tie")
    ]
    if len(won):
        raise rows_error(won, "the outputs are marked as identical, but one of them won.")
    return frame


def _winners(frame: pd.DataFrame, columns: Columns) -> "pd.Series[str]":
    """A cell may name the winner's side or its system."""
    column, table = columns.get("winner"), columns.table
    text = pd.Series(column.parse(lambda cell: to_name(cell, "winner")), dtype="str")
    by_side = pd.Series(column.parse(lambda cell: _SIDES.get(fold(cell), "")), dtype="str")
    by_name = pd.Series("", frame.index)
    for side in "ab":
        by_name = by_name.mask((text != "") & (text == frame[f"system_{side}"]), side)

    is_ours = table.header[table.known["system_a"]] == "system_a" and set(text) <= {"", *_SPELLINGS}
    doubtful = frame["counts"] & (by_side != "") & (by_name != "") & (by_side != by_name)
    if doubtful.any() and not is_ours:
        raise rows_error(
            frame[doubtful],
            f"winner is {quoted(text[doubtful].iloc[0])}, which may mean a side or the system of "
            "that name. Write first, second or tie.",
        )

    winner = by_side.mask(by_side == "", by_name)
    unknown = frame["counts"] & (winner == "") & ~column.parse(is_missing, bool)
    if unknown.any():
        raise rows_error(
            frame[unknown],
            f"winner is {quoted(text[unknown].iloc[0])}, which is neither a, b nor tie, nor one of "
            "the row's two systems.",
        )
    return winner
