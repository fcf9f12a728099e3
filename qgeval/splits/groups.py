"""Rows that must stay in one split, and holding out a tenth of them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from scipy.cluster.hierarchy import DisjointSet

T = TypeVar("T")

_HELD_OUT = 0.1


def split_linked(
    rows: Sequence[T],
    keys: Callable[[T], list[str]],
    seed: int,
    *,
    may_validate: Callable[[T], bool] | None = lambda row: True,
    may_test: Callable[[T], bool] | None = lambda row: True,
) -> tuple[list[T], list[T], list[T]] | None:
    """Training, validation and test rows that share no key; None if there are no three such.

    A split takes only the groups whose rows all may go into it. With None, it is left empty.
    """
    left = dict(enumerate(_linked_groups(rows, keys, seed)))
    target = _HELD_OUT * len(rows)
    validation: list[T] = []
    test: list[T] = []
    if may_test:
        most = len(left) - 1
        if may_validate:
            most = min(len(left) - 2, len(_allowed(left, may_validate)) - 1)
        if not (test := _take(left, _allowed(left, may_test), target, most)):
            return None
    if may_validate:
        validation = _take(left, _allowed(left, may_validate), target, len(left) - 1)
        if not validation:
            return None
    return [row for group in left.values() for row in group], validation, test


def _linked_groups(rows: Sequence[T], keys: Callable[[T], list[str]], seed: int) -> list[list[T]]:
    """Rows that share a key, directly or through others, in an order that the seed decides."""
    links = DisjointSet()
    firsts = []
    for row in rows:
        first, *others = keys(row)
        firsts.append(first)
        links.add(first)
        for key in others:
            links.add(key)
            links.merge(first, key)
    groups: dict[str, list[T]] = defaultdict(list)
    for row, first in zip(rows, firsts, strict=True):
        groups[links[first]].append(row)

    def lot(root: str) -> bytes:
        return hashlib.sha256(ascii((seed, min(links.subset(root)))).encode()).digest()

    return [groups[root] for root in sorted(groups, key=lot)]


def _allowed(groups: dict[int, list[T]], may_go: Callable[[T], bool]) -> list[int]:
    return [number for number, group in groups.items() if all(map(may_go, group))]


def _take(groups: dict[int, list[T]], allowed: list[int], target: float, most: int) -> list[T]:
    """Remove up to `most` groups that bring the count nearer to `target`, or else the smallest."""
    if most < 1 or not allowed:
        return []
    taken: list[T] = []
    for number in allowed:
        if most and len(taken) + len(groups[number]) / 2 < target:
            taken += groups.pop(number)
            most -= 1
    return taken or groups.pop(min(allowed, key=lambda number: len(groups[number])))
