"""Cells that name several systems, which all produced the one question that was rated."""

from collections.abc import Collection

import pandas as pd

from qgeval.tables.cells import to_texts


def split_systems(rows: pd.DataFrame, *, has_item_keys: bool) -> pd.DataFrame:
    """A row for each system of a cell such as `bart|t5`, under its source row's index."""
    cells = set(rows["system"].unique())
    parts = {cell: _systems_in(cell, cells) for cell in cells}
    if all(names == [cell] for cell, names in parts.items()):
        return rows
    split = rows.assign(cell=rows["system"], system=rows["system"].map(parts)).explode("system")
    item = ["input_id", "rank", "question", "system"]
    items = split[[*item, "cell"]].drop_duplicates()
    # If `t5|beam` mostly stands beside `t5` on one input, it is a system of its own.
    clashes = items.duplicated(item, keep=False)[items["system"] != items["cell"]]
    if has_item_keys and clashes.groupby(level=0).any().mean() > 0.5:
        return rows
    shared = split["input_id"] + " " + split["cell"] + " " + split["rank"].astype("str")
    is_shared = split.index.duplicated(keep=False) & (split["question_id"] == "")
    question_ids = split["question_id"].mask(is_shared, shared + " " + split["question"])
    return split.assign(question_id=question_ids).astype({"system": "str"}).drop(columns="cell")


def _systems_in(cell: str, cells: Collection[str]) -> list[str]:
    """Names may hold commas, so a list with commas counts only if each part also stands alone."""
    if len(listed := to_texts(cell)) > 1 or (listed and listed != [cell]):
        return listed
    for separator in "|;,":
        parts = list(dict.fromkeys(part.strip() for part in cell.split(separator) if part.strip()))
        alone = [part in cells for part in parts]
        if len(parts) > 1 and (all(alone) or (separator == "|" and any(alone))):
            return parts
    return [cell]
