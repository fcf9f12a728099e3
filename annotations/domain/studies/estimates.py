"""A draft's allocation in the time that a page may take: if it is large, from its first inputs."""

from contextlib import suppress
from dataclasses import dataclass

from django.db.models import QuerySet

from annotations.domain.items import item_storage
from annotations.domain.rating.pay import PlannedCost, planned_cost
from annotations.domain.studies.selection import (
    Allocation,
    AllocationSummary,
    allocate_items,
    eligible_inputs,
)
from annotations.models import Item, Project
from qgeval.allocation.orders import arrangements
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec
from qgeval.specs.study_tasks import USUAL_PAIRS_PER_INPUT

MOST_ITEMS_READ = 4000
# An item is in several pairs, each of which is planned in both orders.
MOST_PAIRED_ITEMS_READ = 1000
# A team has no workloads to fill, so fewer items tell as much.
MOST_TEAM_ITEMS_RATED, MOST_TEAM_ITEMS_COMPARED = 1000, 400
# Up to this many items, their inputs can be listed in order to draw the study's own sample.
MOST_ITEMS_LISTED = 60_000


@dataclass(frozen=True)
class Estimate:
    allocation: Allocation
    # How many times as large the study is; None if this is the study's own allocation.
    scale: float | None = None
    # A larger study gives a team more work each, where a crowd gets more places.
    is_team: bool = False

    def summary(self) -> AllocationSummary:
        summary = self.allocation.summary()
        scale = self.scale or 1
        summary["items"] = round(summary["items"] * scale)
        summary["questions"] = round(summary["questions"] * scale)
        if self.is_team:
            for name in ("ratings", "shortest_workload", "longest_workload", "minutes"):
                summary[name] = round(summary[name] * scale)
        elif self.allocation.search is None:
            summary["ratings"] = round(summary["ratings"] * scale)
            summary["places"] = round(summary["places"] * scale)
        return summary

    def cost(self, spec: StudySpec) -> PlannedCost:
        """For a search, that of its first stage."""
        summary = self.summary()
        return planned_cost(spec.recruiting, places=summary["places"], minutes=summary["minutes"])


def estimate_study(project: Project, spec: StudySpec) -> Estimate:
    items = item_storage.items_of(project, spec.systems)
    total = items.count()
    # Only several workloads tell how long they all are.
    can_estimate = spec.is_team or 4 * spec.questions_per_rater <= _most_read(spec)
    if can_estimate and not _is_quick(project, spec, total):
        # The first inputs may lack what the study needs. Only the whole can be refused.
        with suppress(QgevalError):
            return _from_first_inputs(project, items, spec, total)
    return Estimate(allocate_items(project, items, spec))


def _most_read(spec: StudySpec) -> int:
    if spec.is_team:
        return MOST_TEAM_ITEMS_COMPARED if spec.compares else MOST_TEAM_ITEMS_RATED
    if not spec.compares:
        return MOST_ITEMS_READ
    # As many items as give the same number of tasks, of which a comparison has one for each order.
    orders = len(arrangements(list(range(spec.questions_per_task))))
    items = MOST_PAIRED_ITEMS_READ * 2 * USUAL_PAIRS_PER_INPUT // (spec.most_comparisons * orders)
    return min(max(items, MOST_PAIRED_ITEMS_READ), MOST_ITEMS_READ)


def _is_quick(project: Project, spec: StudySpec, total: int) -> bool:
    if total <= _most_read(spec):
        return True
    if not spec.sample_inputs or total > MOST_ITEMS_LISTED:
        return False
    return total * spec.sample_inputs <= _most_read(spec) * project.inputs.count()


def _from_first_inputs(
    project: Project, items: QuerySet[Item], spec: StudySpec, total: int
) -> Estimate:
    last_input = items.order_by("input").values_list("input", flat=True)[_most_read(spec) - 1]
    first_items = items.filter(input__lte=last_input)
    allocation = allocate_items(project, first_items, spec)
    found = len(eligible_inputs(project, first_items, spec))
    in_all = found * total / first_items.count()
    wanted = min(spec.sample_inputs or in_all, in_all)
    return Estimate(allocation, wanted / min(wanted, found), spec.is_team)
