"""Every stored response of a study as a row of the long ratings table. Read it in a snapshot."""

from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from operator import attrgetter

from annotations.domain.database import listed
from annotations.domain.rating.responses import (
    RatedTask,
    Response,
    criteria_by_name,
    final_responses,
    read_responses,
)
from annotations.domain.results.item_rows import KEY_FIELDS, ItemKey, Row, key_of
from annotations.models import Item, Study, Task
from qgeval.responses.criterion import Criterion
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.records import Reason

# The items of this many responses are looked up at once.
_BATCH = 5000
# The columns that follow an item's key.
_RESPONSE_COLUMNS = (
    "rater",
    "criterion",
    "value",
    "question_id",
    "counts",
    "reason",
    "seconds",
    "comment",
    "broken",
    "earlier_values",
    "source",
)


def ratings_csv(study: Study, reasons: Counter[str]) -> Iterator[bytes]:
    """`reasons` counts the rows by why they do not count; those that do, under ""."""
    return csv_chunks(ItemKey._fields + _RESPONSE_COLUMNS, _rows(study, reasons))


def _rows(study: Study, reasons: Counter[str]) -> Iterator[Row]:
    criteria = criteria_by_name(study)
    # Tasks are numbered within their study, since their ids change in another database.
    task_ids = array("q", study.tasks.order_by("pk").values_list("pk", flat=True).iterator())
    responses = chain(read_responses(study), final_responses(study))
    while batch := list(islice(responses, _BATCH)):
        by_task = [(task, list(own)) for task, own in groupby(batch, attrgetter("task"))]
        keys = _item_keys(task for task, _ in by_task)
        for task, own in by_task:
            number = None if task.id is None else bisect(task_ids, task.id)
            task_key = task.imported_key if number is None else f"q{number}"
            items = [keys[pk] for pk in task.item_ids] or [_key_without_item(task, number)]
            for response in own:
                criterion = criteria.get(response.criterion)
                cells = _response_cells(response, criterion, task_key, study.source)
                reasons[_why_left_out(response)] += len(items)
                for item in items:
                    yield item + cells


def _why_left_out(response: Response) -> str:
    if response.counts:
        return ""
    return response.reason or "no reason given"


def _item_keys(tasks: Iterable[RatedTask]) -> Mapping[int, ItemKey]:
    ids = set()
    for task in tasks:
        ids.update(task.item_ids)
    items = Item.objects.filter(pk__in=listed(ids, alone=True))
    rows = items.values_list("pk", *KEY_FIELDS, named=True)
    return {row.pk: key_of(row) for row in rows}


def _key_without_item(task: RatedTask, number: int | None) -> ItemKey:
    """For a check, which belongs to no item."""
    kind = "check" if task.kind == Task.Kind.ITEM else task.kind
    return ItemKey(input_id=f"{kind}-{number or 'unknown'}", system=f"({kind})", rank=1)


def _response_cells(
    response: Response, criterion: Criterion | None, task_key: str, source: str
) -> Row:
    """Imported ratings have no criterion here, and are written as they were read."""
    value = response.value
    earlier = []
    if criterion is not None:
        value = None if value is None else criterion.exported(value)
        for before in response.earlier_values:
            earlier.append(Reason.CANNOT_JUDGE if before is None else criterion.exported(before))
    return (
        response.rater,
        response.criterion,
        value,
        task_key,
        response.counts,
        response.reason,
        response.seconds,
        response.comment,
        response.broken,
        " > ".join(map(str, earlier)),
        source,
    )
