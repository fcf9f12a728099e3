"""Finding the item that each row of a ratings or scores table names."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotations.domain.database import batches
from annotations.domain.items.item_storage import items_of
from annotations.models import Project
from qgeval.tables.columnar import rows_error
from qgeval.tables.source import quoted

_KEY = ["input_id", "system", "rank"]
_SYSTEMS_NAMED = 3


def items_of_inputs(project: Project, table: pd.DataFrame) -> pd.DataFrame:
    """The project's items for the table's inputs: their keys, by their ids."""
    items = items_of(project).values_list("pk", "input__key", "system__name", "rank")
    rows = [
        row
        for keys in batches(table["input_id"].unique().tolist())
        for row in items.filter(input__project=project, input__key__in=keys)
    ]
    return pd.DataFrame(rows, columns=["pk", *_KEY]).set_index("pk").sort_index()


def match_items(
    items: pd.DataFrame, table: pd.DataFrame, needed: NDArray[np.bool_] | bool = True
) -> NDArray[np.int64]:
    """Each row's item. Where there is none and none is `needed`, the id is 0."""
    places = pd.MultiIndex.from_frame(items).get_indexer(pd.MultiIndex.from_frame(table[_KEY]))
    if (lost := (places < 0) & needed).any():
        raise rows_error(table[lost], _no_such_item(table[lost].iloc[0], items))
    return np.append(items.index.to_numpy(np.int64), 0)[places]


def _no_such_item(row: "pd.Series[str]", items: pd.DataFrame) -> str:
    systems = items.loc[items["input_id"] == row["input_id"], "system"].unique().tolist()
    advice = "Upload the items first."
    if systems and row["system"] not in systems:
        shown = ", ".join(map(quoted, systems[:_SYSTEMS_NAMED]))
        advice = f"That input has items from systems such as {shown}."
    return (
        f"the project has no item for input {quoted(row['input_id'])} from system "
        f"{quoted(row['system'])} at rank {row['rank']}. {advice}"
    )
