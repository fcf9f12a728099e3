"""The workloads that a study's settings ask for: all at once, or stage by stage."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log
from random import Random

import numpy as np

from qgeval.allocation.dealing import Block, TaskInfo, Workloads, deal, deal_overlapping, grouped
from qgeval.allocation.interim import passages_for_a_tie
from qgeval.allocation.team import deal_to_team
from qgeval.allocation.timing import workload_seconds
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec

# From one interim analysis to the next, the passages rated grow by about this factor.
_GROWTH = 1.35
# A stage fills this many workloads, so that none of them is much shorter than the others.
_FEWEST_WORKLOADS = 3


def allocate(tasks: Sequence[TaskInfo], spec: StudySpec, rng: Random) -> Workloads:
    """Every task `ratings_per_item` times, and the overlap more often."""
    if spec.is_team:
        return deal_to_team(tasks, spec, rng)
    if not spec.overlap_share:
        return deal_rounds(tasks, spec, range(1, spec.ratings_per_item + 1), rng)
    _check_documents(tasks, spec)
    first = deal_overlapping(
        tasks,
        share=spec.overlap_share,
        extra=spec.extra_ratings,
        cap=spec.questions_per_rater,
        by_document=spec.workload == "document",
        rng=rng,
    )
    rest = range(2, spec.ratings_per_item + 1)
    return first + (deal_rounds(tasks, spec, rest, rng) if rest else [])


def deal_rounds(
    tasks: Sequence[TaskInfo], spec: StudySpec, rounds: range, rng: Random
) -> Workloads:
    """Every task once in each of these rounds."""
    _check_documents(tasks, spec)
    cap, by_document = spec.questions_per_rater, spec.workload == "document"
    return deal(tasks, rounds=rounds, cap=cap, by_document=by_document, rng=rng)


def longest_seconds(workloads: Workloads, tasks: Iterable[TaskInfo], spec: StudySpec) -> float:
    by_id = {task.id: task for task in tasks}
    return max(_seconds([by_id[one] for one in ids], spec) for _, ids in workloads)


def shuffle_passages(tasks: Sequence[TaskInfo], spec: StudySpec, rng: Random) -> list[TaskInfo]:
    """The order in which stages take the tasks."""
    units = _units(tasks, spec)
    return [task for unit in rng.sample(units, len(units)) for task in unit]


@dataclass(frozen=True)
class Stage:
    # The passages of this stage and all before it.
    passages: int
    tasks: list[TaskInfo]
    workloads: Workloads


@dataclass(frozen=True)
class Stages:
    """A search's passages, or its documents if workloads are documents, in a random order."""

    tasks: Sequence[TaskInfo]
    spec: StudySpec

    @cached_property
    def units(self) -> list[Block]:
        return _units(self.tasks, self.spec)

    @cached_property
    def systems(self) -> set[int]:
        return {system for task in self.tasks for system in task.systems}

    @cached_property
    def ends(self) -> list[int]:
        """After how many passages each interim analysis is planned. A stage may run past some."""
        if len(self.systems) < 2:
            raise QgevalError("Finding the best system takes questions from at least two.")
        assert self.spec.margin
        total = len(self.units)
        span = self.spec.deciding[0].span
        for_a_tie = passages_for_a_tie(len(self.systems), span, self.spec.margin)
        first = min(for_a_tie / 3, total)
        analyses = 1 + ceil(log(total / first) / log(_GROWTH))
        return sorted({ceil(round(end, 6)) for end in np.geomspace(total, first, analyses)})

    def check_comparable(self, names: list[str]) -> None:
        """A rival that the leader hardly meets is never cleared, however much is paid."""
        fewest = self.ends[0] / 2
        has = np.zeros((len(self.units), len(names)))
        for row, unit in zip(has, self.units, strict=True):
            row[[system for task in unit for system in task.systems]] = 1
        shared = has.T @ has + np.diag(np.full(len(names), np.inf))
        first, second = np.unravel_index(shared.argmin(), shared.shape)
        if shared[first, second] < fewest:
            raise QgevalError(
                f"{names[first]} and {names[second]} have too few passages in common to find the "
                "better one. Leave one of them out, or give both the same inputs."
            )

    def first(self, rng: Random) -> Stage:
        _check_documents(self.tasks, self.spec)
        return self._stage(0, self.ends[0], self.systems, self.spec, rng)

    def following(
        self, done: int, systems: Collection[int], minutes: int, rng: Random, *, alone: int = 0
    ) -> Stage:
        """The stage after `done` passages, for these systems, in workloads of up to `minutes`.

        Fewer systems mean more passages to read for as many questions, and pay is fixed at launch.
        `alone` passages had only a leader, and so brought the comparisons no further.
        """
        skipped = alone if len(systems) > 1 else 0
        end = min(skipped + next(end for end in self.ends if end > done - skipped), len(self.units))
        spec, sample = self.spec, _of(systems, self.units[done:end])
        if sample and spec.workload == "passages":
            fixed = _seconds([], spec)
            each = (_seconds(sample, spec) - fixed) / len(sample)
            cap = min(spec.questions_per_rater, int((60 * minutes - fixed) / each))
            spec = spec.model_copy(update={"questions_per_rater": max(cap, 1 + spec.extra_ratings)})
        return self._stage(done, end, systems, spec, rng)

    def _stage(
        self, done: int, end: int, systems: Collection[int], spec: StudySpec, rng: Random
    ) -> Stage:
        own = spec.questions_per_rater / (1 + spec.overlap_share * spec.extra_ratings)
        enough = 1 if spec.workload == "document" else int(_FEWEST_WORKLOADS * own)
        tasks, end = self._fill(_of(systems, self.units[done:end]), end, systems, enough)
        rest, last = self._fill([], end, systems, enough)
        if len(rest) < enough:
            tasks, end = tasks + rest, last
        return Stage(end, tasks, allocate(tasks, spec, rng) if tasks else [])

    def _fill(
        self, tasks: list[TaskInfo], end: int, systems: Collection[int], enough: int
    ) -> tuple[list[TaskInfo], int]:
        while len(tasks) < enough and end < len(self.units):
            tasks += _of(systems, [self.units[end]])
            end += 1
        return tasks, end


def _units(tasks: Sequence[TaskInfo], spec: StudySpec) -> list[Block]:
    by_document = spec.workload == "document"
    return grouped(tasks, lambda task: task.document if by_document else task.passage)


def _of(systems: Collection[int], units: list[Block]) -> list[TaskInfo]:
    return [task for unit in units for task in unit if not task.systems.isdisjoint(systems)]


def _seconds(tasks: Sequence[TaskInfo], spec: StudySpec) -> float:
    passages = {task.passage: task.characters for task in tasks}
    return workload_seconds(sum(passages.values()), len(tasks), spec)


def _check_documents(tasks: Sequence[TaskInfo], spec: StudySpec) -> None:
    if spec.workload != "document":
        return
    cap = spec.questions_per_rater
    most = max(Counter(task.document for task in tasks).values())
    if most > cap:
        raise QgevalError(
            f"One document has {most} questions, but a rater may get at most {cap}. "
            "Raise questions_per_rater, or let workloads be passages."
        )
