"""Locking the responses of one pass, before the next pass shows more of the same tasks."""

from collections import defaultdict

from django.db.models import F, QuerySet

from annotations.domain.rating.launched import LaunchedStudy
from annotations.domain.rating.responses import read_responses
from annotations.models import Assignment, Step
from qgeval.responses.criterion import Value

# A task's id, and whether this is its repeat.
_Showing = tuple[int | None, bool]


def lock_pass(study: LaunchedStudy, assignment: Assignment, number: int) -> None:
    """Call with the assignment locked. `number` is that of the step which ends the pass."""
    assignment.steps.filter(number=number).update(responses={}, answered_at=assignment.active_at)
    if any(criterion.requires for criterion in study.spec.criteria):
        assignment.length -= _drop_unasked(study, assignment, number)
    assignment.floor = number + 1
    assignment.save(update_fields=["floor", "length"])


def _drop_unasked(study: LaunchedStudy, assignment: Assignment, number: int) -> int:
    """Take out of later passes what this one has ruled out. Returns the number of steps deleted."""
    this_pass = assignment.steps.filter(number__range=(assignment.floor, number))
    later = assignment.steps.filter(number__gt=number)
    emptied = narrow_later_passes(study, assignment, this_pass, later)
    for step in reversed(emptied):
        step.delete()
        assignment.steps.filter(number__gt=step.number).update(number=F("number") - 1)
    return len(emptied)


def narrow_later_passes(
    study: LaunchedStudy, assignment: Assignment, this_pass: QuerySet[Step], later: QuerySet[Step]
) -> list[Step]:
    """Take what this pass has ruled out off the later steps. Returns those left with nothing."""
    task_ids = set(this_pass.exclude(task=None).values_list("task", flat=True))
    given: dict[_Showing, dict[str, Value]] = defaultdict(dict)
    for response in read_responses(study, assignment_ids=[assignment.pk], task_ids=task_ids):
        given[response.task.id, response.is_repeat][response.criterion] = response.value

    still_to_ask: dict[_Showing, set[str]] = defaultdict(set)
    emptied: list[Step] = []
    for step in later.filter(task__in=task_ids).order_by("number"):
        showing = (step.task_id, step.is_repeat)
        kept = []
        for name in step.criteria:
            criterion = study.spec.by_name[name]
            is_undecided = criterion.requires in still_to_ask[showing]
            if is_undecided or study.spec.is_asked(criterion, given[showing]):
                kept.append(name)
                still_to_ask[showing].add(name)
        if not kept:
            emptied.append(step)
        elif kept != step.criteria:
            assignment.steps.filter(pk=step.pk).update(criteria=kept)
    return emptied
