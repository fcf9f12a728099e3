"""Telling inputs and items apart in a ratings table that has no column of ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from qgeval.tables.cells import to_number
from qgeval.tables.columnar import Column, Columns
from qgeval.tables.columns import header_words, is_reference
from qgeval.tables.inputs import input_id_of, passage_id_of
from qgeval.tables.source import quoted

_INPUT = re.compile(
    r"(item|group|question|prompt|segment|seg|sentence|sent|source|example|sample|instance|input"
    r"|pair|stimulus|mr)_?(id|no|num|number|idx|index)|item|example|sample|instance|stimulus"
)


def id_column(columns: Columns, rows: pd.DataFrame, spare: Sequence[Column]) -> Column | None:
    """A column such as `item` or `group_id`. One that only behaves like it is asked about."""
    has_passages = "context" in columns.table.known
    for column in spare:
        if _INPUT.fullmatch(header_words(column.name)) and (
            not has_passages or _spans_systems(column, rows)
        ):
            columns.table.notes[f"inputs told apart by the column {column.name}"] += len(
                column.texts
            )
            return column
    names = [] if has_passages else list(filter(_may_hold_names, spare))
    # A study has more inputs than raters, as a rule.
    for column in sorted(names, key=lambda one: -len(one.texts)):
        keys = rows[["system", "rater", "criterion"]].assign(id=column.codes)
        # The raters, too, may stand in a column with an unknown header.
        unknown_raters = [] if "rater" in columns.table.known else names
        tried = [keys, *(keys.assign(rater=other.codes) for other in unknown_raters)]
        if _spans_systems(column, rows) and any(not one.duplicated().any() for one in tried):
            raise columns.table.error(
                f'has no "input_id" column, but {quoted(column.name)} may tell the inputs apart.',
                hint=f'If so, give --column "input_id={column.name}". '
                f'If not, give --column "skip={column.name}".',
            )
    return None


def made_ids(columns: Columns) -> list[str]:
    """From the passage as for items, so that the two match; else from the question or the row."""
    table = columns.table
    if "context" in table.known:
        references = sorted(filter(is_reference, table.known), key=lambda name: (len(name), name))
        texts = [columns.get(name).parse(str.strip) for name in ("context", "answer")]
        texts += [columns.get(name).parse(str) for name in references]
        note = "rows without an id, grouped by their passage"
    elif "question" in table.known:
        texts = [columns.get("question").parse(str.strip), columns.get("answer").parse(str.strip)]
        note = "rows without an id or a passage, grouped by their question"
    else:
        table.notes["rows without an id or a passage, each taken as an input"] += len(
            set(columns.rows)
        )
        return [f"{table.sheet.label} row {row}" for row in columns.rows]
    table.notes[note] += len(set(columns.rows))
    cells = list(zip(*texts, strict=True))
    ids = {}
    for one in set(cells):
        references = [text for text in one[2:] if text.strip()]
        ids[one] = input_id_of(one[0], one[1], references)
    return [ids[one] for one in cells]


def with_passages(columns: Columns, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows with one `context` share a passage, unless that column changes within an input."""
    if "context" not in columns.table.known or "passage_id" in columns.table.known:
        return rows
    passages = columns.get("context").parse(lambda text: text.strip() and passage_id_of(text))
    placed = rows.assign(passage_id=passages)
    pairs = placed[["input_id", "passage_id"]].drop_duplicates()
    return placed if pairs["input_id"].is_unique else rows


class ItemNumbers:
    """Ranks for a system's several items on one input, alike in all of the files."""

    def __init__(self) -> None:
        self._ranks: defaultdict[tuple[str, str], dict[tuple[str, int], int]] = defaultdict(dict)

    def ranks(self, rows: pd.DataFrame) -> np.ndarray:
        """Raters of one question share an item. A rater's every further row is a further item."""
        seen: Counter[tuple[str, ...]] = Counter()
        ranks = []
        for row in rows[["input_id", "system", "question", "rater", "criterion"]].to_numpy():
            input_id, system, question = row[:3]
            seen[tuple(row)] += 1
            items = self._ranks[input_id, system]
            ranks.append(items.setdefault((question, seen[tuple(row)]), len(items) + 1))
        return np.array(ranks, np.int64)


def _may_hold_names(column: Column) -> bool:
    return header_words(column.name).endswith("id") or None in map(to_number, column.texts)


def _spans_systems(column: Column, rows: pd.DataFrame) -> bool:
    systems = rows["system"].groupby(column.codes).nunique()
    return len(systems) > 1 and bool((systems > 1).mean() > 0.5)
