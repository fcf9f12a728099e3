"""Every stored response of a study as a row of the long ratings table. Read it in a snapshot."""

from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from annotations.domain.database import listed
from annotations.domain.rating.responses import RatedTask, Response, read_responses
from annotations.domain.results.item_rows import KEY_COLUMNS, KEY_FIELDS, Row
from annotations.models import Item, Study, Task
from qgeval.responses.criterion import Criterion
from qgeval.specs.manifest import Manifest
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.records import Reason

_COLUMNS = (
    *KEY_COLUMNS,
    *("rater", "criterion", "value", "question_id", "counts", "reason"),
    *("seconds", "comment", "broken", "earlier_values", "source"),
)
# The items of this many responses are looked up at once.
_BATCH = 5000


def ratings_csv(study: Study, reasons: Counter[str]) -> Iterator[bytes]:
    """`reasons` counts the rows by why they do not count; those that do, under ""."""
    return csv_chunks(_COLUMNS, _rows(study, reasons))


def _rows(study: Study, reasons: Counter[str]) -> Iterator[Row]:
    criteria = {} if study.state == Study.State.IMPORTED else study.spec.by_name
    scales = Manifest.parse(study.manifest).scales
    categories = {name: one.labels for name, one in scales.items() if one.level == "nominal"}
    # A task goes by its place in the study, which outlasts a move to another database.
    task_ids = array("q", study.tasks.order_by("pk").values_list("pk", flat=True).iterator())
    responses = read_responses(study)
    while batch := list(islice(responses, _BATCH)):
        keys = _item_keys(batch)
        for response in batch:
            if response.criterion in categories and response.value is not None:
                name = categories[response.criterion][int(response.value) - 1]
                response = response._replace(value=name)
            task = response.task
            number = None if task.id is None else bisect(task_ids, task.id)
            task_key = task.imported_key if number is None else f"q{number}"
            cells = _response_cells(response, criteria.get(response.criterion), task_key)
            items = [keys[pk] for pk in task.item_ids] or [_stand_in(task, number)]
            reasons["" if response.counts else response.reason or "no reason given"] += len(items)
            for item in items:
                yield *item, *cells, study.source


def _item_keys(responses: list[Response]) -> Mapping[int, Row]:
    ids = {pk for response in responses for pk in response.task.item_ids}
    items = Item.objects.filter(pk__in=listed(ids, alone=True))
    return {pk: tuple(key) for pk, *key in items.values_list("pk", *KEY_FIELDS)}


def _stand_in(task: RatedTask, number: int | None) -> Row:
    """The key of a row that belongs to no item."""
    kind = "check" if task.kind == Task.Kind.ITEM else task.kind
    return f"{kind}-{number or 'unknown'}", f"({kind})", 1, None, None


def _response_cells(response: Response, criterion: Criterion | None, task_key: str) -> Row:
    """Imported responses have no criterion here, and are written as they were read."""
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
    )
