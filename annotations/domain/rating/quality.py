"""Signs of how carefully one rater worked. They inform a researcher, and exclude nobody."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean, median
from typing import Any

from typing_extensions import TypedDict

from annotations.models import Assignment, Question, Step
from qgeval.specs.study import StudySpec

Ratings = Mapping[str, int | None]

# Prolific accepts one failed check as a ground for rejection only in studies shorter than this.
SHORT_STUDY_MINUTES = 5


class Quality(TypedDict):
    # For each kind of check: how many were passed, and how many were answered.
    checks: dict[str, list[int]]
    # The median over questions.
    seconds: float | None
    # The share of questions that got this rater's most frequent set of ratings.
    straight_lining: float | None
    # The share of repeated ratings that equal the first.
    self_agreement: float | None


def measure_quality(assignment_ids: Collection[int], spec: StudySpec) -> dict[int, Quality]:
    """From what each rater has answered so far."""
    steps: dict[int, list[Any]] = {pk: [] for pk in assignment_ids}
    answered = Step.objects.filter(
        assignment__in=assignment_ids, ratings__isnull=False, question__isnull=False
    )
    for assignment, *step in answered.values_list(
        *("assignment", "question", "is_repeat", "ratings", "seconds"),
        *("question__kind", "question__expected"),
    ):
        steps[assignment].append(step)
    return {pk: _quality(own, spec) for pk, own in steps.items()}


def _quality(steps: list[Any], spec: StudySpec) -> Quality:
    given: dict[tuple[int, bool], dict[str, int | None]] = defaultdict(dict)
    seconds: dict[int, float] = defaultdict(float)
    checks = {}
    for question, is_repeat, ratings, took, kind, expected in steps:
        given[question, is_repeat] |= ratings
        if kind != Question.Kind.ITEM:
            checks[question] = kind, expected
        elif not is_repeat:
            seconds[question] += took or 0

    real = [given[question, False] for question in seconds]
    outcomes = defaultdict(list)
    for question, (kind, expected) in checks.items():
        ratings = given[question, False]
        if kind == Question.Kind.DEGRADED:
            outcomes[kind].append(_is_marked_down(ratings, real, spec))
        else:
            outcomes[kind].append(_meets(ratings, expected))
    repeats = [
        value == given[question, False].get(name)
        for (question, is_repeat), ratings in list(given.items())
        if is_repeat
        for name, value in ratings.items()
    ]
    return Quality(
        checks={kind: [sum(passed), len(passed)] for kind, passed in outcomes.items()},
        seconds=round(median(seconds.values()), 1) if seconds else None,
        straight_lining=max(map(real.count, real)) / len(real) if len(real) > 1 else None,
        self_agreement=fmean(repeats) if repeats else None,
    )


def _meets(ratings: Ratings, expected: Mapping[str, Sequence[int]]) -> bool:
    """Criteria that were not asked are not held against the rater."""
    asked = [ratings[name] in values for name, values in expected.items() if name in ratings]
    return bool(asked) and all(asked)


def failed_attention(assignment: Assignment, minutes: int) -> bool:
    """Whether a finished rater failed enough attention checks for a panel to allow rejection."""
    passed, answered = assignment.quality.get("checks", {}).get(Question.Kind.ATTENTION, (0, 0))
    return bool(answered - passed >= (1 if minutes < SHORT_STUDY_MINUTES else 2))


def _is_marked_down(ratings: Ratings, real: Sequence[Ratings], spec: StudySpec) -> bool:
    def level(sets: Sequence[Ratings]) -> float:
        shares = [
            (value - spec.by_name[name].low) / (len(spec.by_name[name].labels) - 1)
            for one in sets
            for name, value in one.items()
            if value is not None
        ]
        return fmean(shares) if shares else 0

    return level([ratings]) < level(real)
