"""Whether an id stands for the same input for all raters, who may each have counted from 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from qgeval.tables.columnar import Column, Columns, rows_error
from qgeval.tables.columns import fold
from qgeval.tables.source import TableError, quoted

_ITEM = ["input_id", "system", "rank"]
_TEXTS = ("question", "context", "passage_id")


@dataclass(frozen=True)
class RatedTexts:
    """What the rows of one sheet show of the items that their ids stand for."""

    # With `_ITEM`, `rater`, `file`, `row` and `text`.
    rows: pd.DataFrame
    column: Column
    # Whether the ids come from a column such as `Item`, and not from `input_id`.
    ids_are_assumed: bool


def rated_texts(columns: Columns, rows: pd.DataFrame, *, assumed: bool) -> RatedTexts | None:
    """None if the sheet has no questions or passages."""
    known = (columns.get(name) for name in _TEXTS if name in columns.table.known)
    column = next(known, None) or next(filter(_may_hold_questions, columns.further), None)
    if column is None:
        return None
    shown = rows[[*_ITEM, "rater", "file", "row"]].assign(text=column.parse(str.strip))
    return RatedTexts(shown[shown["text"] != ""], column, assumed)


def ids_are_shared(sheets: Sequence[RatedTexts]) -> bool:
    """Raise where they are not, unless the texts can give other ids in their place."""
    clashing: set[str] = set()
    # A question in one sheet cannot be compared with a passage in another.
    for name in {sheet.column.name for sheet in sheets}:
        clashing |= _clashing_ids(
            pd.concat([one.rows for one in sheets if one.column.name == name])
        )
    for sheet in sheets:
        rows = sheet.rows[sheet.rows["input_id"].isin(clashing)]
        if len(rows) and not (sheet.ids_are_assumed and sheet.column.name in _TEXTS):
            raise _clash_error(sheet, rows)
    return not clashing


def _clashing_ids(rows: pd.DataFrame) -> set[str]:
    """Those under which raters saw different texts, whatever the system."""
    if not rows.drop_duplicates([*_ITEM, "text"]).duplicated(_ITEM).any():
        return set()
    texts = rows["text"].unique()
    rows = rows.assign(text=rows["text"].map(dict(zip(texts, map(fold, texts), strict=True))))
    raters = rows.groupby(_ITEM)["rater"].nunique()
    alike = rows.groupby([*_ITEM, "text"])["rater"].nunique().groupby(_ITEM).max()
    # One changed question among several is a slip of the pen.
    differ = (alike < raters)[raters > 1].groupby("input_id").all()
    return set(differ.index[differ])


def _clash_error(sheet: RatedTexts, rows: pd.DataFrame) -> TableError:
    name = sheet.column.name
    if name in _TEXTS:
        hint = (
            "If each rater has their own numbering, give --column input_id= with nothing after it."
        )
    else:
        hint = f'If it holds the questions, give --column "question={name}". '
        hint += f'If not, give --column "skip={name}".'
    shown = quoted(rows["input_id"].iloc[0])
    cause = f"another rater has the same id, {shown}, but another text in {quoted(name)}."
    return rows_error(rows, cause, hint)


def _may_hold_questions(column: Column) -> bool:
    texts = [text.strip() for text in column.texts]
    return all(texts) and sum(text.endswith(("?", "؟")) for text in texts) > len(texts) / 2
