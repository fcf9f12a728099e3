"""Signs of how carefully one rater worked. They inform a researcher, and exclude nobody."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean, median

from typing_extensions import TypedDict

from annotations.domain.database import listed
from annotations.domain.rating.launched import LaunchedStudy
from annotations.domain.rating.responses import Response, read_responses
from annotations.models import Assignment, Study, Task
from qgeval.responses.criterion import Value
from qgeval.specs.study import StudySpec

# One rater's responses to one task, by criterion.
Given = Mapping[str, Value]

# Prolific accepts one failed check as a ground for rejection only in studies shorter than this.
SHORT_STUDY_MINUTES = 5


class Quality(TypedDict):
    # For each kind of check: how many were passed, and how many were answered.
    checks: dict[str, list[int]]
    # The median over tasks.
    seconds: float | None
    # The share of tasks that got this rater's most frequent set of responses.
    straight_lining: float | None
    # The share of repeated responses that equal the first.
    self_agreement: float | None


def measure_quality(
    study: Study | LaunchedStudy,
    assignment_ids: Collection[int],
    step_ids: Collection[int] | None = None,
) -> dict[int, Quality]:
    """From what each rater has answered so far, or only from these steps."""
    answered: dict[int | None, list[Response]] = defaultdict(list)
    check_ids = set()
    for response in read_responses(study, assignment_ids=assignment_ids, step_ids=step_ids):
        if response.step is not None:
            answered[response.assignment_id].append(response)
        if response.task.id and response.task.kind != Task.Kind.ITEM:
            check_ids.add(response.task.id)
    checks = Task.objects.filter(pk__in=listed(check_ids, alone=True)).only("kind", "expected")
    checks_by_id: dict[int | None, Task] = {check.pk: check for check in checks}
    return {pk: _quality(answered[pk], checks_by_id, study.spec) for pk in assignment_ids}


def failed_attention(assignment: Assignment, minutes: int) -> bool:
    """Whether a finished rater failed enough attention checks for a panel to allow rejection."""
    passed, answered = assignment.quality.get("checks", {}).get(Task.Kind.ATTENTION, (0, 0))
    failures_needed = 1 if minutes < SHORT_STUDY_MINUTES else 2
    return bool(answered - passed >= failures_needed)


def _quality(
    responses: list[Response], checks: Mapping[int | None, Task], spec: StudySpec
) -> Quality:
    given: dict[int | None, dict[str, Value]] = defaultdict(dict)
    for response in responses:
        if not response.is_repeat:
            given[response.task.id][response.criterion] = response.value
    real = [values for task_id, values in given.items() if task_id not in checks]
    outcomes = defaultdict(list)
    for task_id, values in given.items():
        check = checks.get(task_id)
        if check:
            outcomes[check.kind].append(_passes(check, values, real, spec))
    return Quality(
        checks={kind: [sum(passed), len(passed)] for kind, passed in outcomes.items()},
        seconds=_median_seconds(responses),
        straight_lining=_straight_lining(real),
        self_agreement=_self_agreement(responses, given, spec),
    )


def _straight_lining(tasks: Sequence[Given]) -> float | None:
    if len(tasks) < 2:
        return None
    patterns = Counter(json.dumps(given, sort_keys=True) for given in tasks)
    return max(patterns.values()) / len(tasks)


def _passes(check: Task, given: Given, real: Sequence[Given], spec: StudySpec) -> bool:
    if check.kind == Task.Kind.DEGRADED and spec.compares:
        # A question about another passage may well be as fluent, so one criterion is enough.
        return any(
            spec.by_name[name].is_expected(value, check.expected[name])
            for name, value in given.items()
        )
    if check.kind == Task.Kind.DEGRADED:
        return _mean_share([given], spec) < _mean_share(real, spec)
    # Criteria that were not asked are not held against the rater.
    met = [
        spec.by_name[name].is_expected(given[name], expected)
        for name, expected in check.expected.items()
        if name in given
    ]
    return bool(met) and all(met)


def _mean_share(tasks: Sequence[Given], spec: StudySpec) -> float:
    """From 0 for the worst responses to 1 for the best."""
    shares = []
    for given in tasks:
        for name, value in given.items():
            criterion = spec.by_name[name]
            if value is not None and name in spec.numeric:
                shares.append(spec.numeric[name].share(value))
            elif value is not None and criterion.amount:
                amount = criterion.amount_in(value)
                shares.append(1 / (1 + amount) if criterion.amount.lower_is_better else amount)
    return fmean(shares) if shares else 0


def _median_seconds(responses: list[Response]) -> float | None:
    by_step: dict[int | None, dict[int | None, float]] = defaultdict(dict)
    for response in responses:
        if response.task.kind == Task.Kind.ITEM and not response.is_repeat:
            by_step[response.task.id][response.step] = response.seconds or 0
    totals = [sum(steps.values()) for steps in by_step.values()]
    return round(median(totals), 1) if totals else None


def _self_agreement(
    responses: list[Response], first: Mapping[int | None, Given], spec: StudySpec
) -> float | None:
    agrees = []
    for repeat in responses:
        if repeat.is_repeat and spec.by_name[repeat.criterion].has_agreement:
            before = first.get(repeat.task.id, {}).get(repeat.criterion)
            agrees.append(spec.by_name[repeat.criterion].is_same(repeat.value, before))
    return fmean(agrees) if agrees else None
