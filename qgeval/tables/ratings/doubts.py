"""Columns of numbers that may be something other than ratings."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.tables.names import is_like_a_criterion
from qgeval.tables.source import quoted
from qgeval.tables.table import Table

Numbers = NDArray[np.float64]
# Columns' values, or what is doubtful about them, by the columns' names.
ByName = Mapping[str, Numbers]
Doubts = dict[str, str]

_ROW_NUMBERS = re.compile(r"x(\.\d+)?|\.\.\.\d+|level_\d+")
_ITEM = ["input_id", "system", "rank"]
_SHORT_SCALE, _LONGEST_SCALE = 10, 100
# With fewer rows, true ratings could show any of these patterns by chance.
_FEWEST_ROWS = 20
_HINT = "Name the criteria with --criteria, and any metrics with --metrics."
_IDS_HINT = "If one numbers the inputs or raters, give --column input_id=HEADER or rater=HEADER."
_LIKE_IDS = "takes each value equally often, as ids do"
_NOT_BY_A_RATER = re.compile(r"(.*_)?(llm|gpt\w*|claude|gemini|llama\w*|auto|automatic)(_.*)?")


def are_row_numbers(name: str, values: Numbers) -> bool:
    """R's `X`, in any order, or a column under any name that counts up."""
    if not _is_whole(values) or np.isnan(values).any():
        return False
    if _ROW_NUMBERS.fullmatch(name) and len(values) > 1:
        return len(np.unique(values)) == len(values)
    return len(values) >= _FEWEST_ROWS and bool((np.diff(values) > 0).all())


def refuse_doubtful(
    table: Table, rows: pd.DataFrame, columns: ByName, settled: Collection[str]
) -> None:
    """Raise if any column that is not `settled` is unlike ratings, or unlike the other columns."""
    columns = {name: values for name, values in columns.items() if not np.isnan(values).all()}
    filled = {name: values[~np.isnan(values)] for name, values in columns.items()}
    doubts = _by_name(table, filled) | _by_size(filled)
    if len(rows) >= _FEWEST_ROWS and len(filled) > 1:
        doubts = _by_scale(filled) | doubts | _by_design(rows, columns, filled)
    doubts = {name: cause for name, cause in doubts.items() if name not in settled}
    if doubts:
        shown = [f"{quoted(name)} {cause}" for name, cause in list(doubts.items())[:4]]
        rest = f"; and {len(doubts) - 4} more" if len(doubts) > 4 else ""
        hint = f"{_HINT} {_IDS_HINT}" if _LIKE_IDS in doubts.values() else _HINT
        raise table.error(f"some columns may not be ratings: {'; '.join(shown)}{rest}.", hint=hint)


def _by_name(table: Table, names: Collection[str]) -> Doubts:
    doubts = {}
    if len(names) > 1:
        for name in names:
            if table.sheet.may_hide_data and not is_like_a_criterion(name):
                doubts[name] = "may be part of the task's data"
            elif _NOT_BY_A_RATER.fullmatch(name):
                doubts[name] = "may be a model's score"
    return doubts


def _by_size(filled: ByName) -> Doubts:
    short = [values for values in filled.values() if values.max() <= _SHORT_SCALE]
    has_points = any(_is_whole(2 * values) for values in short)
    has_more_than_shares = any(values.max() > 1 for values in short)
    doubts = {}
    for name, values in filled.items():
        usual_size = np.median(np.abs(values))
        is_fine = not _is_whole(2 * values)
        if usual_size > _LONGEST_SCALE or (short and usual_size > _SHORT_SCALE):
            doubts[name] = _span(values)
        elif is_fine and (has_points or (has_more_than_shares and values.max() <= 1)):
            doubts[name] = f"{_span(values)} in fractions"
    return doubts


def _by_scale(filled: ByName) -> Doubts:
    """A column with an unknown name passes for a criterion only on the scale of a known one."""
    tops = [values.max() for name, values in filled.items() if is_like_a_criterion(name)]
    return {
        name: f"{_span(values)}, unlike the criteria"
        for name, values in filled.items()
        # Raters may have left a scale's last point unused.
        if tops and all(abs(values.max() - top) > max(1, top / 4) for top in tops)
    }


def _by_design(rows: pd.DataFrame, columns: ByName, filled: ByName) -> Doubts:
    """Of columns that follow the study's raters, inputs or items, as no opinion would."""
    unknown = {name for name in columns if not is_like_a_criterion(name)}
    doubts = {
        name: _LIKE_IDS
        for name, values in columns.items()
        if name in unknown and _is_even(values, rows["system"])
    }
    by_item = _fixed_within(rows, _ITEM, columns)
    for name in by_item:
        # Raters may agree perfectly, but then on a scale like that of the other criteria.
        top = max(values.max() for other, values in filled.items() if other not in by_item)
        if name in unknown or filled[name].max() > top:
            doubts[name] = "is the same for all raters of an item"
    for name in _fixed_within(rows, ["input_id"], columns) if unknown else []:
        if name in unknown:
            doubts[name] = "never changes for an input"
    for name in _fixed_within(rows, ["rater"], columns):
        if name in unknown or len(np.unique(filled[name])) > 2:
            doubts[name] = "never changes for a rater"
    return doubts


def _span(values: Numbers) -> str:
    return f"runs from {values.min():g} to {values.max():g}"


def _is_whole(values: Numbers) -> bool:
    return not (np.floor(values) < values).any()


def _is_even(values: Numbers, systems: pd.Series) -> bool:
    """Whether each of several systems has each of several values equally often."""
    overall = np.unique(values, return_counts=True)[1]
    if len(overall) < 3 or not overall.min() == overall.max() > 1:
        return False
    counts = pd.crosstab(systems.to_numpy(), values).to_numpy()
    return len(counts) > 1 and bool(counts.min() == counts.max())


def _fixed_within(rows: pd.DataFrame, key: list[str], columns: ByName) -> list[str]:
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
    varied = [name for name in fixed if len(np.unique(columns[name])) > 1]
    return varied if len(fixed) < len(columns) else []
