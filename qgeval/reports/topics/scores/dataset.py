"""The scored items that their systems kept, whether or not anyone rated them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qgeval.analysis.data import distinct
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.sources import Sources
from qgeval.reports.topics.systems.scope import Scope

_NOT_KEPT = ["dropped", "failed"]


def scored_dataset(sources: Sources) -> Dataset | None:
    """None if there is no such item."""
    if sources.scores is None:
        return None
    rows = sources.scores[sources.scores[list(sources.manifest.metrics)].notna().any(axis=1)]
    rows = kept_rows(rows, sources)
    if sources.manifest.design and len(sources.ratings):
        # A study's report keeps to the rated items, as that of an import of its ratings must.
        rated = sources.ratings.loc[sources.ratings["counts"], KEY].drop_duplicates()
        rows = rows.merge(rated.astype(rows.dtypes[KEY]), on=KEY)
    if rows.empty:
        return None
    keys = rows[[*KEY, "passage_id", "document_id"]]
    unrated = keys.assign(rater="", question_id="", criterion="", value=np.nan)
    return replace(build_dataset(sources, unrated), raters=[])


def kept_rows(rows: pd.DataFrame, sources: Sources) -> pd.DataFrame:
    """Without the items that the scores or the items mark as dropped or failed."""
    for table in (sources.scores, sources.items):
        if table is not None and "status" in table:
            not_kept: pd.DataFrame = table.loc[table["status"].isin(_NOT_KEPT), KEY]
            rows = rows.merge(not_kept, on=KEY, how="left_anti")
    return rows


def scope_of(scored: Dataset) -> Scope:
    """Scores have no raters to allow for."""
    unit = scored.fixed_unit or scored.unit
    units = distinct(scored.groupings[unit])
    return Scope(unit, units, bool(scored.fixed_unit), raters=0, raters_fixed=False)
