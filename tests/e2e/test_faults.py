"""A short run of `benchmarks.faults`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.faults.machine import lacking
from harness.faults.trial import FULL_DISK, run_trial

HASTY = {
    "DJANGO_SETTINGS_MODULE": "tests.e2e.hasty_settings",
    "PYTHONPATH": str(Path(__file__).parents[2]),
}


def test_nothing_is_lost_or_doubled_and_all_resumes_on_both_stacks():
    if needs := lacking():
        pytest.skip(f"the fault suite needs {' and '.join(needs)}")
    plans = {
        True: ["models worker", "web server", FULL_DISK],
        False: ["Redis", "PostgreSQL", "models worker", FULL_DISK],
    }
    # Side by side, since a trial mostly waits.
    with ThreadPoolExecutor() as pool:
        trials = [
            pool.submit(run_trial, faults, embedded=embedded, study_size=2, **HASTY)
            for embedded, faults in plans.items()
        ]
    for figures, flaws in (trial.result() for trial in trials):
        assert flaws == dict.fromkeys(flaws, 0)
        assert figures["requests that failed and were sent again"] > 0
        assert set(figures["screens by design"]) == {"Likert", "pairwise", "team"}
        assert figures["final responses acknowledged"] > 0
        assert set(figures["jobs"]) == {"generate", "score", "compare", "report"}
