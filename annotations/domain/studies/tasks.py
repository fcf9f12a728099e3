"""Storing a study's tasks at its launch, and reading them back in order to deal more workloads."""

import json
from collections import defaultdict
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Length

from annotations.domain.database import insert_rows
from annotations.domain.items import item_storage
from annotations.models import Study, Task, TaskItem
from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.selection import reading_length
from qgeval.allocation.shown import example_outputs
from qgeval.responses.shown_task import Output
from qgeval.tables import records
from qgeval.tables.answers import locate_answer


class PlannedTask(NamedTuple):
    passage_id: int
    answer: str
    answer_start: int | None
    outputs: list[Output]
    # For each output, the ids of the items that look like it.
    items: list[list[int]]


class LaunchedTasks(NamedTuple):
    tasks: list[TaskInfo]
    # In the order of their codes in `tasks`.
    systems: list[str]


def store_tasks(study: Study, tasks: list[PlannedTask], *, stage: int | None) -> list[int]:
    """Returns their ids. `stage` is None where a search decides which items are rated."""
    columns = ("study_id", "kind", "expected", "passage_id", "answer", "answer_start", "outputs")
    rows = []
    for task in tasks:
        outputs = json.dumps(task.outputs, ensure_ascii=False)
        rows.append(
            (study.pk, "item", "{}", task.passage_id, task.answer, task.answer_start, outputs)
        )
    insert_rows(Task, columns, rows)
    ids = list(study.tasks.order_by("pk").values_list("pk", flat=True))
    members = []
    for task_id, task in zip(ids, tasks, strict=True):
        for position, item_ids in enumerate(task.items):
            members += [(task_id, position, item_id, stage) for item_id in item_ids]
    insert_rows(TaskItem, ("task_id", "position", "item_id", "stage"), members)
    return ids


def store_gold_tasks(study: Study) -> None:
    examples = study.spec.gold
    inputs = [records.Input("", example.context) for example in examples]
    passage_ids = item_storage.store_passages(study.project, inputs)
    for example, passage_id in zip(examples, passage_ids, strict=True):
        study.tasks.create(
            kind=Task.Kind.GOLD,
            passage_id=passage_id,
            answer=example.answer,
            answer_start=locate_answer(example.context, example.answer),
            outputs=example_outputs(example),
            expected=example.expected,
        )


def launched_tasks(study: Study) -> LaunchedTasks:
    in_study = TaskItem.objects.filter(task__study=study).order_by("pk")
    members = in_study.values_list("task", "item__input", "item__system__name")
    first_input: dict[int, int] = {}
    systems_of = defaultdict(set)
    for task_id, input_id, system in members:
        first_input.setdefault(task_id, input_id)
        systems_of[task_id].add(system)
    systems = sorted({system for _, _, system in members})
    codes = {name: code for code, name in enumerate(systems)}

    stored = study.tasks.filter(kind=Task.Kind.ITEM).order_by("pk")
    rows = stored.annotate(
        digest=F("passage__digest"), document=F("passage__document"), length=Length("passage__text")
    )
    tasks = [
        TaskInfo(
            id=row.pk,
            document=row.document or row.digest,
            passage=row.digest,
            input=first_input[row.pk],
            characters=reading_length(row.length, row.outputs[0]),
            systems=frozenset(codes[name] for name in systems_of[row.pk]),
        )
        for row in rows.values_list("pk", "digest", "document", "length", "outputs", named=True)
    ]
    return LaunchedTasks(tasks, systems)
