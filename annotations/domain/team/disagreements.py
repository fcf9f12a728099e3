"""Comparing the responses of the annotators who share a task."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import F, Max, Min, QuerySet
from django.utils import timezone

from annotations.domain.rating import places
from annotations.models import Assignment, Step, Study, Task, TeamTask
from annotations.models.raters import OF_A_TEAM
from qgeval.responses.comparing import TIE, ComparingCriterion
from qgeval.responses.criterion import Value
from qgeval.specs.study import StudySpec


class Finished(NamedTuple):
    """One annotator's work on a task. A comparison's responses follow the editor's order."""

    assignment_id: int
    responses: dict[str, Value]
    # One for each pass.
    steps: list[Step]


def compare_responses(spec: StudySpec, team_task_id: int, *, changed_by: Assignment) -> None:
    """Call with the study locked, when an annotator's responses to the task have changed."""
    team_task = TeamTask.objects.select_related("task").get(pk=team_task_id)
    finished = finished_work(spec, team_task, steps_on([team_task_id]))
    if changed_by.pk not in [one.assignment_id for one in finished]:
        return
    groups: list[Finished] = []
    for one in finished:
        alike = [not differing(spec, one.responses, first.responses) for first in groups]
        group = alike.index(True) if any(alike) else len(groups)
        if group == len(groups):
            groups.append(one)
        if one.steps[-1].response_group != group:
            Step.objects.filter(pk=one.steps[-1].pk).update(response_group=group)
    TeamTask.objects.filter(pk=team_task_id).update(
        disagrees=len(groups) > 1,
        compared_at=timezone.now() if len(finished) > 1 else None,
        is_settled=False,
    )


def steps_on(team_task_ids: list[int]) -> list[Step]:
    steps = Step.objects.filter(OF_A_TEAM, team_task__in=team_task_ids).select_related("task")
    return sorted(steps, key=lambda step: (step.assignment_id, step.number))


def finished_work(spec: StudySpec, team_task: TeamTask, steps: list[Step]) -> list[Finished]:
    """Of those annotators who have answered all their `steps` on this task."""
    by_annotator = defaultdict(list)
    for step in steps:
        by_annotator[step.assignment_id].append(step)
    finished = []
    for assignment_id, own in by_annotator.items():
        if all(step.responses is not None for step in own):
            responses = {name: value for step in own for name, value in step.responses.items()}
            if spec.compares:
                responses = _reordered(spec, responses, own[0].task, team_task.task)
            finished.append(Finished(assignment_id, responses, own))
    return finished


def differing(spec: StudySpec, one: Mapping[str, Value], other: Mapping[str, Value]) -> list[str]:
    """The criteria on which two annotators disagree, of those that both were asked."""
    names = []
    for name, criterion in spec.by_name.items():
        if name not in one or name not in other or not criterion.has_agreement:
            continue
        if name in spec.answering:
            # Different answers are the measurement, and leave nothing to settle.
            continue
        if one[name] is None or other[name] is None:
            is_same = one[name] is other[name]
        else:
            is_same = criterion.is_same(one[name], other[name])
        if not is_same:
            names.append(name)
    return names


def disagreements(study: Study) -> QuerySet[TeamTask]:
    """The tasks on which annotators who count disagree, settled or not."""
    found = study.team_tasks.filter(disagrees=True)
    counting = list(places.holders(study.pk).values_list("pk", flat=True))
    if len(counting) == study.raters.count():
        return found
    # Worked out here, so that excluding someone need not rewrite all their tasks.
    grouped = Step.objects.filter(assignment__in=counting, response_group__isnull=False)
    spread = grouped.values("team_task").annotate(low=Min("response_group"))
    divided = spread.annotate(high=Max("response_group")).filter(low__lt=F("high"))
    return found.filter(pk__in=divided.values("team_task"))


def _reordered(
    spec: StudySpec, responses: dict[str, Value], seen: Task | None, wanted: Task
) -> dict[str, Value]:
    assert seen
    positions = [seen.outputs.index(output) for output in wanted.outputs]
    reordered = {}
    for name, value in responses.items():
        criterion = spec.comparing[name].for_questions(len(positions))
        reordered[name] = None if value is None else _in_order(criterion, value, positions)
    return reordered


def _in_order(criterion: ComparingCriterion, value: Value, positions: list[int]) -> Value:
    """The same judgement, had the questions at these positions been shown one after another."""
    merits = []
    for position in positions:
        rivals = [other for other in positions if other != position]
        outcomes = [criterion.outcome(value, position, other) for other in rivals]
        merits.append(sum(TIE if outcome is None else outcome for outcome in outcomes))
    return criterion.response_for(merits)
