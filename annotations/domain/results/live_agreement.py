"""How far raters agree while a study is still running."""

from collections import Counter, defaultdict
from statistics import fmean

import numpy as np
from typing_extensions import TypedDict

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.domain.rating.responses import Response, read_responses
from annotations.models import Step, Study, Task
from qgeval.analysis.agreement import agreement
from qgeval.analysis.data import Design, Ratings, recode
from qgeval.responses.numeric import NumericCriterion


class AgreementRow(TypedDict):
    criterion: str
    mean: float
    alpha_ordinal: float | None
    raw_agreement: float | None
    questions: int
    note: str


def agreement_rows(study: Study, assignment_ids: list[int]) -> list[AgreementRow]:
    """For each criterion, on the tasks of these raters."""
    shared = _shared_ratings(study, assignment_ids)
    return [_agreement_row(ratings, study.spec.numeric[name]) for name, ratings in shared.items()]


def agreement_with_others(study: Study, assignment_ids: list[int]) -> dict[int | None, float]:
    """By assignment: the share of the others' counting ratings that match its own."""
    shares = defaultdict(list)
    for name, ratings in _shared_ratings(study, assignment_ids).items():
        for assignment_id, share in _matching_shares(ratings, study.spec.numeric[name]).items():
            shares[assignment_id].append(share)
    return {assignment_id: fmean(own) for assignment_id, own in shares.items()}


def _shared_ratings(study: Study, assignment_ids: list[int]) -> dict[str, list[Response]]:
    """By criterion: these raters' ratings, and others' that count, on the same tasks."""
    own = Step.objects.filter(assignment__in=assignment_ids, task__kind=Task.Kind.ITEM)
    task_ids = set(own.exclude(answered_at=None).values_list("task", flat=True))
    counting = places.holders(study.pk).filter(rater__finished_at__isnull=False)
    others = Step.objects.filter(task__in=listed(task_ids), assignment__in=counting)
    raters = set(assignment_ids).union(others.values_list("assignment", flat=True).distinct())
    found: dict[str, list[Response]] = {name: [] for name in study.spec.numeric}
    for response in read_responses(study, assignment_ids=raters, task_ids=task_ids):
        if response.value is not None and not response.is_repeat and response.criterion in found:
            found[response.criterion].append(response)
    return {name: ratings for name, ratings in found.items() if ratings}


def _matching_shares(
    ratings: list[Response], criterion: NumericCriterion
) -> dict[int | None, float]:
    counting: dict[int | None, Counter[int]] = defaultdict(Counter)
    for rating in ratings:
        counting[rating.task.id][rating.value] += rating.counts
    shares = defaultdict(list)
    for rating in ratings:
        values = counting[rating.task.id]
        others = values.total() - rating.counts
        same = sum(n for value, n in values.items() if criterion.is_same(value, rating.value))
        if others:
            shares[rating.assignment_id].append((same - rating.counts) / others)
    return {assignment_id: fmean(own) for assignment_id, own in shares.items()}


def _agreement_row(responses: list[Response], criterion: NumericCriterion) -> AgreementRow:
    ratings = _as_arrays(responses, criterion)
    found = agreement(ratings, np.ones((1, 1), np.uint8), np.random.default_rng(0))
    alpha = found["alpha_ordinal"]
    # On a continuous scale, raters who agree well still seldom give the very same number.
    is_discrete = criterion.level == "ordinal"
    return {
        "criterion": criterion.name,
        "mean": float(ratings.value.mean()),
        "alpha_ordinal": _defined(alpha.estimate),
        "raw_agreement": _defined(found["raw_agreement"].estimate) if is_discrete else None,
        "questions": alpha.n,
        "note": alpha.note if np.isnan(alpha.estimate) else "",
    }


def _as_arrays(ratings: list[Response], criterion: NumericCriterion) -> Ratings:
    tasks = recode(np.array([rating.task.id for rating in ratings]))
    raters = recode(np.array([rating.assignment_id for rating in ratings]))
    values = np.array([rating.value for rating in ratings], dtype=float)
    inputs = np.arange(tasks.max() + 1)
    one_group = np.zeros_like(inputs)
    design = Design(cluster=one_group, input=inputs, system=one_group)
    return Ratings(tasks, tasks, raters, values, design, *criterion.bounds)


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else value
