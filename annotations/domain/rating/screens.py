"""The steps of one assignment: its tasks in random order, with checks mixed in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from annotations.domain.database import listed
from annotations.domain.rating.answer_checks import checked_criterion
from annotations.domain.rating.checks import store_checks
from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import Passage, Task, Workload
from qgeval.responses.criterion import Criterion
from qgeval.responses.shown_task import OPTIONS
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
    bare = without_passage(real + checks + gold) if len(spec.passes) > 1 else set()
    blocks = _blocks(real + checks + gold, bare, rng)
    if spec.workload == "document" and len(spec.passes) > 1:
        # A document's passages overlap, so none is shown until all its tasks had a first pass.
        blocks = [[task for block in blocks for task in block]]
    repeated = rng.sample(real, min(spec.repeats, len(real)))
    steps: list[PlannedStep] = []
    for block in blocks:
        steps.extend(steps_of_block(spec, block, bare, is_repeat=False))
    steps.extend(steps_of_block(spec, repeated, bare, is_repeat=True))
    return steps


def without_passage(tasks: Sequence[Task]) -> set[int]:
    """The ids of the tasks that show nothing but a question, its options and its answer."""
    passages = Passage.objects.filter(pk__in=listed({task.passage_id for task in tasks}), text="")
    empty = set(passages.values_list("pk", flat=True))
    return {
        task.pk
        for task in tasks
        if task.passage_id in empty and task.outputs[0]["fields"].keys() <= {OPTIONS}
    }


def _blocks(tasks: Sequence[Task], bare: set[int], rng: Random) -> list[list[Task]]:
    by_passage = defaultdict(list)
    for task in rng.sample(tasks, len(tasks)):
        # Those without a passage go together, or each would have its own locking screen.
        by_passage["" if task.pk in bare else task.passage.digest].append(task)
    return rng.sample(list(by_passage.values()), len(by_passage))


def steps_of_block(
    spec: StudySpec, block: list[Task], bare: set[int], *, is_repeat: bool
) -> Iterator[PlannedStep]:
    begun = False
    for criteria in spec.passes:
        steps = []
        for task in block:
            names = [
                one.name
                for one in criteria
                if _is_asked(one, task, spec, is_bare=task.pk in bare, is_repeat=is_repeat)
            ]
            if names:
                steps.append(PlannedStep(task.pk, names, is_repeat))
        if steps and begun:
            yield PlannedStep(None, [])
        begun = begun or bool(steps)
        yield from steps


def _is_asked(
    criterion: Criterion, task: Task, spec: StudySpec, *, is_bare: bool, is_repeat: bool
) -> bool:
    if spec.answering and task.kind == Task.Kind.ATTENTION:
        return criterion.name in task.expected
    if criterion.name not in spec.answering:
        return bool(task.answer) or not criterion.needs_answer
    if is_repeat:
        # A later pass has shown the rater the passage or the answer.
        return criterion in spec.passes[-1]
    # Without a passage, a guess would only be the same question twice.
    return not is_bare or criterion == checked_criterion(spec) or "passage" not in criterion.hides
