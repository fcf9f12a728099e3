import os
import subprocess
import sys

import pytest

from qgeval import cores
from worker.runtime.devices import batches_at_once, engine_threads


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(cores, "_system_cores", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def test_busy_workers_divide_the_cores(eight_cores, tmp_path, monkeypatch):
    monkeypatch.setenv(cores.BUSY_WORKERS, str(tmp_path))
    with cores.counted_as_busy():
        assert (cores.usable_cores(), batches_at_once("cpu")) == (8, 4)
        (tmp_path / "another worker").touch()
        assert (cores.usable_cores(), batches_at_once("cpu")) == (4, 2)
    assert list(tmp_path.iterdir()) == [tmp_path / "another worker"]


@pytest.mark.parametrize(("asked", "batches", "each"), [(1, 1, 1), (2, 2, 1), (6, 3, 2), (9, 4, 2)])
def test_the_engine_takes_no_more_than_is_asked(eight_cores, monkeypatch, asked, batches, each):
    monkeypatch.setenv("OMP_NUM_THREADS", str(asked))
    assert engine_threads("cpu") == {"inter_threads": batches, "intra_threads": each}


def test_threads_are_told_not_to_spin_before_numpy_loads_unless_the_user_chose():
    code = (
        "import os, sys, qgeval; print('numpy' in sys.modules, "
        "os.environ['OMP_WAIT_POLICY'], os.environ['OPENBLAS_THREAD_TIMEOUT'])"
    )
    environment = os.environ | {"OPENBLAS_THREAD_TIMEOUT": "20"}
    del environment["OMP_WAIT_POLICY"]
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == ["False", "PASSIVE", "20"]
