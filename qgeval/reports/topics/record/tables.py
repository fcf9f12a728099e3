"""Tables about what is missing: rows that do not count, and keys that do not match."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.rows import Rows
from qgeval.reports.sources import Sources
from qgeval.reports.wording import listed, plural
from qgeval.tables.records import Reason

COLUMNS = {
    "coverage": "system rated_items inputs_lacking listed_items dropped failed",
    "left_out": "what reason count",
    "unmatched": "problem input_id system rank file row",
}


def add_gaps(rows: Rows, sources: Sources, dataset: Dataset, *, is_sample: bool) -> None:
    """Where a sample was rated, the other items' scores are no mismatch."""
    ratings = sources.ratings
    reasons = _not_counting(ratings)["reason"].astype("str").replace("", "marked as not counting")
    for reason, count in reasons.value_counts().sort_index().items():
        rows.add("left_out", what="ratings", reason=reason, count=count)
    for metric, scores in dataset.scores.items():
        if missing := int(np.isnan(scores).sum()):
            rows.add("left_out", what="rated items", reason=f"no score for {metric}", count=missing)

    for name, table in (("scores", sources.scores), ("items", sources.items)):
        if table is None:
            continue
        if len(strays := _absent(dataset.items[KEY], table)):
            rows.add("left_out", what="rated items", reason=f"not in the {name}", count=len(strays))
            places = ratings[ratings["counts"]].merge(strays, on=KEY)[[*KEY, "file", "row"]]
            _add_unmatched(rows, f"rated, but not in the {name}", places.drop_duplicates())
        if len(unrated := _absent(table[KEY], dataset.items)):
            rows.add("left_out", what=f"rows of the {name}", reason="not rated", count=len(unrated))
            if name == "scores" and not is_sample:
                # A listed item that nobody rated, as when a search ends early, is no mismatch.
                unrated = unrated if sources.items is None else _absent(unrated, sources.items)
                places = unrated.merge(table[[*KEY, "file", "row"]], on=KEY)
                _add_unmatched(rows, "scored, but not rated", places)
    _add_coverage(rows, sources, dataset)


def unmatched_notes(unmatched: pd.DataFrame) -> Iterator[str]:
    for problem, rows in unmatched.groupby("problem", sort=False):
        places = (f"{file} row {row}" for file, row in rows[["file", "row"]].to_numpy())
        yield (
            f"{str(problem).capitalize()}: {plural(len(rows), 'row')} ({listed(places, 4)}). "
            "Rows match by input_id, system and rank; the table named unmatched lists these."
        )


def _not_counting(ratings: pd.DataFrame) -> pd.DataFrame:
    """A row for each response, even if several systems wrote its question."""
    rows = ratings[~ratings["counts"]]
    # A check has an empty row for each criterion that it does not ask.
    rows = rows[(rows["reason"] != Reason.CHECK) | rows["value"].notna()]
    response = ["question_id", "rater", "criterion", "reason"]
    turn = rows.groupby([*response, *KEY], observed=True).cumcount()
    is_copy = rows[response].assign(turn=turn).duplicated() & (rows["question_id"] != "")
    return rows[~is_copy]


def _absent(keys: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    return keys.merge(table[KEY], on=KEY, how="left_anti")


def _add_unmatched(rows: Rows, problem: str, places: pd.DataFrame) -> None:
    for place in places.itertuples(index=False):
        cells = dict(zip(places.columns, place, strict=True))
        # A report is passed around, so it names the file but not its folder.
        rows.add("unmatched", problem=problem, **cells | {"file": Path(cells["file"]).name})


def _add_coverage(rows: Rows, sources: Sources, dataset: Dataset) -> None:
    inputs = dataset.items.groupby("system")["input_id"]
    rated, covered, everything = inputs.size(), inputs.nunique(), dataset.design.input.max() + 1
    known: dict[str, dict[str, int]] = {}
    if sources.items is not None:
        for system, status in sources.items.groupby("system")["status"]:
            counts = {state: int((status == state).sum()) for state in ("dropped", "failed")}
            known[str(system)] = {"listed_items": len(status), **counts}
    for system in sorted({*rated.index, *known}):
        rows.add(
            "coverage",
            system=system,
            rated_items=rated.get(system, 0),
            inputs_lacking=everything - covered.get(system, 0),
            **known.get(system, {}),
        )
