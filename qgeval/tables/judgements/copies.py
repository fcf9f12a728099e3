"""Comparisons that repeat one response, since several systems wrote a question that was shown."""

import pandas as pd

from qgeval.tables.records import Reason

_TASK = ["criterion", "input_id", "task_id", "rater", "counts", "reason"]
_FIRST, _SECOND = ["system_a", "rank_a"], ["system_b", "rank_b"]


def without_batches(table: pd.DataFrame) -> pd.DataFrame:
    """Clear `task_id` if it names something larger than one comparison, as other tools' may.

    A response's rows have one winner, and pair each system on one side with each on the other.
    """
    rows = _with_tasks(table[table["counts"]])
    tasks = rows.assign(
        first=rows.groupby(_FIRST).ngroup(), second=rows.groupby(_SECOND).ngroup()
    ).groupby("task")
    kinds = tasks[["first", "second", "winner"]].nunique()
    is_one = (kinds["winner"] == 1) & (kinds["first"] * kinds["second"] == tasks.size())
    return table if is_one.all() else table.assign(task_id="")


def first_rows(table: pd.DataFrame) -> "pd.Series[int]":
    """For each row, the index of the first row of the same response."""
    rows = _with_tasks(table)
    first = table.index.to_series()
    first[rows.index] = first[rows.index].groupby([rows["task"], rows["winner"]]).transform("min")
    return first


def _with_tasks(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that may have copies. A pair that comes again under one id was judged again."""
    rows = table[(table["task_id"] != "") & (table["reason"] != Reason.IDENTICAL)]
    rows = rows.assign(turn=rows.groupby([*_TASK, *_FIRST, *_SECOND]).cumcount())
    return rows.assign(task=rows.groupby([*_TASK, "turn"]).ngroup())
