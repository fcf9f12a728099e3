"""Stored items and their scores as the rows of their files, in flat memory."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from django.db.models import QuerySet

from annotations.domain.database import as_text
from annotations.models import Item, Metric, Score
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.items import ITEM_COLUMNS, further_cells

Row = tuple[object, ...]

KEY_COLUMNS = ("input_id", "system", "rank", "passage_id", "document_id")
KEY_FIELDS = ("input__key", "system__name", "rank", "passage__key", "passage__document")
# The fields behind `ITEM_COLUMNS`, on either side of the reference.
_BEFORE = (*KEY_FIELDS[:3], "question", "passage__text", "answer", "answer_start")
_AFTER = (*KEY_FIELDS[3:], "status", "reason", "raw")
_OPEN_ENDED = (as_text("references"), as_text("extra"))


def items_csv(items: QuerySet[Item]) -> Iterator[bytes]:
    @lru_cache(maxsize=256)
    def parsed(references: str, extra: str) -> tuple[str, dict[str, str]]:
        given = json.loads(references)
        # Sorted, since PostgreSQL does not keep the order of JSON keys.
        cells = further_cells(given, dict(sorted(json.loads(extra).items())))
        return given[0] if given else "", cells

    def rows() -> Iterator[Row]:
        for row in items.values_list(*_BEFORE, *_AFTER, *_OPEN_ENDED).iterator():
            reference, cells = parsed(*row[-2:])
            yield *row[: len(_BEFORE)], reference, *row[len(_BEFORE) : -2], *map(cells.get, further)

    items = items.order_by("pk")
    # The last item may bring a new column, so the header takes a pass of its own.
    further: dict[str, str] = {}
    for row in items.values_list(*_OPEN_ENDED).iterator():
        further |= parsed(*row)[1]
    yield from csv_chunks((*ITEM_COLUMNS, *further), rows())


def scores_csv(items: QuerySet[Item], metrics: Mapping[str, Metric]) -> Iterator[bytes]:
    return csv_chunks((*KEY_COLUMNS, *metrics, "note"), _score_rows(items, metrics))


def _score_rows(items: QuerySet[Item], metrics: Mapping[str, Metric]) -> Iterator[Row]:
    names = {metric.pk: name for name, metric in metrics.items()}
    # Metrics are picked out below, since a database that filters by them must then sort.
    scores = Score.objects.filter(item__in=items).order_by("item")
    by_item = groupby(
        scores.values_list("item", "metric", "value", "note").iterator(), itemgetter(0)
    )
    scored, cells = next(by_item, (None, iter(())))
    for pk, *key in items.order_by("pk").values_list("pk", *KEY_FIELDS).iterator():
        values, notes = {}, {}
        if pk == scored:
            for _, metric, value, note in cells:
                values[metric] = value
                if note:
                    notes[metric] = note
            scored, cells = next(by_item, (None, iter(())))
        why = [f"{names[one]}: {notes[one]}" for one in names if one in notes] if notes else []
        yield *key, *map(values.get, names), "; ".join(why)
