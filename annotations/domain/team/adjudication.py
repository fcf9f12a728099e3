"""An editor's final responses. They are stored beside the annotators', which stay as they are."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.domain.accounts.access import require
from annotations.domain.database import digest, listed
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import outdate_reports
from annotations.domain.rating.entries import Invalid, as_entries, read_values
from annotations.domain.team.disagreements import differing, disagreements, finished_work, steps_on
from annotations.models import Rater, Step, Study, TeamTask
from annotations.models.raters import REMARKED
from qgeval.allocation.answering import with_options_shuffled
from qgeval.allocation.shown import criteria_about
from qgeval.errors import QgevalError
from qgeval.responses.criterion import Criterion, Entries, InvalidEntry, Value
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.base import SpecError

Selection = Literal["unsettled", "flagged", "adjudicated"]
SELECTIONS: tuple[Selection, ...] = get_args(Selection)


@dataclass(frozen=True)
class Original:
    """What one annotator gave. It has no responses if they only flagged the task."""

    rater: Rater
    responses: dict[str, Value]
    comment: str
    is_flagged: bool
    # The task numbers that this annotator sees for it, one for each pass.
    numbers: list[int]


@dataclass(frozen=True)
class Review:
    """All that an editor sees of a task. It names no system."""

    team_task: TeamTask
    task: ShownTask
    # Those that take a final response.
    criteria: list[Criterion]
    # Those on which annotators answered the question. They are only shown, since an editor who
    # sees the right answer cannot say what others guess or find.
    answering: list[Criterion]
    originals: list[Original]
    # The names of the criteria on which the annotators differ.
    disputed: list[str]

    @property
    def version(self) -> str:
        """Stands for what is stored, so that a form can say what it was decided on."""
        given = [(one.rater.number, one.responses) for one in self.originals]
        return digest(json.dumps([given, self.team_task.final], sort_keys=True))

    @property
    def is_finished(self) -> bool:
        """By at least one annotator."""
        return any(one.responses for one in self.originals)

    @property
    def agreed(self) -> dict[str, Value]:
        """The responses that need no decision."""
        values: dict[str, Value] = {}
        for original in reversed(self.originals):
            values |= original.responses
        return {name: value for name, value in values.items() if name not in self.disputed}

    def responses_of(self, name: str) -> dict[str, Value]:
        """`name` is an annotator's name or pseudonym."""
        for one in self.originals:
            if one.responses and name in (one.rater.panel_id, one.rater.pseudonym):
                return one.responses
        raise QgevalError(f"Nobody called {name} has finished task {self.team_task.number}.")


def tasks_to_review(user: User, study: Study, selection: Selection) -> QuerySet[TeamTask]:
    require(user, study.project)
    if selection == "unsettled":
        tasks = disagreements(study).filter(is_settled=False)
    elif selection == "adjudicated":
        tasks = study.team_tasks.filter(final__isnull=False)
    else:
        counting = list(places.holders(study.pk).values_list("pk", flat=True))
        flagged = Step.objects.filter(REMARKED, broken=True, assignment__in=counting)
        ids = flagged.exclude(team_task=None).values_list("team_task", flat=True)
        tasks = TeamTask.objects.filter(pk__in=listed(ids, alone=True))
    return tasks.order_by("number")


def next_unsettled(user: User, after: TeamTask) -> TeamTask | None:
    waiting = tasks_to_review(user, after.study, "unsettled").exclude(pk=after.pk)
    return waiting.filter(number__gt=after.number).first() or waiting.first()


def review_task(user: User, team_task: TeamTask) -> Review:
    require(user, team_task.study.project)
    return reviews_of(team_task.study, [team_task.pk])[0]


def reviews_of(study: Study, team_task_ids: list[int]) -> list[Review]:
    """For a caller who has checked access."""
    tasks = TeamTask.objects.filter(pk__in=team_task_ids).select_related("task__passage")
    counting = {one.pk: one.rater for one in places.holders(study.pk).select_related("rater")}
    steps: dict[int | None, list[Step]] = {pk: [] for pk in team_task_ids}
    for step in steps_on(team_task_ids):
        if step.assignment_id in counting:
            steps[step.team_task_id].append(step)
    return [_review(study, one, steps[one.pk], counting) for one in tasks.order_by("number")]


@transaction.atomic
def record_final(
    user: User, team_task: TeamTask, entries: Entries, *, version_shown: str | None = None
) -> None:
    """`entries` are a form's. Raises `Invalid` if they are incomplete."""
    places.lock_study(team_task.study_id)
    review = review_task(user, team_task)
    if not review.is_finished:
        raise QgevalError("Nobody has finished this task yet, so there is nothing to adjudicate.")
    if not review.criteria:
        raise QgevalError(
            "Answers are counted as they were given, so there is nothing to adjudicate."
        )
    final = read_values(team_task.study.spec, review.criteria, entries)
    if review.team_task.is_settled and final == review.team_task.final:
        return
    if version_shown not in (None, review.version):
        raise QgevalError(
            "Nothing was saved, since this task's responses have changed meanwhile. "
            "Here they are as they now stand."
        )
    _decide(user, review.team_task, final)


def record_responses(
    user: User, team_task: TeamTask, responses: Mapping[str, Value], *, like: str = ""
) -> None:
    """Criteria that `responses` leaves out take the response that all gave, or that `like` gave."""
    review = review_task(user, team_task)
    criteria = {criterion.name: criterion for criterion in review.criteria}
    if unknown := sorted(responses.keys() - criteria.keys()):
        raise SpecError({f"responses.{unknown[0]}": f"choose one of: {', '.join(criteria)}"})
    entries = as_entries(review.criteria, review.responses_of(like) if like else review.agreed)
    for name, value in responses.items():
        own = [field for field in entries if field == name or field.startswith(f"{name}-")]
        for field in own:
            del entries[field]
        entries |= _entries_for(criteria[name], value)
    try:
        record_final(user, team_task, entries)
    except Invalid as invalid:
        problems = {f"responses.{name}": "give a final response" for name in invalid.problems}
        raise SpecError(problems) from None


@transaction.atomic
def remove_final(user: User, team_task: TeamTask) -> None:
    places.lock_study(team_task.study_id)
    current = review_task(user, team_task).team_task
    if current.final is not None:
        _decide(user, current, None)


def _decide(user: User, team_task: TeamTask, final: dict[str, Value] | None) -> None:
    team_task.final = final
    team_task.is_settled = final is not None
    team_task.decisions.append([timezone.now().isoformat(), user.get_username(), final])
    team_task.save(update_fields=["final", "is_settled", "decisions"])
    outdate_reports(team_task.study_id)


def _entries_for(criterion: Criterion, value: Value) -> dict[str, str]:
    """A value is valid if the criterion's form can hold it."""
    try:
        entries = criterion.entries_for(value)
        criterion.read(entries)
    except (InvalidEntry, TypeError, ValueError, LookupError, AttributeError):
        problem = "this is no response to that criterion. Write it as the annotators' are written"
        raise SpecError({f"responses.{criterion.name}": problem}) from None
    return entries


def _review(
    study: Study, team_task: TeamTask, steps: list[Step], raters: Mapping[int, Rater]
) -> Review:
    spec, stored = study.spec, team_task.task
    given = {one.assignment_id: one.responses for one in finished_work(spec, team_task, steps)}
    originals = []
    for assignment_id, rater in sorted(raters.items()):
        own = [step for step in steps if step.assignment_id == assignment_id]
        comment = "\n".join(step.comment for step in own if step.comment)
        is_flagged = any(step.broken for step in own)
        if assignment_id in given or comment or is_flagged:
            responses, numbers = given.get(assignment_id, {}), [step.number for step in own]
            originals.append(Original(rater, responses, comment, is_flagged, numbers))
    disputed = set()
    for one, other in combinations(given.values(), 2):
        disputed.update(differing(spec, one, other))
    task = ShownTask(stored.passage.text, stored.answer, stored.answer_start, stored.outputs)
    asked = [one.name for one in spec.criteria if stored.answer or not one.needs_answer]
    names = [name for name in asked if name not in spec.answering]
    if spec.answering:
        task = with_options_shuffled(task, seed="adjudication")
    return Review(
        team_task=team_task,
        task=task,
        criteria=criteria_about(task, names, spec),
        answering=list(spec.answering.values()),
        originals=originals,
        disputed=[name for name in names if name in disputed],
    )
