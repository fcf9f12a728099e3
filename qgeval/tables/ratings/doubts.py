"""Columns of numbers that may be something other than ratings."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.tables.source import quoted
from qgeval.tables.table import Table

Numbers = NDArray[np.float64]

_ROW_NUMBERS = re.compile(r"x(\.\d+)?|\.\.\.\d+|level_\d+")
_ITEM = ["input_id", "system", "rank"]
_SHORT_SCALE, _LONGEST_SCALE = 10, 100
# With fewer rows, true ratings could show any of these patterns by chance.
_FEWEST_ROWS = 20
# Parts of the words that criteria are named with, in any of our languages.
_LIKE_A_CRITERION = re.compile(
    r"fluen|relev|clar|clear|gram|natur|inform|qual|answer|respon|corre|coh?er|consist|conci|adequ"
    r"|overall|geral|err|use|util|fact|read|complet|simpl|score|rat|nota|label|accept|valid|crit"
    r"|(ity|ness|ble|ful|cy|ty|nce|ion|ade|cia|ção|vel)$|[_\d]|^ال"
)
_HINT = "Name the criteria with --criteria, and any metrics with --metrics."


def are_row_numbers(name: str, values: Numbers) -> bool:
    """R's `X`, in any order, or a column under any name that counts up."""
    if not _is_whole(values) or np.isnan(values).any():
        return False
    if _ROW_NUMBERS.fullmatch(name) and len(values) > 1:
        return len(np.unique(values)) == len(values)
    return len(values) >= _FEWEST_ROWS and bool((np.diff(values) > 0).all())


def refuse_doubtful(
    table: Table, rows: pd.DataFrame, columns: Mapping[str, Numbers], settled: Collection[str]
) -> None:
    """Raise if any column that is not `settled` is unlike ratings, or unlike the other columns."""
    filled = {name: values[~np.isnan(values)] for name, values in columns.items()}
    filled = {name: values for name, values in filled.items() if len(values)}
    short = [values for values in filled.values() if values.max() <= _SHORT_SCALE]
    has_points = any(_is_whole(2 * values) for values in short)
    has_more_than_shares = any(values.max() > 1 for values in short)
    doubts = {}
    for name, values in filled.items():
        if name in settled:
            continue
        span = f"runs from {values.min():g} to {values.max():g}"
        usual_size = np.median(np.abs(values))
        is_fine = not _is_whole(2 * values)
        if usual_size > _LONGEST_SCALE or (short and usual_size > _SHORT_SCALE):
            doubts[name] = span
        elif is_fine and (has_points or (has_more_than_shares and values.max() <= 1)):
            doubts[name] = f"{span} in fractions"
    if len(rows) >= _FEWEST_ROWS and len(filled) > 1:
        by_rater = _fixed_within(rows, ["rater"], {name: columns[name] for name in filled})
        doubts |= {name: "never changes for a rater" for name in by_rater if name not in settled}
        by_item = _fixed_within(rows, _ITEM, {name: columns[name] for name in filled})
        for name in by_item:
            # Raters may agree perfectly, but then on a scale like that of the other criteria.
            top = max(values.max() for other, values in filled.items() if other not in by_item)
            if name not in settled and filled[name].max() > top:
                doubts[name] = "is the same for all raters of an item"
    if doubts:
        shown = [f"{quoted(name)} {cause}" for name, cause in list(doubts.items())[:4]]
        rest = f"; and {len(doubts) - 4} more" if len(doubts) > 4 else ""
        raise table.error(f"some columns may not be ratings: {'; '.join(shown)}{rest}.", hint=_HINT)


def refuse_people_as_criteria(table: Table, names: Collection[str], rows: int) -> None:
    """For a table with no raters, where `Ana` and `Rui` look just as `Style` and `Depth` do."""
    if (
        len(names) > 1
        and rows >= _FEWEST_ROWS / 2
        and not any(map(_LIKE_A_CRITERION.search, names))
    ):
        shown = ", ".join(map(quoted, list(names)[:4]))
        raise table.error(
            f"names no raters, so the columns {shown} may be raters or criteria.",
            hint='For raters, give --column "value={rater}". For criteria, give --criteria.',
        )


def _is_whole(values: Numbers) -> bool:
    return not (np.floor(values) < values).any()


def _fixed_within(rows: pd.DataFrame, key: list[str], columns: Mapping[str, Numbers]) -> list[str]:
    """The columns that take several values, but only one in each group, while others do vary."""
    groups = rows.groupby(key, sort=False).ngroup().to_numpy()
    first = np.unique(groups, return_index=True)[1]
    if len(rows) - len(first) < _FEWEST_ROWS:
        return []
    fixed = [
        name
        for name, values in columns.items()
        if np.array_equal(values, values[first][groups], equal_nan=True)
    ]
    varied = [name for name in fixed if len(np.unique(columns[name])) > 2]
    return varied if len(fixed) < len(columns) else []
