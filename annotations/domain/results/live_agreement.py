"""How far raters agree while a study is still running."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, starmap
from statistics import fmean
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.domain.rating.comparisons import tasks_sharing_items
from annotations.domain.rating.responses import RatedTask, Response, read_responses
from annotations.domain.team.progress import recently_compared
from annotations.models import Step, Study, Task
from qgeval.analysis.agreement import agreement
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Codes, Design, Estimate, Ratings, recode
from qgeval.analysis.distance_alpha import distance_alpha
from qgeval.analysis.preferences.verdicts import Verdicts, verdict_agreement
from qgeval.responses.comparing import TIE, ComparingCriterion
from qgeval.responses.criterion import Criterion, Level, Value
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.scale import ScaleCriterion
from qgeval.specs.study import StudySpec
from qgeval.tables.records import Reason

_OUTCOMES = ("loss", "tie", "win")
_NO_RESAMPLES = np.ones((1, 1), np.uint8)


class _Given(NamedTuple):
    """What agreement needs of a response."""

    # The task, or in a comparison the pair of questions.
    subject: int | None
    assignment_id: int | None
    value: Value
    counts: bool


class _Pair(NamedTuple):
    """Two positions in a task. The first holds the older item, in whichever order it is shown."""

    number: int
    position: int
    other: int


class AgreementRow(TypedDict):
    criterion: str
    # None for responses that have no amount, and for comparisons, where a rating is the outcome
    # for one pair: a loss, a tie or a win.
    mean: float | None
    # What the figures are about where responses are not ratings, such as "accuracy".
    measure: str
    level: Level
    # The alpha that suits the criterion, and what it is called, such as "ordinal" or "MASI".
    alpha: float | None
    alpha_name: str
    alpha_ordinal: float | None
    alpha_interval: float | None
    raw_agreement: float | None
    questions: int
    note: str


def agreement_rows(study: Study, assignment_ids: list[int]) -> list[AgreementRow]:
    """For each criterion, on the tasks of these raters."""
    shared = _shared_ratings(study, assignment_ids)
    scales = _scales(study.spec)
    make_row = _row_of_pairs if study.spec.compares else _agreement_row
    return [make_row(ratings, scales[name]) for name, ratings in shared.items()]


def agreement_with_others(study: Study, assignment_ids: list[int]) -> dict[int | None, float]:
    """By assignment: the share of the others' counting ratings that match its own."""
    shares = defaultdict(list)
    scales = _scales(study.spec)
    for name, ratings in _shared_ratings(study, assignment_ids).items():
        for assignment_id, share in _matching_shares(ratings, scales[name]).items():
            shares[assignment_id].append(share)
    return {assignment_id: fmean(own) for assignment_id, own in shares.items()}


def _scales(spec: StudySpec) -> Mapping[str, Criterion]:
    if not spec.compares:
        return {name: one for name, one in spec.by_name.items() if one.has_agreement}
    return {
        name: ScaleCriterion(name=name, title=name, definition="", labels=_OUTCOMES, low=0)
        for name in spec.by_name
    }


def _shared_ratings(study: Study, assignment_ids: list[int]) -> dict[str, list[_Given]]:
    """By criterion: these raters' ratings, and others' that count, on the same tasks."""
    found: dict[str, list[_Given]] = {name: [] for name in _scales(study.spec)}
    read = _of_team if study.spec.is_team else _on_tasks_of
    responses = list(read(study, assignment_ids))
    oldest = _oldest_twins(responses)
    numbers: dict[tuple[int, int], int] = {}
    pairs: dict[int | None, list[_Pair]] = {}
    comparing = study.spec.comparing
    for response in responses:
        name, task = response.criterion, response.task
        if response.value is None or response.is_repeat or name not in found:
            continue
        if name in comparing:
            if task.id not in pairs:
                pairs[task.id] = _pairs_in(task, oldest, numbers)
            found[name] += _verdicts(response, comparing[name], pairs[task.id])
        else:
            given = _Given(task.id, response.assignment_id, response.value, response.counts)
            found[name].append(given)
    return {name: ratings for name, ratings in found.items() if ratings}


def _of_team(study: Study, assignment_ids: list[int]) -> Iterator[Response]:
    """An annotator may have thousands of tasks, so only the team's latest are read."""
    raters = {*assignment_ids, *places.counting(study.pk).values_list("pk", flat=True)}
    responses = read_responses(study, assignment_ids=raters, step_ids=recently_compared(study))
    return (response for response in responses if response.reason != Reason.TASK_UNFINISHED)


def _on_tasks_of(study: Study, assignment_ids: list[int]) -> Iterator[Response]:
    own = Step.objects.filter(assignment__in=assignment_ids, task__kind=Task.Kind.ITEM)
    task_ids = set(own.exclude(answered_at=None).values_list("task", flat=True))
    if study.spec.compares:
        task_ids = tasks_sharing_items(study, task_ids)
    # In two queries, since in one the database goes through the steps of all the study's raters.
    on_tasks = Step.objects.filter(task__in=listed(task_ids, alone=True))
    others = set(on_tasks.values_list("assignment", flat=True))
    counting = places.counting(study.pk).filter(pk__in=listed(others))
    raters = set(assignment_ids).union(counting.values_list("pk", flat=True))
    return read_responses(study, assignment_ids=raters, task_ids=task_ids)


def _oldest_twins(responses: list[Response]) -> dict[int, int]:
    """For items with identical questions, the oldest of them, which some tasks may lack."""
    groups = {tuple(sorted(alike)) for one in responses for alike in one.task.items if alike[1:]}
    oldest: dict[int, int] = {}
    for alike in sorted(groups):
        oldest |= dict.fromkeys(alike, min(oldest.get(item, item) for item in alike))
    return oldest


def _pairs_in(
    task: RatedTask, oldest: dict[int, int], numbers: dict[tuple[int, int], int]
) -> list[_Pair]:
    """`numbers` holds those of the pairs that were met so far, and gains the new ones."""
    # Items with identical questions must not count one judgement several times.
    questions = [oldest.get(alike[0], alike[0]) for alike in task.items]
    oldest_first = sorted((item, position) for position, item in enumerate(questions))
    pairs = []
    for (item, position), (rival, other) in combinations(oldest_first, 2):
        number = numbers.setdefault((item, rival), len(numbers))
        pairs.append(_Pair(number, position, other))
    return pairs


def _verdicts(
    response: Response, criterion: ComparingCriterion, pairs: list[_Pair]
) -> Iterator[_Given]:
    """As in a report, questions that are neither the best nor the worst count as tied."""
    for number, position, other in pairs:
        outcome = criterion.outcome(response.value, position, other)
        rating = round(2 * (TIE if outcome is None else outcome))
        yield _Given(number, response.assignment_id, rating, response.counts)


def _matching_shares(ratings: list[_Given], criterion: Criterion) -> dict[int | None, float]:
    counting = defaultdict(list)
    for rating in ratings:
        if rating.counts:
            counting[rating.subject].append(rating)
    shares = defaultdict(list)
    for rating in ratings:
        others = [other.value for other in counting[rating.subject] if other is not rating]
        if others:
            same = sum(criterion.is_same(value, rating.value) for value in others)
            shares[rating.assignment_id].append(same / len(others))
    return {assignment_id: fmean(own) for assignment_id, own in shares.items()}


def _agreement_row(responses: list[_Given], criterion: Criterion) -> AgreementRow:
    if isinstance(criterion, NumericCriterion):
        return _row_of_ratings(responses, criterion)
    return _row_of_coded(responses, criterion)


def _row_of_ratings(responses: list[_Given], criterion: NumericCriterion) -> AgreementRow:
    tasks, raters, design = _layout(responses)
    values = np.array([response.value for response in responses], dtype=float)
    ratings = Ratings(tasks, tasks, raters, values, design, *criterion.bounds)
    found = agreement(ratings, _NO_RESAMPLES, np.random.default_rng(0))
    alpha = found[f"alpha_{criterion.level}"]
    # On a continuous scale, raters who agree well still seldom give the very same number.
    is_discrete = criterion.level == "ordinal"
    return {
        "criterion": criterion.name,
        "mean": float(ratings.value.mean()),
        "measure": "",
        "level": criterion.level,
        "alpha": _defined(alpha.estimate),
        "alpha_name": criterion.level,
        "alpha_ordinal": _defined(found["alpha_ordinal"].estimate),
        "alpha_interval": _defined(found["alpha_interval"].estimate),
        "raw_agreement": _defined(found["raw_agreement"].estimate) if is_discrete else None,
        "questions": alpha.n,
        "note": alpha.note if np.isnan(alpha.estimate) else "",
    }


def _row_of_pairs(responses: list[_Given], criterion: Criterion) -> AgreementRow:
    pairs, raters, design = _layout(responses)
    outcomes = np.array([response.value for response in responses]) / 2
    # Each pair gets two items of its own.
    verdicts = Verdicts(2 * pairs, 2 * pairs + 1, raters, outcomes)
    design = design[np.repeat(design.input, 2)]
    found = verdict_agreement(verdicts, design, _NO_RESAMPLES, np.random.default_rng(0))
    alpha = found["alpha_nominal"]
    return {
        "criterion": criterion.name,
        "mean": None,
        "measure": "",
        "level": "nominal",
        "alpha": _defined(alpha.estimate),
        "alpha_name": "nominal",
        "alpha_ordinal": None,
        "alpha_interval": None,
        "raw_agreement": _defined(found["raw_agreement"].estimate),
        "questions": alpha.n,
        "note": alpha.note if np.isnan(alpha.estimate) else "",
    }


def _row_of_coded(responses: list[_Given], criterion: Criterion) -> AgreementRow:
    shares = _matching_by_task(responses, criterion)
    alpha, alpha_name, mean = Estimate(), criterion.alpha_name, None
    raw_agreement = fmean(shares) if shares else None
    if criterion.amount:
        amounts = _as_coded(responses, criterion).amounts()
        found = agreement(amounts, _NO_RESAMPLES, np.random.default_rng(0))
        alpha, alpha_name, mean = found["alpha_interval"], "interval", float(amounts.value.mean())
        raw_agreement = _defined(found["raw_agreement"].estimate)
    elif criterion.alpha_name:
        coded = _as_coded(responses, criterion)
        alpha = distance_alpha(coded, _NO_RESAMPLES, np.random.default_rng(0))
    return {
        "criterion": criterion.name,
        "mean": mean,
        "measure": criterion.amount.title if criterion.amount else "",
        "level": criterion.level,
        "alpha": _defined(alpha.estimate),
        "alpha_name": alpha_name,
        "alpha_ordinal": None,
        "alpha_interval": None,
        "raw_agreement": raw_agreement,
        "questions": len(shares),
        "note": alpha.note if np.isnan(alpha.estimate) else "",
    }


def _matching_by_task(responses: list[_Given], criterion: Criterion) -> list[float]:
    """For each task with several responses, the share of their pairs that are the same."""
    by_task = defaultdict(list)
    for response in responses:
        by_task[response.subject].append(response.value)
    shared = [values for values in by_task.values() if len(values) > 1]
    return [fmean(starmap(criterion.is_same, combinations(values, 2))) for values in shared]


def _as_coded(responses: list[_Given], criterion: Criterion) -> CodedResponses:
    tasks, raters, design = _layout(responses)
    cells = [str(criterion.exported(response.value)) for response in responses]
    _, first, codes = np.unique(cells, return_index=True, return_inverse=True)
    distinct = [responses[row].value for row in first]
    arrays = tasks, tasks, raters, codes.astype(np.float64) + 1, design
    return CodedResponses(*arrays, 1, len(distinct), criterion, distinct)


def _layout(responses: list[_Given]) -> tuple[Codes, Codes, Design]:
    """Each response's task and rater, and a design in which each task is an item."""
    tasks = recode(np.array([response.subject for response in responses]))
    raters = recode(np.array([response.assignment_id for response in responses]))
    inputs = np.arange(tasks.max() + 1)
    one_group = np.zeros_like(inputs)
    return tasks, raters, Design(cluster=one_group, input=inputs, system=one_group)


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else value
