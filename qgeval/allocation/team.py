"""Sharing a study's tasks among the annotators of a team."""

from collections.abc import Sequence
from random import Random

from qgeval.allocation.dealing import Block, TaskInfo, Workloads, grouped
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec

# Passages stay whole if each annotator gets this many. Otherwise shares would be uneven.
_FEWEST_BLOCKS_EACH = 5


def deal_to_team(tasks: Sequence[TaskInfo], spec: StudySpec, rng: Random) -> Workloads:
    """One workload for each annotator, in the order of their names."""
    size = len(spec.recruiting.annotators)
    _check_size(size, spec)
    blocks = _blocks(tasks, spec, rng)
    in_overlap = max(1, round(spec.overlap_share * len(tasks))) if spec.overlap_share else 0
    copies = []
    for block in blocks:
        copies.append((block[:in_overlap], spec.overlap_ratings))
        copies.append((block[in_overlap:], spec.ratings_per_item))
        in_overlap = max(in_overlap - len(block), 0)

    workloads: list[list[int]] = [[] for _ in range(size)]
    for block, count in copies:
        # Random order settles ties, so that everyone comes to share tasks with everyone.
        least_busy = sorted(rng.sample(workloads, size), key=len)
        for workload in least_busy[:count]:
            workload.extend(task.id for task in block)
    return [(1, workload) for workload in workloads]


def _check_size(size: int, spec: StudySpec) -> None:
    if not size:
        raise QgevalError("A team needs annotators. Name them under Recruiting, as `annotators`.")
    if spec.overlap_share and spec.overlap_ratings > size:
        raise QgevalError(
            f"The overlap gets {spec.overlap_ratings} ratings per item, but the team has only "
            f"{size}. Name more annotators, or give the overlap fewer."
        )


def _blocks(tasks: Sequence[TaskInfo], spec: StudySpec, rng: Random) -> list[Block]:
    """Tasks that go to the same annotators, in random order."""
    enough = _FEWEST_BLOCKS_EACH * len(spec.recruiting.annotators)
    shuffled = rng.sample(tasks, len(tasks))
    if spec.workload == "document":
        blocks = grouped(shuffled, lambda task: task.document)
    else:
        blocks = grouped(shuffled, lambda task: task.passage)
        if len(blocks) < enough:
            blocks = grouped(shuffled, lambda task: (task.passage, task.input))
    return rng.sample(blocks, len(blocks))
