"""Who gave the ratings, in a table with no column that is known to name them."""

import re
from collections.abc import Sequence

import pandas as pd

from qgeval.tables.cells import to_number
from qgeval.tables.columnar import Column, rows_error
from qgeval.tables.columns import header_words, is_bookkeeping
from qgeval.tables.source import quoted
from qgeval.tables.table import Table

_ITEM = ["input_id", "system", "rank", "question", "criterion"]
_PERSON = re.compile(
    r"(.*_)?(name|e_?mail(_address)?|user|subject|person|teacher|student|expert|who|nome|pid"
    r"|(ال)?اسم)"
)
_CODE = re.compile(r"\S*\d\S*")
_LONGEST_NAME = 80


def rater_column(
    table: Table, rows: pd.DataFrame, spare: Sequence[Column], *, criteria_named: bool
) -> Column | None:
    """A column such as `Name` that tells an item's ratings apart. Other candidates raise."""
    candidates = [column for column in spare if _may_name_people(column)]
    if rows.duplicated(_ITEM).any():
        candidates = [
            column
            for column in candidates
            if not rows[_ITEM].assign(rater=column.codes).duplicated().any()
        ]
        for column in candidates:
            if _PERSON.fullmatch(header_words(column.name)):
                table.notes[f"raters named by the column {column.name}"] += len(column.texts)
                return column
    else:
        candidates = [column for column in candidates if _crosses_items(column, rows)]
    for column in candidates:
        is_likely = _PERSON.fullmatch(header_words(column.name)) or all(
            map(_CODE.fullmatch, column.texts)
        )
        if (is_likely or not criteria_named) and not rows_are_raters(rows):
            raise table.error(
                f'has no "rater" column, but {quoted(column.name)} may name the raters.',
                hint=f'If so, give --column "rater={column.name}". If not, give '
                f'--column "skip={column.name}", or name it in --categories.',
            )
    return None


def rows_are_raters(rows: pd.DataFrame) -> bool:
    """Whether each row of the file held many inputs, which other rows rate again."""
    is_wide = rows.groupby("row")["input_id"].nunique().max() > 1
    return bool(is_wide and rows.duplicated(_ITEM).any())


def refuse_raters_ranks(rows: pd.DataFrame) -> None:
    """Our `rank` numbers a system's items for one input. A rater's ranking would split items."""
    ranks = rows[["input_id", "system", "rater", "question", "rank"]].drop_duplicates()
    if ranks.duplicated(["input_id", "system", "rater"]).any():
        return
    changes = (ranks.groupby(["input_id", "system", "question"])["rank"].nunique() > 1).any()
    by_screen = ranks.groupby(["input_id", "rater"])["rank"]
    orders_systems = by_screen.size().min() > 1 and (by_screen.nunique() > 1).mean() > 0.9
    if changes or orders_systems:
        raise rows_error(
            rows[rows["rank"] > 1],
            "rank may be the place that the rater gave, and not the number of a system's question.",
            "If so, name it in --criteria and --lower-is-better, or give --column skip=rank. "
            "If not, give --column rank=rank.",
        )


def _may_name_people(column: Column) -> bool:
    words = header_words(column.name)
    is_id = words.endswith("id") or _PERSON.fullmatch(words) is not None
    if not is_id and (is_bookkeeping(column.name) or None not in map(to_number, column.texts)):
        return False
    are_names = all(0 < len(text.strip()) <= _LONGEST_NAME for text in column.texts)
    return are_names and 1 < len(column.texts) <= len(column.codes) / 2


def _crosses_items(column: Column, rows: pd.DataFrame) -> bool:
    """Whether it describes neither the inputs nor the systems, unless its header names people."""
    if _PERSON.fullmatch(header_words(column.name)) and "subject" not in column.name.lower():
        keys = ["system"]
    else:
        keys = ["input_id", "system"]
    codes = pd.Series(column.codes, rows.index)
    return all(codes.groupby(rows[key]).nunique().max() > 1 for key in keys)
