"""Reading a study's responses as one kind of record, whether they were given here or imported."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotations.domain.database import batches, listed
from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import (
    Assignment,
    ImportedResponse,
    Release,
    Step,
    Study,
    Task,
    TaskItem,
    TeamTask,
)
from qgeval.responses.choice import ChoiceCriterion
from qgeval.responses.criterion import Criterion, Value
from qgeval.specs.manifest import Manifest
from qgeval.specs.study import StudySpec
from qgeval.tables.final_responses import FINAL_RATER, FINAL_REASONS
from qgeval.tables.records import Reason

_ASSIGNMENTS_AT_ONCE = 100
_STEP_FIELDS = (
    "assignment_id",
    "task_id",
    "is_repeat",
    "number",
    "responses",
    "history",
    "seconds",
    "comment",
    "broken",
)


class RatedTask(NamedTuple):
    # A hosted task has an id. An imported one has the key that its file gave it, if any.
    id: int | None
    imported_key: str
    kind: str
    # For each position in the task, the ids of the items shown there. A check has none.
    items: list[list[int]]
    has_answer: bool = True

    @property
    def item_ids(self) -> list[int]:
        return [pk for at_position in self.items for pk in at_position]


class Response(NamedTuple):
    """One rater's answer for one task and criterion, or the reason why there is none."""

    rater: str
    task: RatedTask
    criterion: str
    value: Value
    counts: bool
    # Why it does not count.
    reason: str
    # The rest is known only of hosted responses.
    assignment_id: int | None = None
    is_repeat: bool = False
    # The number of the step on which it was given; None if it was not asked.
    step: int | None = None
    # These three belong to that whole step.
    seconds: float | None = None
    comment: str = ""
    broken: bool | None = None
    # The values before this one, oldest first, if the rater changed it.
    earlier_values: Sequence[Value] = ()


def read_responses(
    study: Study | LaunchedStudy,
    *,
    assignment_ids: Collection[int] | None = None,
    task_ids: Collection[int] | None = None,
    step_ids: Collection[int] | None = None,
) -> Iterator[Response]:
    """In order of rater, task and criterion, a few raters in memory at a time.

    Of a hosted study, the ids choose the raters' assignments, and the tasks or steps to read.
    """
    if isinstance(study, Study) and study.state == Study.State.IMPORTED:
        yield from _imported(study, study.imported_responses.all())
        return
    if assignment_ids is None:
        own = Assignment.objects.filter(rater__study=study.id)
        assignment_ids = list(own.values_list("pk", flat=True))
    for some in batches(sorted(assignment_ids), _ASSIGNMENTS_AT_ONCE):
        yield from _hosted(study.spec, some, task_ids, step_ids)


def final_responses(study: Study) -> Iterator[Response]:
    """An editor's, in a team. They do not count, since they stand apart from the originals."""
    adjudicated = TeamTask.objects.filter(study=study, final__isnull=False).order_by("number")
    finals: dict[int, Any] = dict(adjudicated.values_list("task", "final"))
    tasks = _rated_tasks(set(finals))
    for task_id, final in finals.items():
        task = tasks[task_id]
        why_empty: dict[str | None, Reason | None] = {}
        for name, criterion in study.spec.by_name.items():
            if name in study.spec.answering:
                continue
            if name in final:
                why_empty[name] = Reason.CANNOT_JUDGE if final[name] is None else None
            else:
                why_empty[name] = _why_not_asked(criterion, task, why_empty.get(criterion.requires))
            reason = FINAL_REASONS[why_empty[name] or ""]
            yield Response(FINAL_RATER, task, name, final.get(name), counts=False, reason=reason)


def responses_about(study: Study, item_ids: Collection[int]) -> Iterator[Response]:
    """The responses about a few items, found through indexes however large the study is."""
    if study.state == Study.State.IMPORTED:
        of_items = ImportedResponse.objects.filter(item__in=item_ids).values_list("pk", "study")
        ids = [pk for pk, study_id in of_items if study_id == study.pk]
        return _imported(study, ImportedResponse.objects.filter(pk__in=listed(ids, alone=True)))
    tasks = TaskItem.objects.filter(item__in=item_ids).values_list("task", "task__study")
    task_ids = {task_id for task_id, study_id in tasks if study_id == study.pk}
    steps = Step.objects.filter(task__in=task_ids)
    assignment_ids = set(steps.values_list("assignment", flat=True))
    return read_responses(study, assignment_ids=assignment_ids, task_ids=task_ids)


def criteria_by_name(study: Study) -> Mapping[str, Criterion]:
    """An imported study has only those whose responses are not numbers."""
    if study.state == Study.State.IMPORTED:
        return Manifest.parse(study.manifest).coded_criteria
    return study.spec.by_name


def _imported(study: Study, responses: QuerySet[ImportedResponse]) -> Iterator[Response]:
    criteria = criteria_by_name(study)
    rows = responses.order_by("pk").values_list(
        "item_id", "task_key", "rater", "criterion", "value", "cell", "counts", "reason"
    )
    item_and_task = itemgetter(0, 1)
    for (item_id, task_key), own_rows in groupby(rows.iterator(), item_and_task):
        task = RatedTask(None, task_key, Task.Kind.ITEM, [[item_id]] if item_id else [])
        for _, _, rater, name, number, cell, counts, reason in own_rows:
            value = _stored_value(criteria[name], number, cell) if name in criteria else number
            yield Response(rater, task, name, value, counts, reason)


def _stored_value(criterion: Criterion, number: float | None, cell: str) -> Value:
    if isinstance(criterion, ChoiceCriterion) and number is not None:
        return criterion.labels[int(number) - 1]
    return criterion.imported(cell) if cell else None


def _hosted(
    spec: StudySpec,
    assignment_ids: list[int],
    task_ids: Collection[int] | None,
    step_ids: Collection[int] | None,
) -> Iterator[Response]:
    assignments = Assignment.objects.select_related("rater").in_bulk(assignment_ids)
    steps = Step.objects.filter(assignment__in=list(assignments), task__isnull=False)
    if step_ids is not None:
        # By id alone, or else the database may go through all the steps of these raters.
        steps = Step.objects.filter(pk__in=listed(step_ids, alone=True), task__isnull=False)
    if task_ids is not None:
        steps = steps.filter(task__in=listed(task_ids))
    in_order = steps.order_by("assignment", "task", "is_repeat", "number")
    found = in_order.values_list(*_STEP_FIELDS, named=True)
    rows = [row for row in found if row.assignment_id in assignments]
    tasks = _rated_tasks({row.task_id for row in rows})
    # A rater meets a task on one step in each pass. A repeat of it is kept apart.
    same_task = attrgetter("assignment_id", "task_id", "is_repeat")
    for (assignment_id, task_id, _), own_steps in groupby(rows, same_task):
        yield from _responses_to(tasks[task_id], list(own_steps), assignments[assignment_id], spec)


def _rated_tasks(ids: set[int]) -> dict[int, RatedTask]:
    # An item that a search never put to raters takes no responses from a duplicate.
    members = TaskItem.objects.filter(task__in=listed(ids, alone=True)).exclude(stage=None)
    items: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    in_order = members.order_by("position", "pk")
    for task_id, position, item_id in in_order.values_list("task", "position", "item"):
        items[task_id][position].append(item_id)
    tasks = Task.objects.filter(pk__in=listed(ids, alone=True))
    return {
        pk: RatedTask(pk, "", kind, list(items[pk].values()), has_answer=bool(answer))
        for pk, kind, answer in tasks.values_list("pk", "kind", "answer")
    }


def _responses_to(
    task: RatedTask, steps: list[Any], assignment: Assignment, spec: StudySpec
) -> Iterator[Response]:
    """One rater's responses to one task, from its step in each pass."""
    rater = assignment.rater.pseudonym
    is_repeat = steps[0].is_repeat
    is_complete = all(step.responses is not None for step in steps)
    step_of = {name: step for step in steps for name in step.responses or ()}
    of_rater = _why_rater_is_left_out(assignment, spec, is_complete=is_complete)
    left_out = _why_task_is_left_out(task, of_rater, is_repeat=is_repeat)
    why_empty: dict[str | None, Reason | None] = {}
    for name, criterion in spec.by_name.items():
        step = step_of.get(name)
        if step is not None:
            value = step.responses[name]
            why_empty[name] = _why_no_value(value)
            reason = left_out or why_empty[name] or ""
            yield Response(
                rater=rater,
                task=task,
                criterion=name,
                value=value,
                counts=not reason,
                reason=reason,
                assignment_id=assignment.pk,
                is_repeat=is_repeat,
                step=step.number,
                seconds=step.seconds,
                comment=step.comment,
                broken=step.broken,
                earlier_values=_earlier_values(step, name) if step.history else (),
            )
        elif is_complete:
            not_asked = _why_not_asked(criterion, task, why_empty.get(criterion.requires))
            why_empty[name] = not_asked
            reason = left_out or not_asked
            yield Response(rater, task, name, None, False, reason, assignment.pk, is_repeat)


def _why_task_is_left_out(
    task: RatedTask, reason: Reason | None, *, is_repeat: bool
) -> Reason | None:
    """`reason` is why the rater is left out, if they are."""
    if task.kind != Task.Kind.ITEM or (is_repeat and reason):
        return Reason.CHECK
    return Reason.REPEAT if is_repeat else reason


def _why_rater_is_left_out(
    assignment: Assignment, spec: StudySpec, *, is_complete: bool
) -> Reason | None:
    if spec.is_team and assignment.released:
        return Reason.EXCLUDED
    if spec.is_team:
        return None if is_complete else Reason.TASK_UNFINISHED
    if assignment.rater.finished_at is None or assignment.released == Release.RETURNED:
        return Reason.UNFINISHED
    if assignment.released == Release.EXCLUDED:
        return Reason.EXCLUDED
    return Reason.LATE if assignment.released else None


def _why_no_value(value: Value) -> Reason | None:
    if value is None:
        return Reason.CANNOT_JUDGE
    return Reason.LEFT_EMPTY if value == "" else None


def _why_not_asked(criterion: Criterion, task: RatedTask, gate_reason: Reason | None) -> Reason:
    # Pass rates count "not asked" as a failure. That is wrong if the rater could not judge the
    # criterion that this one requires.
    is_unknown = gate_reason not in (None, Reason.NOT_ASKED)
    lacks_answer = criterion.needs_answer and not task.has_answer
    return Reason.NOT_APPLICABLE if is_unknown or lacks_answer else Reason.NOT_ASKED


def _earlier_values(step: Any, name: str) -> list[Value]:
    """A step's history also grows when only another criterion changes."""
    versions = [*step.history, step.responses]
    values = [responses[name] for responses in versions if name in responses]
    return [before for before, after in pairwise(values) if before != after]
