"""How a running study is going: places, time, pay, agreement, and each rater's signs of care."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any, NamedTuple, NotRequired

import numpy as np
from django.db.models import Count, Q, QuerySet, Sum
from typing_extensions import TypedDict

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.domain.rating.pay import planned_reward
from annotations.domain.rating.quality import Quality, measure_quality
from annotations.domain.rating.rater_status import assignment_of, status_of
from annotations.models import Assignment, Question, Rater, Step, Study
from annotations.models.raters import REMARKED
from qgeval.analysis.agreement import agreement
from qgeval.analysis.data import Design, Ratings, recode
from qgeval.specs.criteria import Criterion

# The live figures come from the questions of this many recent raters; a report uses all.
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


class AgreementRow(TypedDict):
    criterion: str
    mean: float
    alpha_ordinal: float | None
    raw_agreement: float | None
    questions: int
    note: str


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


class _Rating(NamedTuple):
    question_id: int
    assignment_id: int
    value: int
    counts: bool


def progress_of(study: Study) -> StudyProgress:
    done = Q(rater__finished_at__isnull=False)
    held = places.holders(study.pk).aggregate(
        finished=Count("pk", filter=done),
        working=Count("pk", filter=~done),
        screens_done=Sum("length", filter=done, default=0),
    )
    held["screens_done"] += sum(_answered(places.holders(study.pk).exclude(done)).values())
    total = study.workloads.count()
    recent = list(_finished(study).select_related("rater")[:RECENT_RATERS])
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
    rows: list[AgreementRow] = []
    for name, given in _shared_ratings(study, recent).items():
        ratings = _as_arrays(given, study.spec.by_name[name])
        found = agreement(ratings, np.ones((1, 1), np.uint8), np.random.default_rng(0))
        alpha, raw = found["alpha_ordinal"], found["raw_agreement"]
        rows.append(
            {
                "criterion": name,
                "mean": float(ratings.value.mean()),
                "alpha_ordinal": _defined(alpha.estimate),
                "raw_agreement": _defined(raw.estimate),
                "questions": alpha.n,
                "note": alpha.note if np.isnan(alpha.estimate) else "",
            }
        )
    return rows


def raters_of(study: Study) -> QuerySet[Rater]:
    return study.raters.select_related("assignment").order_by("-number")


def describe_raters(study: Study, raters: Sequence[Rater]) -> list[RaterRow]:
    assignments = {one.pk: one for rater in raters if (one := assignment_of(rater))}
    unmeasured = [pk for pk, one in assignments.items() if not one.quality]
    quality = measure_quality(unmeasured, study.spec)
    answered = _answered(assignments)
    by_criterion = _shared_ratings(study, list(assignments)).values()
    agreements = [_agreement_with_others(ratings) for ratings in by_criterion]
    rows = []
    for rater in raters:
        row: RaterRow = {
            "id": rater.pk,
            "pseudonym": rater.pseudonym,
            "status": status_of(rater),
            "payable": rater.finished_at is not None,
            "minutes": rater.minutes,
        }
        if assignment := assignment_of(rater):
            shares = [one[assignment.pk] for one in agreements if assignment.pk in one]
            own: Quality = quality.get(assignment.pk, assignment.quality)
            row = {
                **row,
                **own,
                "done": answered.get(assignment.pk, 0),
                "length": assignment.length,
                "agreement": fmean(shares) if shares else None,
                "exclusion": assignment.exclusion,
                "decisions": assignment.decisions,
            }
        rows.append(row)
    return rows


def remarks_of(study: Study) -> QuerySet[Step]:
    """Raters' comments and reports of broken items."""
    steps = Step.objects.filter(REMARKED, assignment__rater__study=study)
    return steps.select_related("question", "assignment__rater").order_by("-pk")


def _answered(assignments: Iterable[Any]) -> dict[int, int]:
    steps = Step.objects.filter(assignment__in=assignments).exclude(answered_at=None)
    return dict(steps.values_list("assignment").annotate(Count("pk")))


def _finished(study: Study) -> QuerySet[Assignment]:
    finished = places.holders(study.pk).filter(rater__finished_at__isnull=False)
    return finished.order_by("-rater__finished_at")


def _shared_ratings(study: Study, assignment_ids: list[int]) -> dict[str, list[_Rating]]:
    """By criterion: these raters' ratings, and others' that count, on the same questions."""
    counts = Q(assignment__released="", assignment__rater__finished_at__isnull=False)
    answered = Step.objects.filter(is_repeat=False, ratings__isnull=False).annotate(counts=counts)
    fields = ("question", "assignment", "ratings", "counts")
    own = answered.filter(assignment__in=assignment_ids, question__kind=Question.Kind.ITEM)
    steps = list(own.values_list(*fields, named=True))
    others = answered.filter(counts, question__in=listed({step.question for step in steps}))
    steps += others.exclude(assignment__in=assignment_ids).values_list(*fields, named=True)

    found = {}
    for name in study.spec.by_name:
        ratings = [
            _Rating(step.question, step.assignment, step.ratings[name], step.counts)
            for step in steps
            if step.ratings.get(name) is not None
        ]
        if ratings:
            found[name] = ratings
    return found


def _agreement_with_others(ratings: list[_Rating]) -> dict[int, float]:
    """By assignment: the share of the others' counting ratings that equal its own."""
    counting = [rating for rating in ratings if rating.counts]
    per_question = Counter(rating.question_id for rating in counting)
    per_value = Counter((rating.question_id, rating.value) for rating in counting)
    shares = defaultdict(list)
    for rating in ratings:
        own = int(rating.counts)
        others = per_question[rating.question_id] - own
        same = per_value[rating.question_id, rating.value] - own
        if others:
            shares[rating.assignment_id].append(same / others)
    return {assignment_id: fmean(own) for assignment_id, own in shares.items()}


def _as_arrays(ratings: list[_Rating], criterion: Criterion) -> Ratings:
    questions = recode(np.array([rating.question_id for rating in ratings]))
    raters = recode(np.array([rating.assignment_id for rating in ratings]))
    values = np.array([rating.value for rating in ratings], dtype=float)
    inputs = np.arange(questions.max() + 1)
    one_group = np.zeros_like(inputs)
    design = Design(cluster=one_group, input=inputs, system=one_group)
    return Ratings(questions, questions, raters, values, design, criterion.low, criterion.high)


def _median(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else value
