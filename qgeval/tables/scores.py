"""Reading metrics' scores into one row for each item."""

from collections import Counter
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.specs.reading import Reading
from qgeval.tables import limits
from qgeval.tables.cells import is_missing, to_number
from qgeval.tables.columnar import Column, Columns, refuse_repeats
from qgeval.tables.columns import SCORES, is_bookkeeping
from qgeval.tables.fallbacks import check_fallbacks
from qgeval.tables.source import EmptyTableError, Source, quoted
from qgeval.tables.spellings import refuse_respelled_systems, with_usual_spelling
from qgeval.tables.table import Table, open_tables

_KEY = ["input_id", "system", "rank"]
SCORE_KEYS = (*_KEY, "passage_id", "document_id")


def read_scores(
    source: Source,
    *,
    notes: Counter[str] | None = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """`SCORE_KEYS`, floats for each metric (NaN where there is no score), `file` and `row`."""
    with open_tables(source, SCORES, reading, notes) as tables:
        check_fallbacks(tables, reading.get("columns") or {})
        return merge_scores([_read(table) for table in tables])


def merge_scores(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Sheets and files may divide the items or the metrics between them, but not repeat a score."""
    scores = pd.concat(parts, ignore_index=True)
    if len(parts) > 1:
        for metric in metric_columns(scores):
            _refuse_repeats(scores[scores[metric].notna()], _KEY)
        scores = scores.groupby(_KEY, sort=False, as_index=False).first()
    return scores[[*key_columns(scores), *metric_columns(scores), "file", "row"]]


def key_columns(frame: pd.DataFrame) -> list[str]:
    """`SCORE_KEYS`, and `status` where a file says which items were dropped."""
    return [*SCORE_KEYS, "status"] if "status" in frame else list(SCORE_KEYS)


def metric_columns(frame: pd.DataFrame) -> list[str]:
    """The names of the metrics in a table of scores."""
    floats = [str(name) for name, dtype in frame.dtypes.items() if dtype.kind == "f"]
    return [name for name in floats if name not in (*SCORE_KEYS, "note")]


def _refuse_repeats(frame: pd.DataFrame, key: list[str]) -> None:
    refuse_repeats(frame, frame.groupby(key, sort=False).ngroup().to_numpy(), key)


def _read(table: Table) -> pd.DataFrame:
    if "metric" in table.known and "value" in table.known:
        return _read_long(Columns(table, (*SCORE_KEYS, "metric", "value"), ()))
    further = [name for name in table.further if not is_bookkeeping(name)]
    columns = Columns(table, (*SCORE_KEYS, "status", "value"), further)
    candidates = {column.name: column for column in columns.further}
    if "value" in table.known:
        candidates[table.header[table.known["value"]]] = columns.get("value")
    metrics: dict[str, NDArray[np.float64]] = {}
    for name, column in candidates.items():
        if any(text.startswith("{") for text in column.texts) and (parts := _parts(column)):
            metrics |= parts
        elif (numbers := column.numbers_unless_text()) is not None:
            metrics[name] = numbers
        else:
            table.notes[f"text columns not read as metrics ({name})"] += 1
    if not metrics:
        cause = "holds no scores. It needs one column of numbers for each metric."
        raise EmptyTableError(table.sheet.name, cause)
    keys = columns.keys()
    _refuse_repeats(keys, _KEY)
    if "status" in table.known:
        keys["status"] = columns.get("status").parse(lambda text: text.strip().lower())
    return pd.concat([keys, pd.DataFrame(metrics)], axis=1)


def _read_long(columns: Columns) -> pd.DataFrame:
    long = columns.keys().assign(
        metric=columns.get("metric").names(True), value=columns.get("value").numbers()
    )
    long = with_usual_spelling(long, "metric", _KEY, columns.table.notes)
    refuse_respelled_systems(long, [*_KEY, "metric"])
    _refuse_repeats(long, [*_KEY, "metric"])
    if clashes := sorted({*SCORE_KEYS, "status", "file", "row"}.intersection(long["metric"])):
        raise columns.table.error(f"a metric cannot be named {quoted(clashes[0])}.")
    wide = long.pivot(index=_KEY, columns="metric", values="value")[long["metric"].unique()]
    return long.drop(columns=["metric", "value"]).drop_duplicates(_KEY).join(wide, on=_KEY)


def _parts(column: Column) -> dict[str, NDArray[np.float64]]:
    """Cells such as `{'fluency': 0.9}` give one metric for each key: `UniEval.fluency`."""
    cells = [{} if is_missing(text) else _sub_scores(text) for text in column.texts]
    if not any(cells):
        return {}
    if None in cells:
        code = cells.index(None)
        shown = quoted(column.texts[code])
        raise column.error(code, f"{column.name} is {shown}, not a set of named scores.")
    keys = dict.fromkeys(key for cell in cells for key in cell or ())
    if len(keys) > limits.COLUMNS:
        raise column.table.error(f"{column.name} names more than {limits.COLUMNS:,} scores.")
    parts = pd.DataFrame(cells, columns=list(keys), dtype=float)
    return {f"{column.name}.{key}": parts[key].to_numpy()[column.codes] for key in keys}


def _sub_scores(text: str) -> dict[str, float] | None:
    body = text.strip()
    if not (body.startswith("{") and body.endswith("}")):
        return None
    scores = {}
    for pair in filter(str.strip, body[1:-1].split(",")):
        key, _, value = pair.rpartition(":")
        if (number := to_number(value)) is None or not (key := key.strip().strip("'\"")):
            return None
        scores[key] = number
    return scores
