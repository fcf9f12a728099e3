"""The workloads that a study's settings ask for: all at once, or stage by stage."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log
from random import Random

import numpy as np

from qgeval.allocation.dealing import Block, Card, Workloads, deal, deal_overlapping, grouped
from qgeval.allocation.interim import passages_for_a_tie
from qgeval.allocation.timing import workload_seconds
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec

# From one look to the next, the passages rated grow by about this factor.
_GROWTH = 1.35
# A stage fills this many workloads, so that none of them is much shorter than the others.
_FEWEST_WORKLOADS = 3


def allocate(cards: Sequence[Card], spec: StudySpec, rng: Random) -> Workloads:
    """Every question `ratings_per_item` times, and the overlap more often."""
    if not spec.overlap_share:
        return deal_rounds(cards, spec, range(1, spec.ratings_per_item + 1), rng)
    _check_documents(cards, spec)
    first = deal_overlapping(
        cards,
        share=spec.overlap_share,
        extra=spec.extra_ratings,
        cap=spec.questions_per_rater,
        by_document=spec.workload == "document",
        rng=rng,
    )
    rest = range(2, spec.ratings_per_item + 1)
    return first + (deal_rounds(cards, spec, rest, rng) if rest else [])


def deal_rounds(cards: Sequence[Card], spec: StudySpec, rounds: range, rng: Random) -> Workloads:
    """Every question once in each of these rounds."""
    _check_documents(cards, spec)
    cap, by_document = spec.questions_per_rater, spec.workload == "document"
    return deal(cards, rounds=rounds, cap=cap, by_document=by_document, rng=rng)


def longest_seconds(workloads: Workloads, cards: Iterable[Card], spec: StudySpec) -> float:
    by_id = {card.id: card for card in cards}
    return max(_seconds([by_id[one] for one in ids], spec) for _, ids in workloads)


def shuffle_passages(cards: Sequence[Card], spec: StudySpec, rng: Random) -> list[Card]:
    """The order in which stages take the questions."""
    units = _units(cards, spec)
    return [card for unit in rng.sample(units, len(units)) for card in unit]


@dataclass(frozen=True)
class Stage:
    # The passages of this stage and all before it.
    passages: int
    cards: list[Card]
    workloads: Workloads


@dataclass(frozen=True)
class Stages:
    """A search's passages, or its documents if workloads are documents, in a random order."""

    cards: Sequence[Card]
    spec: StudySpec

    @cached_property
    def units(self) -> list[Block]:
        return _units(self.cards, self.spec)

    @cached_property
    def systems(self) -> set[int]:
        return {system for card in self.cards for system in card.systems}

    @cached_property
    def ends(self) -> list[int]:
        """After how many passages each look is planned. A stage may run on past some of these."""
        if len(self.systems) < 2:
            raise QgevalError("Finding the best system takes questions from at least two.")
        assert self.spec.margin
        total, scale = len(self.units), self.spec.deciding[0]
        for_a_tie = passages_for_a_tie(len(self.systems), scale.high - scale.low, self.spec.margin)
        first = min(for_a_tie / 3, total)
        looks = 1 + ceil(log(total / first) / log(_GROWTH))
        return sorted({ceil(round(end, 6)) for end in np.geomspace(total, first, looks)})

    def check_comparable(self, names: list[str]) -> None:
        """A rival that the leader hardly meets is never cleared, however much is paid."""
        fewest = self.ends[0] / 2
        has = np.zeros((len(self.units), len(names)))
        for row, unit in zip(has, self.units, strict=True):
            row[[system for card in unit for system in card.systems]] = 1
        shared = has.T @ has + np.diag(np.full(len(names), np.inf))
        first, second = np.unravel_index(shared.argmin(), shared.shape)
        if shared[first, second] < fewest:
            raise QgevalError(
                f"{names[first]} and {names[second]} have too few passages in common to find the "
                "better one. Leave one of them out, or give both the same inputs."
            )

    def first(self, rng: Random) -> Stage:
        _check_documents(self.cards, self.spec)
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
        cards, end = self._fill(_of(systems, self.units[done:end]), end, systems, enough)
        rest, last = self._fill([], end, systems, enough)
        if len(rest) < enough:
            cards, end = cards + rest, last
        return Stage(end, cards, allocate(cards, spec, rng) if cards else [])

    def _fill(
        self, cards: list[Card], end: int, systems: Collection[int], enough: int
    ) -> tuple[list[Card], int]:
        while len(cards) < enough and end < len(self.units):
            cards += _of(systems, [self.units[end]])
            end += 1
        return cards, end


def _units(cards: Sequence[Card], spec: StudySpec) -> list[Block]:
    by_document = spec.workload == "document"
    return grouped(cards, lambda card: card.document if by_document else card.passage)


def _of(systems: Collection[int], units: list[Block]) -> list[Card]:
    return [card for unit in units for card in unit if not card.systems.isdisjoint(systems)]


def _seconds(cards: Sequence[Card], spec: StudySpec) -> float:
    passages = {card.passage: card.characters for card in cards}
    return workload_seconds(sum(passages.values()), len(cards), spec)


def _check_documents(cards: Sequence[Card], spec: StudySpec) -> None:
    if spec.workload != "document":
        return
    cap = spec.questions_per_rater
    if (most := max(Counter(card.document for card in cards).values())) > cap:
        raise QgevalError(
            f"One document has {most} questions, but a rater may get at most {cap}. "
            "Raise questions_per_rater, or let workloads be passages."
        )
