"""The order in which each rater sees a comparison's questions, since raters favour the first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from random import Random
from typing import NamedTuple, TypeVar

from qgeval.allocation.dealing import Workloads

T = TypeVar("T")


class Order(NamedTuple):
    """One way to show a comparison. Each is a task of its own."""

    task: int
    # For each position, the systems that wrote its question.
    systems: list[list[str]]

    def precedences(self) -> Iterator[tuple[str, str]]:
        """Each pair of systems, with the one that is shown earlier first."""
        for earlier, later in combinations(self.systems, 2):
            yield from product(earlier, later)


def arrangements(outputs: list[T]) -> list[list[T]]:
    """Every rotation and its reverse: each output takes each position, and each side of another."""
    if len(outputs) == 2:
        return [outputs, outputs[::-1]]
    rotations = [outputs[start:] + outputs[:start] for start in range(len(outputs))]
    return rotations + [rotation[::-1] for rotation in rotations]


def balance_orders(
    workloads: Workloads,
    orders: Mapping[int, Sequence[Order]],
    rng: Random,
    *,
    dealt_before: Iterable[int] = (),
) -> Workloads:
    """Replace each comparison in the workloads by the task of one of its `orders`.

    Each time, the order is taken that most evens out which system of a pair comes first, and then
    the one that this comparison has had least. `dealt_before` lists the tasks of earlier workloads.
    """
    uses = Counter(dealt_before)
    came_first: Counter[tuple[str, str]] = Counter()
    for own in orders.values():
        for order in own:
            came_first.update(dict.fromkeys(order.precedences(), uses[order.task]))

    def cost(order: Order) -> tuple[int, int, float]:
        lead = sum(came_first[a, b] - came_first[b, a] for a, b in order.precedences())
        return lead, uses[order.task], rng.random()

    dealt = [(number, list(comparisons)) for number, comparisons in workloads]
    slots = defaultdict(list)
    for _, comparisons in dealt:
        for at, comparison in enumerate(comparisons):
            slots[comparison].append((comparisons, at))
    # One that stands for several pairs of systems cannot suit them all. Later ones make up for it.
    for comparison in sorted(slots, key=lambda one: -_count_pairs(orders[one][0])):
        for tasks, at in slots[comparison]:
            chosen = min(orders[comparison], key=cost)
            uses[chosen.task] += 1
            came_first.update(chosen.precedences())
            tasks[at] = chosen.task
    return dealt


def _count_pairs(order: Order) -> int:
    return len(list(order.precedences()))
