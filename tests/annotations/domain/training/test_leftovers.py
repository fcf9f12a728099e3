from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotations.models import Job, Training
from qgeval.site.scheduler import prune_checkpoints


@pytest.fixture
def run_in_state(project):
    """Makes a run with a model, and with 400 bytes of checkpoints."""

    def make(state):
        job = Job.objects.create(project=project, kind=Job.Kind.TRAIN, total=1, state=state)
        training = Training.objects.create(project=project, job=job, last_input=0, seen=[])
        folder = Path(default_storage.path(training.folder))
        (folder / "checkpoints" / "step-1").mkdir(parents=True)
        (folder / "checkpoints" / "step-1" / "optimizer.bin").write_bytes(bytes(400))
        (folder / "config.json").touch()
        return job, folder

    return make


def test_only_the_latest_stopped_runs_that_fit_keep_their_checkpoints(run_in_state, monkeypatch):
    monkeypatch.setenv("QGEVAL_CHECKPOINTS_GB", "0.000001")
    states = ("running", "queued", "cancelled", "failed", "cancelled", "failed", "done")
    jobs, folders = zip(*map(run_in_state, states), strict=True)
    # Its worker has not yet noticed.
    jobs[2].chunks.create(ids=[], heartbeat_at=timezone.now())
    prune_checkpoints()
    kept = [(folder / "checkpoints").is_dir() for folder in folders]
    assert kept == [True, True, True, False, True, True, False]
    assert [path.name for path in folders[3].iterdir()] == ["config.json"]
