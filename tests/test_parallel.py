import os
import subprocess
import sys
import threading
from functools import partial

import pytest

from qgeval import parallel
from qgeval.cores import usable_cores
from qgeval.errors import QgevalError
from qgeval.parallel import run_in_parallel


@pytest.fixture(params=["one core", "threads", "processes"])
def workers(request, monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 1 if request.param == "one core" else 2)
    monkeypatch.setattr(threading, "active_count", lambda: 1 if request.param == "processes" else 2)
    return request.param


def take_steps(count, advance):
    for _ in range(count):
        advance()
    return count, os.getpid()


def never_end(advance):
    while True:
        advance()


def refuse(advance):
    raise QgevalError("No such column.")


def test_results_come_in_order_and_every_step_is_reported_here(workers):
    steps = []
    tasks = [partial(take_steps, count) for count in (5, 0, 300, 2)]
    results = run_in_parallel(tasks, lambda: steps.append(threading.current_thread()))
    assert [count for count, _ in results] == [5, 0, 300, 2]
    assert steps == [threading.current_thread()] * 307
    assert (results[0][1] != os.getpid()) == (workers == "processes")


def test_a_tasks_refusal_reaches_the_caller(workers):
    with pytest.raises(QgevalError, match="No such column"):
        run_in_parallel([partial(take_steps, 1), refuse])


def test_cancelling_stops_the_tasks_that_are_running(workers):
    def cancel():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        run_in_parallel([never_end] * 3, cancel)


@pytest.mark.parametrize("asked", ["", "many", "4,2", "9999"])
def test_only_a_smaller_number_of_threads_limits_the_cores(monkeypatch, asked):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    every_core = usable_cores()
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert usable_cores() == every_core
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert usable_cores() == 1


@pytest.mark.slow
def test_a_report_is_the_same_on_one_core_as_on_all(tmp_path, pytestconfig):
    examples = pytestconfig.rootpath / "docs" / "examples"
    command = [sys.executable, "-m", "qgeval", "analyze", examples / "ratings.csv"]
    command += ["--scores", examples / "scores.csv", "--items", examples / "items.csv"]
    files = []
    for threads in ("1", "2"):
        out = tmp_path / threads
        environment = os.environ | {"OMP_NUM_THREADS": threads}
        subprocess.run([*command, "--out", out], env=environment, check=True)
        files.append({path.name: path.read_bytes() for path in out.glob("*.*")})
    assert "report.html" in files[0]
    assert files[0] == files[1]
