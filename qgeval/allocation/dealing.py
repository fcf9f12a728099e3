"""Dividing a study's tasks into workloads of near-equal length."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from random import Random

# Rounds are reshuffled within groups of this many workloads. Raters then overlap with several
# others, and the first few already give a figure for agreement.
_GROUP = 3
# Whole passages are kept unless the shortest workload falls under this share of the longest.
_EVEN_ENOUGH = 0.75


@dataclass(frozen=True, slots=True)
class TaskInfo:
    """What dealing needs to know of a task."""

    id: int
    document: str
    passage: str
    input: int
    # The length of the passage.
    characters: int = 0
    # Those whose items share this task.
    systems: frozenset[int] = frozenset()


# Tasks that stay together.
Block = list[TaskInfo]
# One workload, while it is being put together.
Workload = list[Block]
# Each workload's round and tasks, in the order in which to give them out.
Workloads = list[tuple[int, list[int]]]


def deal(
    tasks: Sequence[TaskInfo], *, rounds: range, cap: int, by_document: bool, rng: Random
) -> Workloads:
    """Every task is in exactly one workload of each round."""
    workloads = _divide(tasks, cap, by_document, rng)
    dealt = []
    for start in range(0, len(workloads), _GROUP):
        group = workloads[start : start + _GROUP]
        for number in rounds:
            again = _spread([block for workload in group for block in workload], len(group), rng)
            lengths = _lengths(again)
            as_even = max(lengths) <= cap and min(lengths) >= 0.9 * min(_lengths(group))
            for workload in again if as_even and not by_document else group:
                dealt.append((number, _ids(workload)))
    return dealt


def deal_overlapping(
    tasks: Sequence[TaskInfo], *, share: float, extra: int, cap: int, by_document: bool, rng: Random
) -> Workloads:
    """A first round in which `share` of the tasks are in `extra` more workloads.

    Each workload passes some of its tasks on to the next ones, in a ring. So every rater is
    linked to every other through shared tasks, and all workloads grow alike.
    """

    def passed_on(length: int) -> int:
        return max(1, round(share * length))

    if by_document:
        workloads = _divide(tasks, cap, by_document, rng)
        overlap = passed_on(len(workloads))
        repeated = [workload for workload in workloads[:overlap] for _ in range(1 + extra)]
        return [(1, _ids(workload)) for workload in repeated + workloads[overlap:]]
    if len(tasks) <= extra:
        return [(1, _ids([list(tasks)]))] * (1 + extra)
    own = next(length for length in range(cap, 0, -1) if length + extra * passed_on(length) <= cap)
    # The ring must be longer than a task's way along it.
    workloads = _divide(tasks, min(own, len(tasks) // (1 + extra)), by_document, rng)
    passed = [_some_of(workload, passed_on(sum(map(len, workload))), rng) for workload in workloads]
    dealt = []
    for at, workload in enumerate(workloads):
        received = [passed[at - back] for back in range(1, extra + 1)]
        dealt.append((1, _ids(workload + received)))
    return dealt


def _some_of(workload: Workload, count: int, rng: Random) -> Block:
    """From as few passages as will do, each drawn in proportion to its tasks."""
    blocks = sorted(workload, key=lambda block: rng.expovariate(len(block)))
    chosen: Block = []
    for block in blocks:
        if len(chosen) >= count:
            break
        inputs = grouped(rng.sample(block, len(block)), lambda task: task.input)
        chosen += [task for one in inputs for task in one]
    return chosen[:count]


def _ids(workload: Workload) -> list[int]:
    return [task.id for block in workload for task in block]


def _divide(tasks: Sequence[TaskInfo], cap: int, by_document: bool, rng: Random) -> list[Workload]:
    if by_document:
        workloads = [[block] for block in grouped(tasks, lambda task: task.document)]
    else:
        workloads = _first_round(tasks, cap, rng)
    rng.shuffle(workloads)
    return workloads


def _first_round(tasks: Sequence[TaskInfo], cap: int, rng: Random) -> list[Workload]:
    passages = grouped(tasks, lambda task: task.passage)
    whole = _pack([block for passage in passages for block in _split(passage, cap, rng)], cap, rng)
    if _evenness(whole) >= _EVEN_ENOUGH:
        return whole
    inputs = grouped(tasks, lambda task: (task.passage, task.input))
    finer = _pack([block for one in inputs for block in _split(one, cap, rng)], cap, rng)
    return max(whole, finer, key=_evenness)


def _split(block: Block, cap: int, rng: Random) -> list[Block]:
    """Even parts within the cap. The tasks of one input part last."""
    if len(block) <= cap:
        return [block]
    inputs = grouped(block, lambda task: task.input)
    if len(inputs) == 1:
        shuffled = rng.sample(block, len(block))
        parts = ceil(len(block) / cap)
        return [shuffled[part::parts] for part in range(parts)]
    pieces = [piece for one in inputs for piece in _split(one, cap, rng)]
    return [[task for piece in workload for task in piece] for workload in _pack(pieces, cap, rng)]


def _pack(blocks: list[Block], cap: int, rng: Random) -> list[Workload]:
    """Few workloads, none longer than the cap."""
    count = ceil(sum(map(len, blocks)) / cap)
    while True:
        workloads = _spread(blocks, count, rng)
        if max(_lengths(workloads)) <= cap:
            return workloads
        count = min(len(blocks), count + 1 + count // 20)


def _spread(blocks: list[Block], count: int, rng: Random) -> list[Workload]:
    """Longest block first, each to the shortest workload."""
    workloads: list[Workload] = [[] for _ in range(count)]
    shortest = [(0, rng.random(), workload) for workload in range(count)]
    heapq.heapify(shortest)
    for block in sorted(rng.sample(blocks, len(blocks)), key=len, reverse=True):
        length, _, workload = shortest[0]
        workloads[workload].append(block)
        heapq.heapreplace(shortest, (length + len(block), rng.random(), workload))
    return workloads


def grouped(tasks: Iterable[TaskInfo], key: Callable[[TaskInfo], Hashable]) -> list[Block]:
    groups = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return list(groups.values())


def _lengths(workloads: list[Workload]) -> list[int]:
    return [sum(map(len, workload)) for workload in workloads]


def _evenness(workloads: list[Workload]) -> float:
    return min(_lengths(workloads)) / max(_lengths(workloads))
