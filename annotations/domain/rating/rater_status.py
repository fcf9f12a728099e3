"""Where a rater stands."""

from annotations.domain.rating.page_order import DONE
from annotations.domain.rating.quality import failed_attention
from annotations.models import Assignment, Rater, Release


def assignment_of(rater: Rater) -> Assignment | None:
    """None after a withdrawal."""
    return getattr(rater, "assignment", None)


def status_of(rater: Rater) -> str:
    assignment = assignment_of(rater)
    if assignment is None:
        return "withdrawn"
    if not assignment.released:
        return "finished" if rater.finished_at else "working"
    if assignment.released == Release.EXPIRED and rater.finished_at:
        return "late"
    return assignment.released.replace("_", " ")


def has_left(rater: Rater) -> bool:
    """By finishing, stopping, withdrawing or failing the comprehension check."""
    assignment = assignment_of(rater)
    return assignment is None or assignment.page == DONE


def has_stopped(assignment: Assignment) -> bool:
    """Whether the rater chose to leave before the end."""
    left_early = assignment.page == DONE and assignment.rater.finished_at is None
    return left_early and assignment.released != Release.FAILED_COMPREHENSION


def can_resume(assignment: Assignment) -> bool:
    # Prolific would not pay for more work on a submission that has ended there.
    submission = getattr(assignment.rater, "submission", None)
    has_ended = submission is not None and submission.status not in ("RESERVED", "ACTIVE")
    return has_stopped(assignment) and assignment.released != Release.RETURNED and not has_ended


def outcome_of(rater: Rater, minutes: int) -> str:
    """How the study ended for a rater who has left it."""
    assignment = assignment_of(rater)
    if assignment is None:
        return "withdrawn"
    if rater.finished_at:
        return "failed_attention" if failed_attention(assignment, minutes) else "finished"
    failed = assignment.released == Release.FAILED_COMPREHENSION
    return "failed_comprehension" if failed else "stopped"
