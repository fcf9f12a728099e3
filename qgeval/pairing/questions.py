"""Finding the text of each question that was judged, and the input that it was asked on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.reports.dataset import KEY
from qgeval.specs.reading import Reading
from qgeval.tables.items import items_in_rows, read_items
from qgeval.tables.records import Input, Item
from qgeval.tables.source import Source, TableError

_GIVE_ITEMS = "Give the questions and their passages with --items."


def items_by_key(rows: pd.DataFrame, items: Source, reading: Reading) -> list[Item | None]:
    """Each row's item, if the table of items has it."""
    listed = read_items(items, **reading)
    by_key = {(item.input.input_id, item.system, item.rank): item for item in listed}
    return [by_key.get(key) for key in rows[KEY].itertuples(index=False, name=None)]


def items_beside(
    rows: pd.DataFrame, files: Sequence[Source], reading: Reading
) -> list[Item | None]:
    """Each rating's item, from the row in which the rating stood."""
    by_row: dict[tuple[str, int], list[Item]] = {}
    try:
        for sheet, number, item in items_in_rows(files, reading):
            by_row.setdefault((sheet, number), []).append(item)
    except TableError as error:
        raise QgevalError(f"The ratings do not hold the questions. {_GIVE_ITEMS} {error}") from None
    found = []
    for sheet, number, system in rows[["file", "row", "system"]].itertuples(index=False):
        in_row = by_row.get((sheet, number), [])
        if len(in_row) > 1:
            in_row = [item for item in in_row if system in (item.system, *item.system.split("|"))]
        found.append(in_row[0] if len(in_row) == 1 else None)
    return found


def with_questions(
    rows: pd.DataFrame, items: Iterable[Item | None], notes: Counter[str]
) -> tuple[pd.DataFrame, list[Input]]:
    """The rows that have a question, with it and with its input's place in the list.

    A system may choose its own passage or answer. Its question then has an input of its own.
    """
    places: dict[tuple[str, str, str], int] = {}
    inputs: list[Input] = []
    numbers, questions = [], []
    left_out: set[tuple[str, object]] = set()
    for key, item in zip(rows[KEY].itertuples(index=False, name=None), items, strict=True):
        if reason := _why_unusable(item):
            left_out.add((reason, key))
        if reason or item is None:
            numbers.append(-1)
            questions.append("")
            continue
        number = places.setdefault((key[0], item.input.context, item.input.answer), len(inputs))
        if number == len(inputs):
            inputs.append(replace(item.input, input_id=key[0], extra=item.extra))
        inputs[number] = _shared_with(inputs[number], item)
        numbers.append(number)
        questions.append(item.question.strip())
    notes.update(reason for reason, _ in left_out)
    placed = rows.assign(input=numbers, question=questions)
    return placed[placed["input"] >= 0], inputs


def _why_unusable(item: Item | None) -> str:
    if item is None:
        return "questions that are not in the items"
    if item.status == "failed" or not item.question.strip():
        return "empty or failed questions"
    return "" if item.input.context else "questions without a passage"


def _shared_with(source: Input, item: Item) -> Input:
    """A further column describes the input only if all its items agree on it."""
    if source.extra.items() <= item.extra.items():
        return source
    extra = {name: text for name, text in source.extra.items() if item.extra.get(name) == text}
    return replace(source, extra=extra)
