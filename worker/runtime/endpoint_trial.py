"""Trying a few of a run's requests first, so that a run in which they all fail stops early."""

from collections import Counter
from collections.abc import Iterable

TRIAL_SIZE = 20


def trial_places(total: int) -> set[int]:
    """From the first to the last, since neighbours share a subject that a filter may block."""
    steps = range(TRIAL_SIZE if total else 0)
    return {step * (total - 1) // (TRIAL_SIZE - 1) for step in steps}


def reason_to_stop(tried: Iterable[str], stored: Iterable[str]) -> str:
    """The trial's commonest fault, or nothing if the run should go on.

    Both give a fault for each request. It is empty where the request succeeded or was declined,
    as that says nothing against the others. `stored` covers the whole run, without sending any.
    Faults need not be equal, since services put the request's id in them.
    """
    faults: Counter[str] = Counter()
    for fault in tried:
        if not fault:
            return ""
        faults[fault] += 1
    # Some inputs never become a request, and the few others would be too little to go by.
    if faults.total() < TRIAL_SIZE // 2 or not all(stored):
        return ""
    [(commonest, _)] = faults.most_common(1)
    return commonest
