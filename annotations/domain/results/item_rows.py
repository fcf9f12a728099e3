"""Stored items and their scores as the rows of their files, in flat memory."""

from collections.abc import Iterator, Mapping

from django.db.models import QuerySet

from annotations.models import Item, Metric, Score
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.items import ITEM_COLUMNS, further_cells

Row = tuple[object, ...]

KEY_COLUMNS = ("input_id", "system", "rank", "passage_id", "document_id")
KEY_FIELDS = ("input__key", "system__name", "rank", "passage__key", "passage__document")
_ITEM_FIELDS = ("question", "passage__text", "answer", "answer_start", "status", "reason", "raw")


def items_csv(items: QuerySet[Item]) -> Iterator[bytes]:
    items = items.order_by("pk")
    # The last item may bring a new column, so the header takes a pass of its own.
    further: dict[str, str] = {}
    for references, extra in items.values_list("references", "extra").iterator():
        further |= _further_cells(references, extra)
    yield from csv_chunks((*ITEM_COLUMNS, *further), _item_rows(items, list(further)))


def _item_rows(items: QuerySet[Item], further: list[str]) -> Iterator[Row]:
    rows = items.values_list(*KEY_FIELDS, *_ITEM_FIELDS, "references", "extra", named=True)
    for item in rows.iterator():
        cells = _further_cells(item.references, item.extra)
        yield (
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
            *map(cells.get, further),
        )


def _further_cells(references: list[str], extra: dict[str, str]) -> dict[str, str]:
    # Sorted, since PostgreSQL does not keep the order of JSON keys.
    return further_cells(references, dict(sorted(extra.items())))


def scores_csv(items: QuerySet[Item], metrics: Mapping[str, Metric]) -> Iterator[bytes]:
    # A report must know which items to leave out of a system's means.
    status = ["status"] if items.exclude(status="kept").exists() else []
    rows = _score_rows(items, [*KEY_FIELDS, *status], metrics)
    return csv_chunks((*KEY_COLUMNS, *status, *metrics, "note"), rows)


def _score_rows(
    items: QuerySet[Item], fields: list[str], metrics: Mapping[str, Metric]
) -> Iterator[Row]:
    names = {metric.pk: name for name, metric in metrics.items()}
    # Metrics are picked out below, since a database that filters by them must then sort.
    scores = Score.objects.filter(item__in=items).order_by("item")
    pending = scores.values_list("item", "metric", "value", "note", named=True).iterator()
    score = next(pending, None)
    for pk, *key in items.order_by("pk").values_list("pk", *fields).iterator():
        values = {}
        notes = {}
        while score is not None and score.item == pk:
            values[score.metric] = score.value
            notes[score.metric] = score.note
            score = next(pending, None)
        reasons = [
            f"{name}: {notes[metric]}" for metric, name in names.items() if notes.get(metric)
        ]
        yield *key, *map(values.get, names), "; ".join(reasons)
