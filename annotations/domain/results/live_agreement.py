"""How far raters agree while a study is still running."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

import numpy as np
from typing_extensions import TypedDict

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.domain.rating.comparisons import pair_outcomes, tasks_sharing_items
from annotations.domain.rating.responses import Response, read_responses
from annotations.models import Step, Study, Task
from qgeval.analysis.agreement import agreement
from qgeval.analysis.data import Design, Ratings, recode
from qgeval.responses.comparing import WIN
from qgeval.responses.criterion import Level
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.scale import ScaleCriterion
from qgeval.specs.study import StudySpec

_OUTCOMES = ("loss", "tie", "win")


class AgreementRow(TypedDict):
    criterion: str
    # None for comparisons, where a rating is the outcome for one pair: a loss, a tie or a win.
    mean: float | None
    # The level of measurement, which says which alpha suits the criterion.
    level: Level
    alpha_ordinal: float | None
    alpha_interval: float | None
    raw_agreement: float | None
    questions: int
    note: str


def agreement_rows(study: Study, assignment_ids: list[int]) -> list[AgreementRow]:
    """For each criterion, on the tasks of these raters."""
    shared = _shared_ratings(study, assignment_ids)
    scales = _scales(study.spec)
    rows = [_agreement_row(ratings, scales[name]) for name, ratings in shared.items()]
    if study.spec.compares:
        for row in rows:
            row["mean"] = None
    return rows


def agreement_with_others(study: Study, assignment_ids: list[int]) -> dict[int | None, float]:
    """By assignment: the share of the others' counting ratings that match its own."""
    shares = defaultdict(list)
    scales = _scales(study.spec)
    for name, ratings in _shared_ratings(study, assignment_ids).items():
        for assignment_id, share in _matching_shares(ratings, scales[name]).items():
            shares[assignment_id].append(share)
    return {assignment_id: fmean(own) for assignment_id, own in shares.items()}


def _scales(spec: StudySpec) -> Mapping[str, NumericCriterion]:
    if not spec.compares:
        return spec.numeric
    return {
        name: ScaleCriterion(name=name, title=name, definition="", labels=_OUTCOMES, low=0)
        for name in spec.by_name
    }


def _shared_ratings(study: Study, assignment_ids: list[int]) -> dict[str, list[Response]]:
    """By criterion: these raters' ratings, and others' that count, on the same tasks."""
    own = Step.objects.filter(assignment__in=assignment_ids, task__kind=Task.Kind.ITEM)
    task_ids = set(own.exclude(answered_at=None).values_list("task", flat=True))
    if study.spec.compares:
        task_ids = tasks_sharing_items(study, task_ids)
    counting = places.holders(study.pk).filter(rater__finished_at__isnull=False)
    others = Step.objects.filter(task__in=listed(task_ids), assignment__in=counting)
    raters = set(assignment_ids).union(others.values_list("assignment", flat=True).distinct())
    found: dict[str, list[Response]] = {name: [] for name in _scales(study.spec)}
    responses = read_responses(study, assignment_ids=raters, task_ids=task_ids)
    if study.spec.compares:
        responses = _as_ratings_of_pairs(responses, study.spec)
    for response in responses:
        if response.value is not None and not response.is_repeat and response.criterion in found:
            found[response.criterion].append(response)
    return {name: ratings for name, ratings in found.items() if ratings}


def _as_ratings_of_pairs(responses: Iterable[Response], spec: StudySpec) -> Iterator[Response]:
    """Each pair of questions is one task, in whichever order it was shown."""
    numbers: dict[frozenset[int], int] = {}
    for response in responses:
        # Items with identical questions must not count one judgement several times.
        one_each = [[min(alike)] for alike in response.task.items]
        task = response.task._replace(items=one_each)
        for first, second, outcome in pair_outcomes(response._replace(task=task), spec):
            number = numbers.setdefault(frozenset((first, second)), len(numbers))
            of_older_item = outcome if first < second else WIN - outcome
            yield response._replace(task=task._replace(id=number), value=round(2 * of_older_item))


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
    alpha = found[f"alpha_{criterion.level}"]
    # On a continuous scale, raters who agree well still seldom give the very same number.
    is_discrete = criterion.level == "ordinal"
    return {
        "criterion": criterion.name,
        "mean": float(ratings.value.mean()),
        "level": criterion.level,
        "alpha_ordinal": _defined(found["alpha_ordinal"].estimate),
        "alpha_interval": _defined(found["alpha_interval"].estimate),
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
