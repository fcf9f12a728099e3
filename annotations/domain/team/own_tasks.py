"""An annotator's list of the tasks that they have met."""

from typing import Any, Literal, get_args

from django.db.models import QuerySet

from annotations.domain.team.navigation import steps_of
from annotations.models import Assignment, Step
from annotations.models.raters import REMARKED, SKIPPED

Listing = Literal["done", "skipped", "flagged"]
LISTINGS: tuple[Listing, ...] = get_args(Listing)


def own_tasks(assignment: Assignment, listing: Listing) -> QuerySet[Any]:
    """The latest first."""
    if listing == "done":
        steps = steps_of(assignment).filter(answered_at__isnull=False)
    elif listing == "skipped":
        steps = Step.objects.filter(SKIPPED, assignment=assignment)
    else:
        steps = Step.objects.filter(REMARKED, assignment=assignment, broken=True)
    return steps.exclude(task=None).select_related("task").order_by("-number")
