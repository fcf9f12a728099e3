"""Finding a task by the number under which one annotator sees it.

Annotators number their own screens. The editors' numbers would give away the systems, whose
questions follow one another, and the checks, which have none.
"""

from django.contrib.auth.models import User
from pydantic import Field

from annotations.domain.accounts.access import require
from annotations.domain.team.annotators import find_annotator
from annotations.models import Step, Study, Task, TeamTask
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec


class OwnNumber(Spec):
    annotator: str = Field(title="Annotator")
    number: int = Field(ge=1, le=10**9, title="Their task number")

    def __str__(self) -> str:
        return f"{self.annotator}'s task {self.number}"


def task_seen_as(user: User, study: Study, seen: OwnNumber) -> TeamTask:
    require(user, study.project)
    steps = Step.objects.filter(assignment__rater=find_annotator(study, seen.annotator))
    step = steps.filter(number=seen.number).select_related("task").first()
    if step is None:
        raise QgevalError(f"{seen.annotator} has no task {seen.number}.")
    if step.task is None:
        raise QgevalError(f"{seen} has no question. It only says that more will be shown.")
    if step.task.kind != Task.Kind.ITEM:
        raise QgevalError(f"{seen} is a check ({step.task.kind}): {step.task.question}")
    # A repeat leads to the task that it repeats.
    team_task_ids = steps.filter(task=step.task).values_list("team_task", flat=True)
    team_task = study.team_tasks.filter(pk__in=list(team_task_ids)).first()
    if team_task is None:
        raise QgevalError(f"{seen} repeats a task that has been reassigned: {step.task.question}")
    return team_task
