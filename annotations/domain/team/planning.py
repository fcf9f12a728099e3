"""Giving tasks to an annotator, as steps that follow those they have.

A step's number is never changed or used again, so a page that is out of date cannot answer for
another task. Numbers may therefore have gaps.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from django.db.models import F

from annotations.domain.database import digest, insert_rows, listed
from annotations.domain.rating.checks import store_checks
from annotations.domain.rating.launched import LaunchedStudy
from annotations.domain.rating.screens import PlannedStep, steps_of_block, without_passage
from annotations.models import Assignment, Rater, Step, Task
from qgeval.specs.study import StudySpec

_BARE_TASKS_IN_A_BLOCK = 20
_COLUMNS = (
    *("assignment_id", "number", "task_id", "criteria", "is_repeat", "block", "state"),
    *("team_task_id", "comment", "broken", "history"),
)


def load_tasks(ids: Sequence[int]) -> dict[int, Task]:
    tasks = Task.objects.select_related("passage").defer("passage__text")
    return {task.pk: task for task in tasks.filter(pk__in=listed(ids, alone=True))}


def give_tasks(
    study: LaunchedStudy,
    assignment: Assignment,
    tasks: Sequence[Task],
    team_task_ids: Mapping[int, int],
) -> None:
    """Call with the study locked. An annotator's checks come with their first tasks.

    `team_task_ids` gives each task's `TeamTask`.
    """
    if not tasks:
        return
    spec = study.spec
    rng = Random(f"{spec.seed} {assignment.rater.number} {assignment.last_number}")
    real = sorted(tasks, key=lambda task: task.pk)
    checks, repeated = [], []
    if not assignment.last_number:
        gold = Task.objects.filter(study=study.id, kind=Task.Kind.GOLD).select_related("passage")
        checks = store_checks(study, real, rng) + list(gold.order_by("pk"))
        repeated = rng.sample(real, min(spec.repeats, len(real)))
    bare = without_passage(real + checks) if len(spec.passes) > 1 else set()
    blocks = []
    for together in _blocks(spec, real + checks, bare, rng):
        blocks.append(steps_of_block(spec, together, bare, is_repeat=False))
    blocks.append(steps_of_block(spec, repeated, bare, is_repeat=True))

    rows = []
    number = assignment.last_number
    for block in blocks:
        first_number = number + 1
        for step, state in _with_states(block):
            number += 1
            is_original = step.task_id is not None and not step.is_repeat
            team_task_id = team_task_ids.get(step.task_id or 0) if is_original else None
            own = (number, step.task_id, json.dumps(step.criteria), step.is_repeat)
            rows.append((assignment.pk, *own, first_number, state, team_task_id, "", False, "[]"))
    insert_rows(Step, _COLUMNS, rows)
    with_tasks = sum(task_id is not None for _, _, task_id, *_ in rows)
    Assignment.objects.filter(pk=assignment.pk).update(
        length=F("length") + with_tasks, last_number=number
    )
    Rater.objects.filter(pk=assignment.rater_id).update(finished_at=None)


def revealed_by(spec: StudySpec, task: Task) -> str:
    """Equal for tasks of which one gives away what the other hides."""
    document = task.passage.document if spec.workload == "document" else ""
    return document or task.passage.digest


def _blocks(spec: StudySpec, tasks: list[Task], bare: set[int], rng: Random) -> list[list[Task]]:
    """All annotators meet the passages in one random order, so they soon have tasks in common."""
    blocks = defaultdict(list)
    for task in rng.sample(tasks, len(tasks)):
        document = task.passage.document if spec.workload == "document" else ""
        # A document's passages overlap, so none is shown until all its tasks had a first pass.
        passage = "" if document and len(spec.passes) > 1 else task.passage.digest
        if task.pk in bare:
            # They have no passage to share, and each would otherwise have its own lock.
            passage = f"bare {task.pk // _BARE_TASKS_IN_A_BLOCK}"
        blocks[document or passage, passage].append(task)

    def order(key: tuple[str, str]) -> list[str]:
        return [digest(f"{spec.seed} {part}") for part in key]

    return [blocks[key] for key in sorted(blocks, key=order)]


def _with_states(block: Iterator[PlannedStep]) -> Iterator[tuple[PlannedStep, str]]:
    state = Step.State.OPEN
    for step in block:
        yield step, state.value
        if step.task_id is None:
            state = Step.State.WAITING
