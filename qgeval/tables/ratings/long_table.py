"""The sheets' rows and values as one table, with a row for each rating."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.tables.columnar import refuse_repeats
from qgeval.tables.columns import unmarked
from qgeval.tables.rater_codes import with_plain_addresses
from qgeval.tables.ratings.sheet import RATED_ITEM_KEY, RATING_KEY, RatedSheet
from qgeval.tables.source import quoted
from qgeval.tables.spellings import with_usual_spelling
from qgeval.tables.summary_names import without_summary_names

RATING_COLUMNS = (
    *("input_id", "system", "rank", "rater", "criterion", "value", "question_id"),
    *("passage_id", "document_id", "counts", "reason", "file", "row"),
)
_REPEAT_HINT = (
    "If a column names the raters, give --column rater=HEADER. If each row is an item of its own, "
    "read the inputs' column as context, not as input_id."
)

# A sheet's values, by criterion.
SheetValues = dict[str, NDArray[np.float64]]


class _Given(NamedTuple):
    """For each value of a sheet: its row's place, its criterion's code, and itself."""

    places: NDArray[np.intp]
    criteria: NDArray[np.int32]
    values: NDArray[np.float64]


def long_table(
    sheets: Sequence[RatedSheet], values: Sequence[SheetValues], notes: Counter[str]
) -> pd.DataFrame:
    names = list(dict.fromkeys(name for own in values for name in own))
    if alike := len(names) - len(set(map(unmarked, names))):
        notes["criteria that differ only in case, accents or spaces, kept apart"] += alike
    places, criteria, numbers = _all_given(sheets, values, names)
    rows = with_plain_addresses(pd.concat([sheet.rows for sheet in sheets], ignore_index=True))
    ratings = rows.take(places).reset_index(drop=True)
    ratings["criterion"] = pd.Index(names, dtype="str").take(criteria)
    ratings["value"] = numbers
    # Keys are numbered before the rows are multiplied by their criteria, which is much quicker.
    keys = rows.groupby(RATED_ITEM_KEY, sort=False).ngroup().to_numpy()
    if keys.max() + 1 < len(keys):
        keys = np.where(ratings["counts"], keys[places] * len(names) + criteria, -1)
        _refuse_namesakes(sheets, places, keys)
        refuse_repeats(ratings, keys, RATING_KEY, _repeat_hint(sheets))
    if not any(sheet.table.is_our_export for sheet in sheets):
        ratings = with_usual_spelling(ratings, "rater", RATING_KEY, notes)
    for role in ("rater", "system"):
        ratings = without_summary_names(ratings, role, RATING_KEY, "value", notes)
    return ratings[list(RATING_COLUMNS)]


def _refuse_namesakes(
    sheets: Sequence[RatedSheet], places: NDArray[np.intp], keys: NDArray[np.integer]
) -> None:
    """Two files of one name that rate the same items may be two raters' work, or two versions."""
    unnamed = [place for place, sheet in enumerate(sheets) if not sheet.names_raters]
    if len(unnamed) < 2:
        return
    owners = np.repeat(range(len(sheets)), [len(sheet.rows) for sheet in sheets])[places]
    given = pd.DataFrame({"key": keys, "owner": owners})[(keys >= 0) & np.isin(owners, unnamed)]
    given = given.drop_duplicates()
    repeating = given.loc[given["key"].duplicated(), "owner"]
    if len(repeating):
        table = sheets[repeating.iloc[0]].table
        raise table.error(
            f"rates the same items as another file or sheet called {quoted(table.sheet.label)}, "
            "and no column names the raters. If they are different raters' work, name each after "
            "its rater. If one is a copy or an earlier version, leave it out."
        )


def _repeat_hint(sheets: Sequence[RatedSheet]) -> str:
    hints = [] if all(sheet.names_raters for sheet in sheets) else [_REPEAT_HINT]
    if any("value" in sheet.table.known and not sheet.is_long for sheet in sheets):
        hints.append("If a column names the criteria, give --column criterion=HEADER.")
    return " ".join(hints)


def _all_given(
    sheets: Sequence[RatedSheet], values: Sequence[SheetValues], names: list[str]
) -> _Given:
    codes = {name: code for code, name in enumerate(names)}
    parts, offset = [], 0
    for sheet, own in zip(sheets, values, strict=True):
        if not own:
            raise sheet.table.error("holds none of the criteria that are named.")
        part = _long_values(sheet, own, codes) if sheet.is_long else _wide_values(sheet, own, codes)
        if not len(part.values):
            raise sheet.table.error("holds no ratings: its value cells are empty.")
        parts.append(part._replace(places=part.places + offset))
        offset += len(sheet.rows)
    return _Given(*map(np.concatenate, zip(*parts, strict=True)))


def _wide_values(sheet: RatedSheet, values: SheetValues, codes: dict[str, int]) -> _Given:
    grid = np.column_stack(list(values.values()))
    is_given = ~np.isnan(grid)
    _note_unrated(sheet, int((~is_given.any(axis=1)).sum()))
    places, columns = np.nonzero(is_given)
    criteria = np.array([codes[name] for name in values], np.int32)
    return _Given(places, criteria[columns], grid[is_given])


def _long_values(sheet: RatedSheet, values: SheetValues, codes: dict[str, int]) -> _Given:
    """Rows that do not count are kept even if they have no value."""
    numbers = np.full(len(sheet.rows), np.nan)
    criteria = np.full(len(sheet.rows), -1, np.int32)
    for measure in sheet.criteria:
        numbers[measure.places] = values[measure.name]
        criteria[measure.places] = codes[measure.name]
    is_read = criteria >= 0
    is_blank = is_read & np.isnan(numbers) & sheet.rows["counts"].to_numpy()
    _note_unrated(sheet, int(is_blank.sum()))
    places = np.flatnonzero(is_read & ~is_blank)
    return _Given(places, criteria[places], numbers[places])


def _note_unrated(sheet: RatedSheet, count: int) -> None:
    if count:
        sheet.table.notes["rows without a rating left out"] += count
