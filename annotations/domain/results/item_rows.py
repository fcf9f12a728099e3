"""Stored items and their scores as the rows of their files, a few in memory at a time."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from annotations.domain.database import listed_rows
from annotations.models import Item, Metric, Score
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.items import ITEM_COLUMNS, further_cells

Row = tuple[object, ...]

KEY_FIELDS = ("input__key", "system__name", "rank", "passage__key", "passage__document")
_ITEM_FIELDS = (
    *KEY_FIELDS,
    "question",
    "passage__text",
    "answer",
    "answer_start",
    "status",
    "reason",
    "raw",
    "references",
    "extra",
)


class ItemKey(NamedTuple):
    """The first columns of the files of ratings and of scores."""

    input_id: str
    system: str
    rank: int
    passage_id: str | None = None
    document_id: str | None = None


def key_of(item: Any) -> ItemKey:
    """`item` is a named row that has the `KEY_FIELDS`."""
    return ItemKey(
        input_id=item.input__key,
        system=item.system__name,
        rank=item.rank,
        passage_id=item.passage__key,
        document_id=item.passage__document,
    )


def items_csv(items: QuerySet[Item]) -> Iterator[bytes]:
    items = items.order_by("pk")
    # The last item may bring a new column, so the header takes a pass of its own.
    further: dict[str, str] = {}
    with_further = items.filter(~Q(extra={}) | Q(references__1__isnull=False))
    for references, extra in with_further.values_list("references", "extra").iterator():
        further |= _further_cells(references, extra)
    header = ITEM_COLUMNS + tuple(further)
    yield from csv_chunks(header, _item_rows(items, list(further)))


def _item_rows(items: QuerySet[Item], further: list[str]) -> Iterator[Row]:
    rows = items.values_list(*_ITEM_FIELDS, named=True)
    for item in rows.iterator():
        cells = _further_cells(item.references, item.extra)
        standard = (
            item.input__key,
            item.system__name,
            item.rank,
            item.question,
            item.passage__text,
            item.answer,
            item.answer_start,
            item.references[0] if item.references else "",
            item.passage__key,
            item.passage__document,
            item.status,
            item.reason,
            item.raw,
        )
        yield standard + tuple(cells.get(column) for column in further)


def _further_cells(references: list[str], extra: dict[str, str]) -> dict[str, str]:
    # Sorted, since PostgreSQL does not keep the order of JSON keys.
    return further_cells(references, dict(sorted(extra.items())))


def scores_csv(items: QuerySet[Item], metrics: Mapping[str, Metric]) -> Iterator[bytes]:
    # A report must know which items to leave out of a system's means.
    with_status = items.exclude(status="kept").exists()
    header = list(ItemKey._fields)
    if with_status:
        header.append("status")
    header.extend(metrics)
    header.append("note")
    return csv_chunks(header, _score_rows(items, metrics, with_status=with_status))


def _score_rows(
    items: QuerySet[Item], metrics: Mapping[str, Metric], *, with_status: bool
) -> Iterator[Row]:
    names = {metric.pk: name for name, metric in metrics.items()}
    # Metrics are picked out below, since a database that filters by them must then sort.
    scores = Score.objects.filter(item__in=listed_rows(items)).order_by("item")
    pending = scores.values_list("item", "metric", "value", "note", named=True).iterator()
    score = next(pending, None)
    rows = items.order_by("pk").values_list("pk", "status", *KEY_FIELDS, named=True)
    # Items and scores come in the same order, so each item takes the scores that are next.
    for item in rows.iterator():
        values = {}
        notes = {}
        while score is not None and score.item == item.pk:
            values[score.metric] = score.value
            notes[score.metric] = score.note
            score = next(pending, None)
        reasons = [
            f"{name}: {notes[metric]}" for metric, name in names.items() if notes.get(metric)
        ]
        row: list[object] = list(key_of(item))
        if with_status:
            row.append(item.status)
        row.extend(values.get(metric) for metric in names)
        row.append("; ".join(reasons))
        yield tuple(row)
