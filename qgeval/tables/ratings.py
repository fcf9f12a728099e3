"""Reading ratings, long or wide, into one long table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Unpack, get_args

import numpy as np
import pandas as pd

from qgeval.errors import QgevalError
from qgeval.specs.manifest import RatingSource, Scale
from qgeval.specs.reading import Reading
from qgeval.tables.cells import to_truth
from qgeval.tables.columnar import Column, Columns, refuse_repeats, rows_error
from qgeval.tables.columns import RATINGS, fold, is_bookkeeping, unmarked
from qgeval.tables.source import Source, quoted
from qgeval.tables.table import Table, open_tables

RATING_COLUMNS = (
    "input_id",
    "system",
    "rank",
    "rater",
    "criterion",
    "value",
    "question_id",
    "passage_id",
    "document_id",
    "counts",
    "reason",
    "file",
    "row",
)
_KEY = ["input_id", "system", "rank", "rater"]


def read_ratings(
    sources: Sequence[Source],
    *,
    notes: Counter[str] | None = None,
    given_by: RatingSource | None = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """One row for each rating, with `RATING_COLUMNS`; `file` and `row` say where it stood.

    With `given_by`, an export's rows of another source are refused.
    """
    stand_ins: set[str] = set()
    row_parts: list[pd.DataFrame] = []
    value_parts: list[pd.DataFrame] = []
    offset = 0
    for source in sources:
        with open_tables(source, RATINGS, reading, notes) as tables:
            for table in tables:
                rows, values = _read(table, given_by)
                if "rater" not in table.known:
                    if (label := table.sheet.label) in stand_ins:
                        table.notes[f"further files or sheets taken as the rater {label}"] += 1
                    stand_ins.add(label)
                row_parts.append(rows)
                value_parts.append(values.assign(place=values["place"] + offset))
                offset += len(rows)
    if not row_parts:
        raise QgevalError("Give at least one ratings file.")
    rows = pd.concat(row_parts, ignore_index=True)
    values = pd.concat(value_parts, ignore_index=True)
    places = values["place"].to_numpy()
    ratings = rows.take(places).reset_index(drop=True)
    criteria, names = pd.factorize(values["criterion"])
    if notes is not None and (alike := len(names) - len(set(map(unmarked, names)))):
        notes["criteria that differ only in case, accents or spaces, kept apart"] += alike
    ratings["criterion"] = names.astype("str").take(criteria)
    ratings["value"] = values["value"]
    # Keys are numbered before the rows are multiplied by their criteria, which is much quicker.
    keys = rows.groupby(_KEY, sort=False).ngroup().to_numpy()[places] * len(names) + criteria
    refuse_repeats(ratings, np.where(ratings["counts"], keys, -1), [*_KEY, "criterion"])
    return ratings[list(RATING_COLUMNS)]


def check_scales(ratings: pd.DataFrame, scales: Mapping[str, Scale]) -> None:
    """Raise `TableError`, naming the rows, where a value lies off its criterion's scale."""
    by_name = {fold(name): scale for name, scale in scales.items()}
    for criterion, values in ratings.groupby("criterion", sort=False)["value"]:
        scale = by_name.get(fold(str(criterion)))
        if scale is None or not (off := (values < scale.low) | (values > scale.high)).any():
            continue
        faulty = ratings.loc[values.index[off]]
        value = faulty["value"].iloc[0]
        cause = f"{criterion} is {value:g}, off its scale of {scale.low:g} to {scale.high:g}."
        raise rows_error(faulty, cause)


def _read(table: Table, given_by: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The file's rows, and the ratings in them, each with the `place` of its row."""
    long = "criterion" in table.known
    if long and "value" not in table.known:
        raise table.error(
            'has a criterion but no "value" column.', hint="Map it: --column value=HEADER."
        )
    further = [name for name in table.further if not is_bookkeeping(name)]
    columns = Columns(table, RATING_COLUMNS, {"source"} & {*further} if long else further)
    if long and given_by and columns.further:
        _check_source(columns.further[0], given_by)
    counts = columns.get("counts").parse(lambda text: to_truth(text, "counts") is not False, bool)
    rows = columns.keys(counts).assign(
        rater=columns.get("rater", table.sheet.label).names(counts),
        question_id=columns.get("question_id").names(),
        counts=counts,
        reason=np.where(counts, "", columns.get("reason").parse(str.strip)),
    )
    values = _long_values(columns, counts) if long else _wide_values(columns)
    if values.empty:
        raise table.error("holds no ratings: its value cells are empty.")
    return rows, values


def _check_source(column: Column, given_by: str) -> None:
    for code, text in enumerate(column.texts):
        if text != given_by and text in get_args(RatingSource):
            cause = f"these are {text} ratings, which cannot count as {given_by} ones."
            raise column.error(code, f"{cause} Give them on their own, with their study.json.")


def _long_values(columns: Columns, counts: np.ndarray) -> pd.DataFrame:
    values = columns.get("value").numbers()
    blank = np.isnan(values) & counts
    if blank.any():
        columns.table.notes["rows without a rating left out"] += int(blank.sum())
    criteria = pd.Categorical(columns.get("criterion").names(counts))
    frame = pd.DataFrame({"place": np.arange(len(values)), "criterion": criteria, "value": values})
    return frame.take(np.flatnonzero(~blank))


def _wide_values(columns: Columns) -> pd.DataFrame:
    table = columns.table
    criteria: dict[str, np.ndarray] = {}
    candidates = {column.name: column for column in columns.further}
    if "value" in table.known:
        candidates[table.header[table.known["value"]]] = columns.get("value")
    for header, column in candidates.items():
        name = re.sub(r"\s+", "_", header).lower()
        if name in criteria:
            raise table.error(f"has two columns for the criterion {quoted(name)}.")
        if (numbers := column.numbers_unless_text()) is not None:
            criteria[name] = numbers
        else:
            table.notes[f"text columns not read as criteria ({header})"] += 1
    if not criteria:
        raise table.error(
            'holds no ratings. It needs the columns "criterion" and "value", '
            "or one column of numbers for each criterion."
        )
    grid = np.column_stack(list(criteria.values()))
    given = ~np.isnan(grid)
    if unrated := int((~given.any(axis=1)).sum()):
        table.notes["rows without a rating left out"] += unrated
    places, codes = np.nonzero(given)
    names = pd.Categorical.from_codes(codes, pd.Index(list(criteria)))
    return pd.DataFrame({"place": places, "criterion": names, "value": grid[given]})
