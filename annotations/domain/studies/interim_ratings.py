"""The ratings that decide which system is best: one figure for each item and rater."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from annotations.domain.rating.quality import Given
from annotations.domain.rating.responses import read_responses
from annotations.models import Assignment, Study, Task, TaskItem
from qgeval.allocation.dealing import Block
from qgeval.analysis.data import Design, Ratings
from qgeval.responses.criterion import Criterion, Value
from qgeval.specs.study import StudySpec


def interim_ratings(
    study: Study, raters: list[int], units: list[Block], systems: list[str]
) -> Ratings:
    """From the raters so numbered. Clusters and systems are coded by their places in the lists."""
    design, items_of = _design(study, units, systems)
    rows = []
    for (rater, task_id), given in sorted(_given(study, raters).items()):
        value = _deciding_value(study.spec, given)
        if value is not None:
            rows += [(item, task_id, rater, value) for item in items_of[task_id]]
    table = np.array(rows, float).reshape(-1, 4)
    items, tasks, rater_codes = table[:, :3].astype(np.intp).T
    low, high = study.spec.deciding[0].bounds
    return Ratings(items, tasks, rater_codes, table[:, 3], design, low, high)


def _design(
    study: Study, units: list[Block], systems: list[str]
) -> tuple[Design, dict[int, list[int]]]:
    """With, for each task, the indices of the items that its ratings count for."""
    unit_of = {task.id: code for code, unit in enumerate(units) for task in unit}
    code_of = {name: code for code, name in enumerate(systems)}
    members = TaskItem.objects.filter(task__study=study).order_by("pk")
    items_of = defaultdict(list)
    clusters: list[int] = []
    system_codes: list[int] = []
    for task_id, system, stage in members.values_list("task", "item__system__name", "stage"):
        if stage is not None:
            items_of[task_id].append(len(clusters))
        clusters.append(unit_of[task_id])
        system_codes.append(code_of[system])
    return Design(np.array(clusters), np.array(clusters), np.array(system_codes)), items_of


def _given(study: Study, raters: list[int]) -> dict[tuple[int, int], dict[str, Value]]:
    """By the rater's place in the list and the task's id."""
    assignments = Assignment.objects.filter(rater__study=study)
    id_of = dict(assignments.values_list("rater__number", "pk"))
    # A rater may have withdrawn since they were listed.
    code_of = {id_of[number]: code for code, number in enumerate(raters) if number in id_of}
    given: dict[tuple[int, int], dict[str, Value]] = defaultdict(dict)
    for response in read_responses(study, assignment_ids=code_of):
        if response.task.kind == Task.Kind.ITEM and not response.is_repeat:
            assert response.assignment_id and response.task.id
            rater = code_of[response.assignment_id]
            given[rater, response.task.id][response.criterion] = response.value
    return given


def _deciding_value(spec: StudySpec, given: Given) -> float | None:
    """What a failed gate ruled out counts as the lowest point, so that failing never pays."""
    values = [
        criterion.points[0] if _is_ruled_out(spec, criterion, given) else given.get(criterion.name)
        for criterion in spec.deciding
    ]
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _is_ruled_out(spec: StudySpec, criterion: Criterion, given: Given) -> bool:
    if criterion.requires is None:
        return False
    gate = spec.by_name[criterion.requires]
    value = given.get(gate.name)
    return _is_ruled_out(spec, gate, given) if value is None else not gate.passes(value)
