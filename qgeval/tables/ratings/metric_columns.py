"""The scores that stand beside the ratings in one file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qgeval.tables.columnar import rows_error
from qgeval.tables.ratings.sheet import RatedSheet
from qgeval.tables.ratings.values import without_codes
from qgeval.tables.scores import SCORE_KEYS

_ITEM = ["input_id", "system", "rank"]


def scores_in(sheets: Sequence[RatedSheet], missing: Sequence[str]) -> pd.DataFrame | None:
    """One row for each item, as `read_scores` gives it. None if there are no metrics."""
    parts = [_scores_by_row(sheet, missing) for sheet in sheets if sheet.metrics]
    if not parts:
        return None
    rows = pd.concat(parts, ignore_index=True)
    metrics = list(dict.fromkeys(one.name for sheet in sheets for one in sheet.metrics))
    items = rows.groupby(_ITEM, sort=False, as_index=False)
    for metric in metrics:
        differs = rows[metric].notna() & ~np.isclose(rows[metric], items[metric].transform("first"))
        if differs.any():
            cause = f"{metric} differs from an earlier row of this item, so it is no metric."
            raise rows_error(rows[differs], cause, "Name it in --criteria, or leave it out.")
    return items.first()[[*SCORE_KEYS, *metrics, "file", "row"]]


def _scores_by_row(sheet: RatedSheet, missing: Sequence[str]) -> pd.DataFrame:
    scores = {}
    for measure in sheet.metrics:
        scores[measure.name] = np.full(len(sheet.rows), np.nan)
        scores[measure.name][measure.places] = without_codes(measure.column, missing).numbers()
    rows = sheet.rows[[*SCORE_KEYS, "file", "row"]].assign(**scores)
    return rows[sheet.rows["counts"]]
