"""The tasks and workloads of a study that compares questions.

A comparison is stored as one task for each order in which it may be shown. If all its questions are
identical, it is stored as a task with one output, which is in no workload.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from annotations.domain.rating.comparisons import stored_comparisons
from annotations.domain.studies.tasks import PlannedTask, launched_tasks
from annotations.models import Study
from qgeval.allocation.comparisons import form_comparisons
from qgeval.allocation.dealing import TaskInfo, Workloads
from qgeval.allocation.orders import Order, arrangements, balance_orders
from qgeval.allocation.selection import Candidate, reading_length
from qgeval.allocation.shown import appearance, shown_output
from qgeval.allocation.workloads import allocate, deal_rounds, longest_seconds
from qgeval.errors import QgevalError
from qgeval.responses.shown_task import OWN_ANSWER, Output
from qgeval.specs.study import StudySpec


class PlannedComparisons(NamedTuple):
    tasks: list[PlannedTask]
    workloads: Workloads
    longest_seconds: float
    # The number of comparisons that raters see, whatever their order.
    shown: int
    # The items' rows that are in any task.
    rows: list[Any]


def plan_comparisons(rows: Sequence[Any], spec: StudySpec, rng: Random) -> PlannedComparisons:
    """`rows` are the kept items, in order of input, system and rank."""
    rows = _first_of_each_system(rows)
    candidates = [_candidate(row, spec) for row in rows]
    comparisons = form_comparisons(
        candidates, size=spec.questions_per_task, per_input=spec.most_comparisons, rng=rng
    )
    tasks: list[PlannedTask] = []
    shown: list[TaskInfo] = []
    orders: dict[int, list[Order]] = {}
    for number, comparison in enumerate(comparisons):
        groups = [[rows[index] for index in alike] for alike in comparison]
        _check_one_passage([row for group in groups for row in group])
        if len(groups) == 1:
            tasks.append(_task(groups, spec))
            continue
        first = candidates[comparison[0][0]]
        document = first.document or first.passage
        shown.append(TaskInfo(number, document, first.passage, first.input, first.characters))
        orders[number] = []
        for in_order in arrangements(groups):
            systems = [[row.system_name for row in group] for group in in_order]
            orders[number].append(Order(len(tasks), systems))
            tasks.append(_task(in_order, spec))
    if not shown:
        raise QgevalError("The systems wrote the same questions, so there is nothing to compare.")
    workloads = allocate(shown, spec, rng)
    compared = {pk for task in tasks for alike in task.items for pk in alike}
    return PlannedComparisons(
        tasks=tasks,
        workloads=balance_orders(workloads, orders, rng),
        longest_seconds=longest_seconds(workloads, shown, spec),
        shown=len(shown),
        rows=[row for row in rows if row.pk in compared],
    )


def deal_more_comparisons(study: Study, rounds: range, rng: Random) -> Workloads:
    """Every comparison once in each of these rounds, with the orders still in balance."""
    infos = {task.id: task for task in launched_tasks(study).tasks}
    orders = {one.number: one.orders for one in stored_comparisons(study) if one.is_shown}
    shown = [replace(infos[own[0].task], id=number) for number, own in orders.items()]
    earlier = study.workloads.values_list("task_ids", flat=True)
    return balance_orders(
        deal_rounds(shown, study.spec, rounds, rng),
        orders,
        rng,
        dealt_before=[task_id for task_ids in earlier for task_id in task_ids],
    )


def _first_of_each_system(rows: Sequence[Any]) -> list[Any]:
    first: dict[tuple[int, str], Any] = {}
    for row in rows:
        first.setdefault((row.input, row.system_name), row)
    return list(first.values())


def _candidate(row: Any, spec: StudySpec) -> Candidate:
    output = shown_output(row.question, row.extra, spec)
    return Candidate(
        input=row.input,
        system=row.system_name,
        passage=row.digest,
        document=row.document,
        characters=reading_length(row.length, output),
        appearance=(row.answer, appearance(output)),
    )


def _check_one_passage(rows: list[Any]) -> None:
    for row in rows:
        if row.digest != rows[0].digest:
            raise QgevalError(
                f"{rows[0].system_name} and {row.system_name} have different passages for one "
                "input, so their questions cannot share a screen. Leave one of them out."
            )


def _task(groups: list[list[Any]], spec: StudySpec) -> PlannedTask:
    rows = [group[0] for group in groups]
    outputs = [shown_output(row.question, row.extra, spec) for row in rows]
    items = [[row.pk for row in group] for group in groups]
    answers = {row.answer for row in rows}
    if len(answers) == 1:
        starts = {row.answer_start for row in rows}
        start = starts.pop() if len(starts) == 1 else None
        return PlannedTask(rows[0].passage, answers.pop(), start, outputs, items)
    # Each question is shown with its own answer, and none is highlighted. Criteria about the
    # answer are asked only if all have one.
    outputs = [_with_answer(output, row.answer) for output, row in zip(outputs, rows, strict=True)]
    answer = rows[0].answer if all(answers) else ""
    return PlannedTask(rows[0].passage, answer, None, outputs, items)


def _with_answer(output: Output, answer: str) -> Output:
    return Output(question=output["question"], fields=output["fields"] | {OWN_ANSWER: [answer]})
