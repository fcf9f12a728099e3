"""How a running study is going: places, time, pay, agreement, and each rater's signs of care."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NotRequired

from django.db.models import Count, Q, QuerySet, Sum
from typing_extensions import TypedDict

from annotations.domain.rating import places
from annotations.domain.rating.pay import planned_reward
from annotations.domain.rating.quality import Quality, measure_quality
from annotations.domain.rating.rater_status import assignment_of, status_of
from annotations.domain.results.live_agreement import (
    AgreementRow,
    agreement_rows,
    agreement_with_others,
)
from annotations.domain.team.progress import recent_work
from annotations.models import Assignment, Rater, Step, Study

# The live figures come from the tasks of this many recent raters; a report uses all.
RECENT_RATERS = 50


@dataclass(frozen=True)
class StudyProgress:
    places: int
    finished: int
    working: int
    # Places that wait for the researcher to open them.
    unopened: int
    screens_done: int
    median_seconds_per_question: float | None
    median_minutes: float | None
    # What each rater is due, from the estimated time.
    reward: float
    pay_per_hour: float | None


class RaterRow(TypedDict):
    id: int
    pseudonym: str
    status: str
    payable: bool
    minutes: float | None
    # A withdrawal erases the rest. The first four are a `Quality`.
    checks: NotRequired[dict[str, list[int]]]
    seconds: NotRequired[float | None]
    straight_lining: NotRequired[float | None]
    self_agreement: NotRequired[float | None]
    done: NotRequired[int]
    length: NotRequired[int]
    agreement: NotRequired[float | None]
    exclusion: NotRequired[str]
    decisions: NotRequired[list[list[str]]]


def progress_of(study: Study) -> StudyProgress:
    done = Q(rater__finished_at__isnull=False)
    held = places.holders(study.pk).aggregate(
        finished=Count("pk", filter=done),
        working=Count("pk", filter=~done),
        screens_done=Sum("length", filter=done, default=0),
    )
    held["screens_done"] += sum(_answered(study, places.holders(study.pk).exclude(done)).values())
    total = study.workloads.count()
    # An annotator in a team works over days, so their time in all says nothing.
    finished = _finished(study).select_related("rater")[:RECENT_RATERS]
    recent = [] if study.spec.is_team else list(finished)
    minutes = _median([assignment.rater.minutes for assignment in recent])
    reward = planned_reward(study) / 100
    return StudyProgress(
        places=total,
        unopened=max(total - (study.open_places or total), 0),
        median_seconds_per_question=_median([one.quality["seconds"] for one in recent]),
        median_minutes=minutes,
        reward=reward,
        pay_per_hour=round(reward * 60 / minutes, 2) if minutes else None,
        **held,
    )


def agreement_so_far(study: Study) -> list[AgreementRow]:
    recent = list(_finished(study).values_list("pk", flat=True)[:RECENT_RATERS])
    return agreement_rows(study, recent)


def raters_of(study: Study) -> QuerySet[Rater]:
    return study.raters.select_related("assignment").order_by("-number")


def describe_raters(study: Study, raters: Sequence[Rater]) -> list[RaterRow]:
    found = [assignment_of(rater) for rater in raters]
    assignments = {one.pk: one for one in found if one}
    unmeasured = [pk for pk, one in assignments.items() if not one.quality]
    step_ids = recent_work(study, assignments.values()) if study.spec.is_team else None
    quality = measure_quality(study, unmeasured, step_ids)
    answered = _answered(study, assignments.values())
    agreement = agreement_with_others(study, list(assignments))
    rows = []
    for rater, assignment in zip(raters, found, strict=True):
        row: RaterRow = {
            "id": rater.pk,
            "pseudonym": rater.pseudonym,
            "status": status_of(rater),
            "payable": rater.finished_at is not None,
            "minutes": None if study.spec.is_team else rater.minutes,
        }
        if assignment:
            own: Quality = quality.get(assignment.pk, assignment.quality)
            row = {
                **row,
                **own,
                "done": answered.get(assignment.pk, 0),
                "length": assignment.length,
                "agreement": agreement.get(assignment.pk),
                "exclusion": assignment.exclusion,
                "decisions": assignment.decisions,
            }
        rows.append(row)
    return rows


def _answered(study: Study, assignments: Iterable[Assignment]) -> dict[int, int]:
    if study.spec.is_team:
        return {assignment.pk: assignment.answered for assignment in assignments}
    steps = Step.objects.filter(assignment__in=assignments).exclude(answered_at=None)
    return dict(steps.values_list("assignment").annotate(Count("pk")))


def _finished(study: Study) -> QuerySet[Assignment]:
    return places.counting(study.pk).order_by("-rater__finished_at")


def _median(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
