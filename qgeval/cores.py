"""How this process uses the processor's cores, and shares them with others."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

# Set by `qgeval serve`: a folder with a file for each of its workers that is running a job.
BUSY_WORKERS = "QGEVAL_BUSY_WORKERS"

# By default a library's waiting threads spin, and take the core from the one that they wait for.
_WITHOUT_SPINNING = {
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "TOKENIZERS_PARALLELISM": "false",
}


def stop_spinning() -> None:
    """Libraries read these when they are loaded. What the user has set stays."""
    for name, value in _WITHOUT_SPINNING.items():
        os.environ.setdefault(name, value)


def allowed_cores() -> int:
    """Those that the system allows this process, unless `OMP_NUM_THREADS` asks for fewer."""
    allowed = _system_cores()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, max(int(asked), 1)) if asked.isdigit() else allowed


def usable_cores() -> int:
    """This process's share at the moment: workers that are running jobs divide the cores."""
    folder = os.environ.get(BUSY_WORKERS)
    busy = len(list(Path(folder).glob("*"))) if folder else 1
    share = max(_system_cores() // max(busy, 1), 1)
    return min(share, allowed_cores())


@contextmanager
def counted_as_busy() -> Iterator[None]:
    """Makes the other workers of `qgeval serve` leave this one its share."""
    folder = os.environ.get(BUSY_WORKERS)
    if not folder:
        yield
        return
    marker = Path(folder, str(os.getpid()))
    # The folder may have been cleared away, or its disk be full. Neither should stop a job.
    with suppress(OSError):
        marker.touch()
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


@cache
def _system_cores() -> int:
    # joblib loads numpy, which must come after `stop_spinning`.
    from joblib import cpu_count

    return int(cpu_count())
