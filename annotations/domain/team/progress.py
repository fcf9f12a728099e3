"""How far a team has come, in a time that does not grow with its tasks."""

from collections.abc import Collection
from math import comb

from django.db.models import Count, Q
from typing_extensions import TypedDict

from annotations.domain.database import listed
from annotations.domain.rating.rater_status import assignment_of, status_of
from annotations.domain.team.disagreements import disagreements
from annotations.domain.team.navigation import steps_of
from annotations.models import Assignment, Step, Study
from annotations.models.raters import OF_A_TEAM, REMARKED, SKIPPED

# Live figures rest on about this many recent responses; a report uses all.
_RECENT_RESPONSES = 2500
_FEWEST_RECENT_TASKS = 10


class AnnotatorProgress(TypedDict):
    """`done` and `length` count screens: one for each task and pass, and the checks."""

    id: int
    pseudonym: str
    status: str
    done: int
    length: int
    skipped: int
    flagged: int
    # When they last answered, in ISO 8601. None before their first answer.
    active_at: str | None


class TeamProgress(TypedDict):
    # The sums over the annotators who count.
    done: int
    length: int
    annotators: list[AnnotatorProgress]
    # Tasks that several annotators have finished, and those on which they differ.
    compared: int
    disagreements: int
    # The disagreements that wait for an editor.
    unsettled: int


def annotators_progress(study: Study) -> list[AnnotatorProgress]:
    raters = list(study.raters.select_related("assignment").order_by("number"))
    ids = [assignment.pk for assignment in map(assignment_of, raters) if assignment]
    skipped = _count_steps(ids, SKIPPED & Q(task__isnull=False))
    flagged = _count_steps(ids, REMARKED & Q(broken=True))
    rows = []
    for rater in raters:
        assignment = assignment_of(rater) or Assignment(length=0)
        status = status_of(rater)
        rows.append(
            AnnotatorProgress(
                id=rater.pk,
                pseudonym=rater.pseudonym,
                status="not begun" if status == "working" and not assignment.answers else status,
                done=assignment.answered,
                length=assignment.length,
                skipped=skipped.get(assignment.pk, 0),
                flagged=flagged.get(assignment.pk, 0),
                active_at=assignment.active_at.isoformat() if assignment.answered else None,
            )
        )
    return rows


def team_progress(study: Study) -> TeamProgress:
    annotators = annotators_progress(study)
    counting = [one for one in annotators if one["status"] in ("not begun", "working", "finished")]
    disputed = disagreements(study).aggregate(
        all=Count("pk"), unsettled=Count("pk", filter=Q(is_settled=False))
    )
    return TeamProgress(
        done=sum(one["done"] for one in counting),
        length=sum(one["length"] for one in counting),
        annotators=annotators,
        compared=study.team_tasks.filter(compared_at__isnull=False).count(),
        disagreements=disputed["all"],
        unsettled=disputed["unsettled"],
    )


def recently_compared(study: Study) -> list[int]:
    """The ids of everyone's steps on the tasks that several annotators finished last."""
    spec = study.spec
    raters = spec.overlap_ratings if spec.overlap_share else spec.ratings_per_item
    compared = study.team_tasks.filter(compared_at__isnull=False).order_by("-compared_at")
    ids = compared.values_list("pk", flat=True)[: _recent_tasks(study, raters)]
    steps = Step.objects.filter(OF_A_TEAM, team_task__in=listed(ids, alone=True))
    return list(steps.values_list("pk", flat=True))


def recent_work(study: Study, assignments: Collection[Assignment]) -> set[int]:
    """The ids of the steps by which annotators' care is judged: their latest, and their checks."""
    step_ids: set[int] = set()
    count = _recent_tasks(study, len(assignments)) * len(study.spec.passes)
    for assignment in assignments:
        answered = steps_of(assignment).filter(answered_at__isnull=False).order_by("-answered_at")
        step_ids.update(answered.values_list("pk", flat=True)[:count])
    extra = Step.objects.filter(OF_A_TEAM, team_task=None, assignment__in=assignments)
    for pk, task_id, is_repeat in extra.exclude(task=None).values_list("pk", "task", "is_repeat"):
        step_ids.add(pk)
        if is_repeat:
            step_ids.update(Step.objects.filter(task=task_id).values_list("pk", flat=True))
    return step_ids


def _recent_tasks(study: Study, raters: int) -> int:
    pairs = max(comb(study.spec.questions_per_task, 2), 1)
    each = len(study.spec.criteria) * max(raters, 1) * pairs
    return max(_RECENT_RESPONSES // each, _FEWEST_RECENT_TASKS)


def _count_steps(assignment_ids: list[int], condition: Q) -> dict[int, int]:
    steps = Step.objects.filter(condition, assignment__in=assignment_ids)
    return dict(steps.values_list("assignment").annotate(Count("pk")))
