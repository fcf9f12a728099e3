from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import TypeVar

Result = TypeVar("Result")


def length_batches(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Indices grouped by similar length, so that little is spent on padding.

    A padded batch holds at most `max_tokens`, unless one sequence alone is longer. The longest
    come first: if memory is going to run out, it does so at once.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, max_tokens // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def even_batches(lengths: Sequence[int], max_tokens: int, at_once: int) -> list[list[int]]:
    """Like `length_batches`, but cut so that threads which run `at_once` finish together."""
    batches = list(length_batches(lengths, max_tokens))
    if at_once == 1:
        return batches
    wanted = at_once * ceil(len(batches) / at_once)

    def suffices(budget: int) -> bool:
        return len(list(length_batches(lengths, budget))) <= wanted

    smallest_budget = bisect_left(range(max_tokens), True, key=suffices)
    return list(length_batches(lengths, smallest_budget))


def run_batches(
    run: Callable[[list[int]], Sequence[Result]], batches: Sequence[list[int]], at_once: int
) -> dict[int, Result]:
    """The result for each index. `run` gives those of one batch, in its order."""
    if at_once == 1:
        outputs = [run(batch) for batch in batches]
    else:
        with ThreadPoolExecutor(at_once) as threads:
            outputs = list(threads.map(run, batches))
    results: dict[int, Result] = {}
    for batch, output in zip(batches, outputs, strict=True):
        results.update(zip(batch, output, strict=True))
    return results
