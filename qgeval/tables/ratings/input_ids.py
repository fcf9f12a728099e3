"""Telling inputs and items apart in a ratings table that has no column of ids."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from qgeval.tables.cells import to_number
from qgeval.tables.columnar import Column, Columns
from qgeval.tables.columns import header_words, is_bookkeeping, is_reference
from qgeval.tables.inputs import input_id_of, passage_id_of
from qgeval.tables.names import is_like_a_numbering, is_like_an_id
from qgeval.tables.source import quoted


def named_id_column(columns: Columns, rows: pd.DataFrame, spare: Sequence[Column]) -> Column | None:
    """A column such as `item` or `group_id`."""
    has_passages = "context" in columns.table.known
    for column in spare:
        if is_like_an_id(column.name) and (not has_passages or _spans_systems(column, rows)):
            return column
    return None


def numbering_column(
    columns: Columns, rows: pd.DataFrame, spare: Sequence[Column]
) -> Column | None:
    """A column such as `Q#` or `Nº`, unless this sheet alone shows that it numbers no inputs."""
    for column in spare:
        if not is_like_a_numbering(column.name) or not all(map(str.strip, column.texts)):
            continue
        # Ids made from the passages match those of the items, which a mere `#` or `index` may not.
        if is_bookkeeping(column.name) and "context" in columns.table.known:
            continue
        keys = rows[["system", "rater", "criterion"]].assign(id=within_passages(columns, column))
        if "rater" in columns.table.known and keys.duplicated().any():
            continue
        if numbers_fit_inputs([numbered_rows(columns, rows, column)]):
            return column
    return None


def numbered_rows(columns: Columns, rows: pd.DataFrame, numbers: Column) -> pd.DataFrame:
    """What `numbers_fit_inputs` needs of a sheet."""
    passages = columns.get("context").parse(str.strip)
    ids = within_passages(columns, numbers)
    return rows[["system", "rater", "question"]].assign(input_id=ids, context=passages)


def within_passages(columns: Columns, numbers: Column) -> np.ndarray:
    """The ids, each after its `passage_id` if the numbers start again in each passage."""
    ids = numbers.names(True)
    if "passage_id" not in columns.table.known or "context" in columns.table.known:
        return ids
    passages = columns.get("passage_id").names()
    starts_again = pd.Series(passages).groupby(ids).nunique().max() > 1
    return passages + "-" + ids if starts_again else ids


def numbers_fit_inputs(sheets: Sequence[pd.DataFrame]) -> bool:
    """Whether each number stands for one input in all sheets, which may be shuffled or run on."""
    if not sheets:
        return True
    rows = pd.concat(sheets)
    asked = rows[rows["question"] != ""]
    passages = rows[rows["context"] != ""].groupby("input_id")["context"].nunique()
    questions = asked.groupby(["input_id", "system"])["question"].nunique()
    numbers = asked.groupby(["system", "context", "question"])["input_id"].nunique()
    if (passages > 1).any() or (questions > 1).any() or (numbers > 1).sum() > len(numbers) / 2:
        return False
    by_number = rows.groupby("input_id")
    if rows["system"].nunique() > 1:
        return bool((by_number["system"].nunique() > 1).mean() > 0.5)
    # Rows that are numbered straight through give each rater of a question another number.
    return bool(by_number["rater"].nunique().max() > 1 or rows["rater"].nunique() == 1)


def ids_from_own_numbers(columns: Columns, rows: pd.DataFrame, numbers: Column) -> list[str] | None:
    """Numbers that hold only within this sheet still pair its systems. The texts give the ids."""
    known = columns.table.known
    if "context" in known or not numbers_fit_inputs([numbered_rows(columns, rows, numbers)]):
        return None
    own = within_passages(columns, numbers)
    if "question" in known and rows["system"].nunique() > 1:
        asked: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        for number, system, question in zip(own, rows["system"], rows["question"], strict=True):
            asked[number].add((system, question))
        ids = {number: input_id_of(repr(sorted(asked[number])), "", ()) for number in asked}
        return [ids[number] for number in own]
    if "passage_id" in known and "question" not in known:
        passages = rows["passage_id"]
        has_one_input_each = len(set(own)) == passages.nunique()
        return list(passages if has_one_input_each else passages + "-" + numbers.names())
    return None


def refuse_possible_ids(columns: Columns, rows: pd.DataFrame, spare: Sequence[Column]) -> None:
    """A column that only behaves like one of ids is asked about."""
    if "context" in columns.table.known:
        return
    for column in spare if "question" not in columns.table.known else ():
        is_number = is_like_a_numbering(column.name) and not is_bookkeeping(column.name)
        if is_number and _spans_systems(column, rows):
            raise columns.table.error(
                f'has no "input_id" column, and {quoted(column.name)} does not tell inputs apart.',
                hint="If it counts within another column, give --column passage_id=HEADER. "
                f'To take each row as an input, give --column "skip={column.name}".',
            )
    # In a wide table, a column of numbers is a criterion until it is doubted as one.
    is_long = "criterion" in columns.table.known
    names = [
        column
        for column in spare
        if not is_like_a_numbering(column.name)
        and (_may_hold_names(column) or (is_long and _may_hold_numbered_ids(column)))
    ]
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


def _may_hold_numbered_ids(column: Column) -> bool:
    return not is_bookkeeping(column.name) and all(text.strip().isdigit() for text in column.texts)


def _spans_systems(column: Column, rows: pd.DataFrame) -> bool:
    systems = rows["system"].groupby(column.codes).nunique()
    return len(systems) > 1 and bool((systems > 1).mean() > 0.5)
