"""What an annotator does: answering a step, skipping it, and locking a pass."""

from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from annotations.domain.rating import places
from annotations.domain.rating.entries import read_text
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.passes import narrow_later_passes
from annotations.domain.rating.steps import OutOfReach, Position, Screen
from annotations.domain.rating.submitting import store_screen
from annotations.domain.team import navigation
from annotations.domain.team.disagreements import compare_responses
from annotations.models import Assignment, Rater, Step, Study
from qgeval.responses.criterion import Entries

SKIP = "_skip"


class Worked(NamedTuple):
    assignment: Assignment
    # The screens that follow.
    screens: list[Screen]
    # Of the screen that was sent.
    version: str


def position_of(assignment: Assignment) -> Position:
    return Position(
        study_id=assignment.rater.study_id,
        assignment_id=assignment.pk,
        released=assignment.released,
        finished=assignment.rater.finished_at is not None,
        floor=1,
        length=assignment.length,
        answered=assignment.answered,
    )


@transaction.atomic
def work_on(rater: Rater, number: int, entries: Entries) -> Worked:
    """Durably store one screen, or skip it. Raises as `submitting.rate` does."""
    assignment = places.lock_assignment(rater)
    is_open = Study.objects.filter(pk=rater.study_id, state=Study.State.OPEN).exists()
    if assignment is None or assignment.released or not is_open:
        raise OutOfReach
    study = launched_study(rater.study_id)
    screen = navigation.screen_at(assignment, number)
    step = assignment.steps.get(number=number)
    if screen.is_locked:
        if screen.task and entries.get("_version") != screen.version:
            raise OutOfReach
    elif screen.task is None:
        _end_pass(study, assignment, step)
    elif SKIP in entries:
        screen = _skip(step, screen, entries)
    else:
        screen = _answer(study, assignment, step, screen, entries)
    # By the form and not the step, so that a form which is sent twice leads on in the same way.
    following = navigation.step_after(assignment, number, is_revisit=bool(entries.get("_version")))
    return Worked(assignment, navigation.screens_from(assignment, following), screen.version)


def note_progress(assignment: Assignment, *, answered: int = 0, removed: int = 0) -> None:
    """Call with the study locked. The counts spare the editors' pages from counting steps.

    They leave out the screens that lock a pass, as the annotator's list of tasks does.
    """
    assignment.answered += answered
    assignment.length -= removed
    if answered:
        assignment.active_at = timezone.now()
    assignment.save(update_fields=["answered", "length", "active_at"])
    if 0 < assignment.answered == assignment.length:
        unfinished = Rater.objects.filter(pk=assignment.rater_id, finished_at=None)
        unfinished.update(finished_at=assignment.active_at)


def _answer(
    study: LaunchedStudy, assignment: Assignment, step: Step, screen: Screen, entries: Entries
) -> Screen:
    stored = store_screen(study, position_of(assignment), screen, entries)
    if screen.responses is None:
        Step.objects.filter(pk=step.pk).update(state=Step.State.OPEN)
        note_progress(assignment, answered=1)
    if stored.responses != screen.responses and step.team_task_id:
        compare_responses(study.spec, step.team_task_id, changed_by=assignment)
    return stored


def _skip(step: Step, screen: Screen, entries: Entries) -> Screen:
    """Its comment and flag are kept. A step that has been answered meanwhile stays as it is."""
    if screen.responses is None:
        Step.objects.filter(pk=step.pk).update(
            state=Step.State.SKIPPED,
            comment=read_text(entries, "_comment"),
            broken="_broken" in entries,
        )
    return screen


def _end_pass(study: LaunchedStudy, assignment: Assignment, step: Step) -> None:
    """Lock this pass of a passage and open the next, or put that off while a step is skipped."""
    so_far = assignment.steps.filter(number__range=(step.block, step.number))
    if so_far.filter(answered_at=None).exclude(pk=step.pk).exists():
        Step.objects.filter(pk=step.pk).update(state=Step.State.SKIPPED)
        return
    Step.objects.filter(pk=step.pk).update(responses={}, answered_at=timezone.now())
    so_far.update(state=Step.State.LOCKED)
    later = navigation.steps_of(assignment).filter(block=step.block, number__gt=step.number)
    emptied = narrow_later_passes(study, assignment, so_far, later)
    Step.objects.filter(pk__in=[one.pk for one in emptied]).delete()
    next_lock = later.filter(task=None).order_by("number").first()
    next_pass = later.filter(number__lte=next_lock.number) if next_lock else later
    next_pass.update(state=Step.State.OPEN)
    note_progress(assignment, removed=len(emptied))
    # A task is finished if all that was left of it has been ruled out.
    for team_task_id in {one.team_task_id for one in emptied if one.team_task_id}:
        compare_responses(study.spec, team_task_id, changed_by=assignment)
