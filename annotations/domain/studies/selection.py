"""What a draft would put to raters: its tasks, its workloads and their length."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import ceil
from random import Random
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Length
from typing_extensions import TypedDict

from annotations.domain.database import batches
from annotations.domain.items import item_storage
from annotations.domain.studies.comparison_tasks import plan_comparisons
from annotations.domain.studies.tasks import PlannedTask
from annotations.models import Item, Project
from qgeval.allocation import selection
from qgeval.allocation.answering import why_not_scorable
from qgeval.allocation.dealing import TaskInfo, Workloads
from qgeval.allocation.shown import shown_output
from qgeval.allocation.workloads import Stage, Stages, allocate, longest_seconds, shuffle_passages
from qgeval.errors import QgevalError
from qgeval.responses.shown_task import OPTIONS, Output, ShownTask
from qgeval.specs.study import StudySpec
from qgeval.tables.source import quoted


class PlannedSearch(NamedTuple):
    stages: Stages
    first: Stage
    systems: list[str]


class AllocationSummary(TypedDict):
    items: int
    # The number of tasks. A comparison counts once, in however many orders it is shown.
    questions: int
    # As planned, should the search not end sooner. Ratings and places are those of the first.
    stages: int
    ratings: int
    places: int
    shortest_workload: int
    longest_workload: int
    minutes: int


@dataclass(frozen=True)
class Allocation:
    tasks: list[PlannedTask]
    # They hold the tasks' indices. In a search, these are the first stage's.
    workloads: Workloads
    minutes: int
    # Those that failed or were dropped are among them, and are in no task.
    item_ids: list[int]
    # For each item that is put to raters, the name of its system.
    rated_systems: list[str]
    search: PlannedSearch | None = None
    # The number of those shown, if the study compares questions.
    comparisons: int | None = None

    def summary(self) -> AllocationSummary:
        lengths = [len(tasks) for _, tasks in self.workloads]
        return {
            "items": len(self.rated_systems),
            "questions": self.comparisons or len(self.tasks),
            "stages": len(self.search.stages.ends) if self.search else 1,
            "ratings": sum(lengths),
            "places": len(self.workloads),
            "shortest_workload": min(lengths),
            "longest_workload": max(lengths),
            "minutes": self.minutes,
        }


def allocate_study(project: Project, spec: StudySpec) -> Allocation:
    """The same project and settings always give the same allocation."""
    return allocate_items(project, item_storage.items_of(project, spec.systems), spec)


def allocate_items(project: Project, items: QuerySet[Item], spec: StudySpec) -> Allocation:
    rng = Random(spec.seed)
    inputs = selection.sample_inputs(eligible_inputs(project, items, spec), spec.sample_inputs, rng)
    rows = list(_item_rows(items, inputs))
    rated = [row for row in rows if row.status in spec.rated_statuses]
    outputs = [shown_output(row.question, row.extra, spec) for row in rated]
    if rated and spec.compares:
        _check_shown(outputs, spec)
        return _allocate_comparisons(rated, spec, rng)
    selected = selection.form_tasks(list(map(_candidate, rated, outputs)))
    tasks = []
    for members in selected.members:
        first = rated[members[0]]
        item_ids = [rated[index].pk for index in members]
        shown = [outputs[members[0]]]
        tasks.append(
            PlannedTask(first.passage, first.answer, first.answer_start, shown, [item_ids])
        )
    if spec.answering:
        _check_scorable(rated, outputs)
    _check_answers(tasks, spec)
    _check_shown(outputs, spec)

    search = None
    if spec.goal == "best":
        # The tasks are stored in this order, so later stages need no record of it.
        shuffled = shuffle_passages(selected.tasks, spec, rng)
        tasks = [tasks[task.id] for task in shuffled]
        search = _planned_search(shuffled, selected.systems, spec, rng)
        workloads = search.first.workloads
        minutes = _search_minutes(search, spec)
    else:
        workloads = allocate(selected.tasks, spec, rng)
        minutes = _minutes(workloads, selected.tasks, spec)
    return Allocation(
        tasks=tasks,
        workloads=workloads,
        minutes=minutes,
        item_ids=[row.pk for row in rows],
        rated_systems=[row.system_name for row in rated],
        search=search,
    )


def _allocate_comparisons(rows: list[Any], spec: StudySpec, rng: Random) -> Allocation:
    planned = plan_comparisons(rows, spec, rng)
    _check_answers(planned.tasks, spec)
    return Allocation(
        tasks=planned.tasks,
        workloads=planned.workloads,
        minutes=ceil(planned.longest_seconds / 60),
        item_ids=[row.pk for row in planned.rows],
        rated_systems=[row.system_name for row in planned.rows],
        comparisons=planned.shown,
    )


def eligible_inputs(project: Project, items: QuerySet[Item], spec: StudySpec) -> list[int]:
    """Those of these items' inputs from which the study samples."""
    items = items.order_by("input")
    if not spec.shared_inputs:
        return list(items.values_list("input", flat=True).distinct())
    systems = project.systems.filter(Exists(Item.objects.filter(system=OuterRef("pk"))))
    if spec.systems:
        systems = systems.filter(name__in=spec.systems)
    system_ids = set(systems.values_list("pk", flat=True))
    return selection.shared_inputs(items.values_list("input", "system"), system_ids)


def _item_rows(items: QuerySet[Item], inputs: list[int]) -> Iterator[Any]:
    rows = items.order_by("input", "system", "rank").annotate(
        system_name=F("system__name"),
        digest=F("passage__digest"),
        document=F("passage__document"),
        length=Length("passage__text"),
    )
    own = ("pk", "input", "status", "passage", "answer", "answer_start", "question", "extra")
    for some in batches(inputs):
        yield from rows.filter(input__in=some).values_list(
            *own, "system_name", "digest", "document", "length", named=True
        )


def _candidate(row: Any, output: Output) -> selection.Candidate:
    return selection.Candidate(
        input=row.input,
        system=row.system_name,
        passage=row.digest,
        document=row.document,
        characters=selection.reading_length(row.length, output),
        appearance=selection.item_appearance(row.answer, row.answer_start, output),
    )


def _check_answers(tasks: list[PlannedTask], spec: StudySpec) -> None:
    has_answer = [bool(task.answer) for task in tasks]
    if all(criterion.needs_answer for criterion in spec.criteria) and not all(has_answer):
        raise QgevalError("Every criterion is about the answer, but some items have none.")
    decided_by_answers = all(criterion.needs_answer for criterion in spec.deciding)
    if spec.goal == "best" and decided_by_answers and not any(has_answer):
        raise QgevalError("The deciding criteria are about the answer, but the items have none.")


def _check_scorable(rows: list[Any], outputs: list[Output]) -> None:
    lacks = []
    for row, output in zip(rows, outputs, strict=True):
        if lack := why_not_scorable(ShownTask("", row.answer, None, [output])):
            lacks.append((row, lack))
    if lacks:
        first, lack = lacks[0]
        raise QgevalError(
            f"Raters' answers could not be scored for {len(lacks):,} of the items. The question "
            f"{quoted(first.question)} of {first.system_name} has {lack}. Give the right answers "
            "in the column answer, or give those items the status failed."
        )


def _check_shown(outputs: list[Output], spec: StudySpec) -> None:
    has_options = any(OPTIONS in output["fields"] for output in outputs)
    if "distractor_quality" in spec.by_name and not has_options:
        raise QgevalError(
            "Raters are to judge distractors, but no item has options. Upload all of "
            "them, the right one too, in the columns option_1, option_2 and so on."
        )
    for name in spec.show:
        if not any(name in output["fields"] for output in outputs):
            raise QgevalError(f"The study is to show {name}, but no item has that further column.")


def _planned_search(
    tasks: list[TaskInfo], systems: list[str], spec: StudySpec, rng: Random
) -> PlannedSearch:
    stages = Stages([replace(task, id=index) for index, task in enumerate(tasks)], spec)
    stages.check_comparable(systems)
    return PlannedSearch(stages, stages.first(rng), systems)


def _search_minutes(search: PlannedSearch, spec: StudySpec) -> int:
    workloads = search.first.workloads
    # Later workloads are cut to the first stage's length, which a document cannot be.
    if spec.workload == "document":
        workloads = [(1, [task.id for task in unit]) for unit in search.stages.units]
    return _minutes(workloads, search.stages.tasks, spec)


def _minutes(workloads: Workloads, tasks: Iterable[TaskInfo], spec: StudySpec) -> int:
    return ceil(longest_seconds(workloads, tasks, spec) / 60)
