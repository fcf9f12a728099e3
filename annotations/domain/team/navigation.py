"""Which of an annotator's steps comes next. They may take them in any order."""

from django.db.models import Q, QuerySet

from annotations.domain.rating.steps import OutOfReach, Screen, read_screen, sendable
from annotations.models import Assignment, Step
from annotations.models.raters import OF_A_TEAM

# A locked step can still be looked at, unless it is the screen that did the locking.
_REACHABLE = Q(state__in=(Step.State.OPEN, Step.State.SKIPPED)) | Q(
    state=Step.State.LOCKED, task__isnull=False
)


def steps_of(assignment: Assignment) -> QuerySet[Step]:
    """The filter lets the database use the indexes that only a team's steps are in."""
    return Step.objects.filter(OF_A_TEAM, assignment=assignment)


def unanswered(assignment: Assignment) -> QuerySet[Step]:
    return steps_of(assignment).filter(answered_at=None)


def step_to_resume(assignment: Assignment) -> int | None:
    """The first that they have neither answered nor skipped."""
    return _first(unanswered(assignment).filter(state=Step.State.OPEN), "number")


def first_skipped(assignment: Assignment) -> int | None:
    return _first(steps_of(assignment).filter(state=Step.State.SKIPPED), "number")


def step_at_or_before(assignment: Assignment, number: int) -> int | None:
    return _first(assignment.steps.filter(_REACHABLE, number__lte=number), "-number")


def screens_from(assignment: Assignment, number: int | None) -> list[Screen]:
    """This step's screen, and the one after it if that may be sent ahead."""
    if number is None:
        return []
    screen = screen_at(assignment, number)
    following = step_after(assignment, number, is_revisit=screen.responses is not None)
    return sendable([screen] if following is None else [screen, screen_at(assignment, following)])


def step_after(assignment: Assignment, number: int, *, is_revisit: bool) -> int | None:
    """One who looks through their answers gets every step, and one at work only what is left."""
    steps = assignment.steps.all() if is_revisit else unanswered(assignment)
    return _first(steps.filter(_REACHABLE, number__gt=number), "number")


def screen_at(assignment: Assignment, number: int) -> Screen:
    state = assignment.steps.filter(number=number).values_list("state", flat=True).first()
    if state in (None, Step.State.WAITING):
        raise OutOfReach
    screen = read_screen(assignment.rater.key, number)
    return screen._replace(is_locked=state == Step.State.LOCKED)


def _first(steps: QuerySet[Step], order: str) -> int | None:
    return steps.order_by(order).values_list("number", flat=True).first()
