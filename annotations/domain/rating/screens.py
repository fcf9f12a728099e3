"""The steps of one assignment: its tasks in random order, with checks mixed in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from annotations.domain.rating.checks import store_checks
from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import Task, Workload
from qgeval.specs.study import StudySpec


class PlannedStep(NamedTuple):
    # None on the screen that locks a pass.
    task_id: int | None
    criteria: list[str]
    is_repeat: bool = False


def plan_screens(study: LaunchedStudy, workload: Workload, rng: Random) -> list[PlannedStep]:
    """Also stores this rater's attention checks and degraded questions."""
    spec = study.spec
    tasks = Task.objects.select_related("passage").defer("passage__text").order_by("pk")
    real = list(tasks.filter(pk__in=workload.task_ids))
    checks = store_checks(study, real, rng)
    gold = list(tasks.filter(study=study.id, kind=Task.Kind.GOLD)) if spec.gold else []
    blocks = _blocks(real + checks + gold, rng)
    if spec.workload == "document" and len(spec.passes) > 1:
        # A document's passages overlap, so none is shown until all its tasks had a first pass.
        blocks = [[task for block in blocks for task in block]]
    repeated = rng.sample(real, min(spec.repeats, len(real)))
    steps = [step for block in blocks for step in _steps(spec, block, is_repeat=False)]
    steps.extend(_steps(spec, repeated, is_repeat=True))
    return steps


def _blocks(tasks: Sequence[Task], rng: Random) -> list[list[Task]]:
    by_passage = defaultdict(list)
    for task in rng.sample(tasks, len(tasks)):
        by_passage[task.passage.digest].append(task)
    return rng.sample(list(by_passage.values()), len(by_passage))


def _steps(spec: StudySpec, block: list[Task], *, is_repeat: bool) -> Iterator[PlannedStep]:
    begun = False
    for criteria in spec.passes:
        steps = []
        for task in block:
            names = [one.name for one in criteria if task.answer or not one.needs_answer]
            if names:
                steps.append(PlannedStep(task.pk, names, is_repeat))
        if steps and begun:
            yield PlannedStep(None, [])
        begun = begun or bool(steps)
        yield from steps
