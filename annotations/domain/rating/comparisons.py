"""A launched study's comparisons, and what a response says about each pair of its items."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations, groupby, product
from operator import attrgetter
from typing import NamedTuple

from annotations.domain.database import listed
from annotations.domain.rating.responses import Response
from annotations.models import Study, TaskItem
from qgeval.allocation.orders import Order
from qgeval.responses.comparing import WIN
from qgeval.specs.study import StudySpec


@dataclass
class StoredComparison:
    # From 1. Unlike an id, it outlasts a move to another database.
    number: int
    item_ids: list[int]
    has_answer: bool
    orders: list[Order] = field(default_factory=list)

    @property
    def is_shown(self) -> bool:
        """If not, its questions are identical."""
        return len(self.orders[0].systems) > 1


class PairOutcome(NamedTuple):
    # The ids of the item that was shown earlier, and of the other.
    first: int
    second: int
    # That of the first: 1 for a win, 0.5 for a tie and 0 for a loss.
    outcome: float


def stored_comparisons(study: Study) -> list[StoredComparison]:
    members = TaskItem.objects.filter(task__study=study).order_by("task", "position", "pk")
    columns = ("task", "position", "item", "item__system__name", "task__answer")
    found: dict[frozenset[int], StoredComparison] = {}
    rows = members.values_list(*columns, named=True).iterator()
    for task_id, group in groupby(rows, attrgetter("task")):
        own = list(group)
        item_ids = [row.item for row in own]
        systems = defaultdict(list)
        for row in own:
            systems[row.position].append(row.item__system__name)
        new = StoredComparison(len(found) + 1, item_ids, has_answer=bool(own[0].task__answer))
        comparison = found.setdefault(frozenset(item_ids), new)
        comparison.orders.append(Order(task_id, list(systems.values())))
    return list(found.values())


def tasks_sharing_items(study: Study, task_ids: Collection[int]) -> set[int]:
    """These tasks, and all that show one of their questions, such as the other orders."""
    items = TaskItem.objects.filter(task__in=listed(task_ids, alone=True))
    item_ids = listed(items.values_list("item", flat=True), alone=True)
    sharing = TaskItem.objects.filter(item__in=item_ids).values_list("task", "task__study")
    return {task_id for task_id, study_id in sharing if study_id == study.pk}


def pair_outcomes(response: Response, spec: StudySpec) -> Iterator[PairOutcome]:
    """For each pair of items at different positions, if the response tells how they compare."""
    if response.value is None:
        return
    criterion = spec.comparing[response.criterion]
    items = response.task.items
    for earlier, later in combinations(range(len(items)), 2):
        outcome = criterion.outcome(response.value, earlier, later)
        if outcome is not None:
            for first, second in product(items[earlier], items[later]):
                yield PairOutcome(first, second, outcome)


def outcomes_of(item_id: int, response: Response, spec: StudySpec) -> Iterator[tuple[int, float]]:
    """Each rival's id, with this item's outcome against it."""
    for first, second, outcome in pair_outcomes(response, spec):
        if first == item_id:
            yield second, outcome
        elif second == item_id:
            yield first, WIN - outcome
