"""Which systems' questions are compared with each other, for each input."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from math import comb
from random import Random

from scipy.cluster.hierarchy import DisjointSet

from qgeval.allocation.selection import Candidate
from qgeval.errors import QgevalError

# For each distinct output, the indices of the candidates that look like it. A comparison with only
# one output is a tie, and is never shown.
Comparison = list[list[int]]
_Pair = frozenset[str]


def form_comparisons(
    candidates: Sequence[Candidate], *, size: int, per_input: int, rng: Random
) -> list[Comparison]:
    """Of up to `size` systems each. No system may have two candidates for one input."""
    by_input: dict[int, dict[str, int]] = defaultdict(dict)
    for index, candidate in enumerate(candidates):
        by_input[candidate.input][candidate.system] = index
    systems = sorted({candidate.system for candidate in candidates})
    schedule = [frozenset(pair) for pair in round_robin(rng.sample(systems, len(systems)))]
    meetings = _Meetings(schedule)
    comparisons = []
    for index_of in by_input.values():
        groups = meetings.choose(list(index_of), size, per_input)
        if size == 2 and len(groups) == comb(len(index_of), 2):
            comparisons += _all_pairs(_alike(list(index_of.values()), candidates))
        else:
            for group in groups:
                comparisons.append(_alike([index_of[system] for system in group], candidates))
    _check_connected(systems, list(meetings.of_pair))
    return comparisons


@dataclass
class _Meetings:
    """How often systems have met. Those that have met least meet next."""

    # Pairs that have met equally often take their turns in this order.
    schedule: list[_Pair]
    of_pair: Counter[_Pair] = field(default_factory=Counter)
    of_system: Counter[str] = field(default_factory=Counter)

    def choose(self, systems: list[str], size: int, most: int) -> list[list[str]]:
        """Groups of these systems for one input, until every pair has met or there are `most`."""
        available = set(systems)
        unmet = [pair for pair in self.schedule if pair <= available]
        groups: list[list[str]] = []
        while unmet and len(groups) < most:
            group = sorted(min(unmet, key=self.of_pair.__getitem__))
            while len(group) < min(size, len(systems)):
                others = [system for system in systems if system not in group]
                group.append(min(others, key=partial(self._met_with, group)))
            pairs = {frozenset(pair) for pair in combinations(group, 2)}
            self.of_pair.update(pairs)
            self.of_system.update(group)
            unmet = [pair for pair in unmet if pair not in pairs]
            groups.append(group)
        return groups

    def _met_with(self, group: list[str], system: str) -> tuple[int, int]:
        together = sum(self.of_pair[frozenset((system, member))] for member in group)
        return together, self.of_system[system]


def round_robin(systems: Sequence[str]) -> list[tuple[str, str]]:
    """Every pair, in rounds in which each system has one. The first two rounds link them all."""
    seats: list[str | None] = list(systems)
    if len(seats) % 2:
        seats.insert(0, None)
    pairs = []
    for _ in range(len(seats) - 1):
        for seat in range(len(seats) // 2):
            first = seats[seat]
            second = seats[-1 - seat]
            if first is not None and second is not None:
                pairs.append((first, second))
        # The circle method: the first seat stays, and the others move on by one.
        seats.insert(1, seats.pop())
    return pairs


def _alike(indices: list[int], candidates: Sequence[Candidate]) -> list[list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[candidates[index].appearance].append(index)
    return list(groups.values())


def _all_pairs(outputs: list[list[int]]) -> list[Comparison]:
    """Systems with the same output tie with each other, and meet each rival together."""
    ties = [[alike] for alike in outputs if len(alike) > 1]
    return [list(pair) for pair in combinations(outputs, 2)] + ties


def _check_connected(systems: list[str], pairs: list[_Pair]) -> None:
    if len(systems) < 2:
        raise QgevalError("A comparison takes questions from at least two systems.")
    linked = DisjointSet(systems)
    for pair in pairs:
        linked.merge(*pair)
    for other in systems[1:]:
        if not linked.connected(systems[0], other):
            raise QgevalError(
                f"{systems[0]} and {other} would never be compared, not even through other "
                "systems. Give them the same inputs, compare more of them, or leave one out."
            )
