"""Label Studio's exports: JSON has a record for each task, JSON-MIN and CSV for each annotation."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from qgeval.tables.adapters.export import (
    Adapter,
    Export,
    Record,
    Submission,
    as_list,
    as_record,
    as_records,
    one_choice,
    unpacked,
)
from qgeval.tables.cells import as_typed, to_number

_BOOKKEEPING = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("agreement", "history", "was_cancelled"),
}
_NUMERIC_CONTROLS = ("rating", "number")


def _recognises(record: Record) -> bool:
    is_task = isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)
    return is_task or {"annotator", "annotation_id", "lead_time"} <= record.keys()


def _submissions(export: Export) -> Iterator[Submission]:
    annotations = []
    for row, record in export.records:
        if "annotation_id" not in record:
            yield from _of_task(row, record, export)
        elif as_typed(record["annotation_id"]):
            annotations.append((row, record))
        else:
            export.leave_out("tasks that nobody annotated")
    yield from _of_flat_annotations(annotations)


def _of_task(row: int, task: Record, export: Export) -> Iterator[Submission]:
    item = {"task": task.get("id")} | as_record(task.get("data"))
    export.leave_out("drafts", len(as_list(task.get("drafts"))))
    export.leave_out("predictions of models", len(as_list(task.get("predictions"))))
    annotations = as_records(task.get("annotations"))
    if not annotations:
        export.leave_out("tasks that nobody annotated")
    for annotation in annotations:
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            export.leave_out("cancelled annotations")
        elif annotation.get("last_action") == "rejected":
            export.leave_out("annotations rejected in review")
        else:
            values = defaultdict(list)
            for result in as_records(annotation.get("result")):
                values[str(result.get("from_name"))].append(result.get("value"))
            answers = {name: _answer(given) for name, given in values.items()}
            yield Submission(row, item, answers, rater=_annotator(annotation.get("completed_by")))


def _of_flat_annotations(annotations: list[tuple[int, Record]]) -> Iterator[Submission]:
    data = _data_columns([record for _, record in annotations]) if annotations else set()
    for row, record in annotations:
        task = as_typed(record.get("id"))
        # In CSV, an `id` of the task's data replaces Label Studio's own number.
        item = {"task" if task.isdecimal() else "id": task}
        answers = {}
        for name, cell in record.items():
            if name in _BOOKKEEPING:
                continue
            if data and name in data:
                item[name] = unpacked(cell)
            else:
                answers[name] = _answer(as_list(cell) or [unpacked(cell)])
        rater = _annotator(record.get("annotator"))
        yield Submission(row, item, answers, rater=rater, may_hide_data=data is None)


def _data_columns(annotations: list[Record]) -> set[str] | None:
    """The flat formats do not mark which columns are the task's data. None if nothing tells."""
    names = list(annotations[0])
    # Unless they are sorted, as in CSV, the data comes before the id.
    if "id" in names[1:] and names != sorted(names):
        before_id = set(names[: names.index("id")])
        if before_id.isdisjoint(_BOOKKEEPING):
            return before_id
    first_of_task: dict[str, Record] = {}
    varying, rated, numeric = set(), set(), set()
    for record in annotations:
        first = first_of_task.setdefault(as_typed(record.get("id")), record)
        for name, cell in record.items():
            if cell != first.get(name):
                varying.add(name)
            if _has_number(as_records(cell)):
                rated.add(name)
            elif as_typed(cell) and to_number(as_typed(cell)) is not None:
                numeric.add(name)
    # With neither a second annotator nor a Rating control, numbers may be choices or data.
    if not rated and len(annotations) < 1.5 * len(first_of_task):
        return None
    return numeric - varying


def _has_number(values: list[Record]) -> bool:
    return any(control in value for value in values for control in _NUMERIC_CONTROLS)


def _answer(values: list[Any]) -> Any:
    """What a control recorded. Marked spans are no answer about the whole item."""
    found = []
    for value in values:
        if not isinstance(value, dict):
            found.append(value)
        elif "start" not in value:
            found += [value[control] for control in _NUMERIC_CONTROLS if control in value]
            found += as_list(value.get("choices"))
    return one_choice(found)


def _annotator(given: Any) -> str:
    if isinstance(given, dict):
        given = given.get("email") or given.get("id")
    return as_typed(given) or "unknown"


LABEL_STUDIO = Adapter("Label Studio", _recognises, _submissions)
