import errno
import time
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.db.models import F

from annotations.domain.items import scores, systems
from annotations.domain.jobs import chunks, job_control
from annotations.models import Chunk, Item, Job, Score
from qgeval.errors import QgevalError
from qgeval.site import scheduler
from qgeval.specs.manifest import MetricInfo
from tests.bot import items_table
from worker import tasks
from worker.tasks import run_job


@pytest.fixture
def job(owner, project, add_items, monkeypatch):
    """Scores ten items in three chunks; a fourth makes the systems' figures."""
    monkeypatch.setattr(scores, "ITEMS_PER_CHUNK", 4)
    add_items()
    return scores.start_scoring(owner, project, {"metrics": ["rouge_l"]})


def drain(job):
    while run_job(job.pk):
        pass
    job.refresh_from_db()
    return job.state, job.done


def worker_goes_silent():
    Chunk.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(minutes=5))
    chunks.revive_jobs()


def test_a_job_runs_in_chunks_and_surplus_messages_do_nothing(job, project):
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.done, Score.objects.count()) == ("running", 4, 4)
    assert drain(job) == ("done", 10)
    assert not run_job(job.pk)
    assert Score.objects.count() == 10
    assert project.systems.first().figures["items"] == 5


def test_two_workers_get_different_chunks(job):
    assert chunks.claim_chunk(job.pk).ids != chunks.claim_chunk(job.pk).ids


def test_a_silent_workers_chunk_runs_again_and_its_late_write_is_refused(job):
    lost = chunks.claim_chunk(job.pk)
    assert drain(job) == ("running", 6)
    worker_goes_silent()
    again = chunks.claim_chunk(job.pk)
    assert again.ids == lost.ids
    with pytest.raises(chunks.Superseded), chunks.finishing(lost):
        pytest.fail("A superseded attempt must not get to write.")
    chunks.fail_chunk(lost, "A superseded attempt cannot fail the job either.")
    worker_goes_silent()
    assert drain(job) == ("done", 10)


def test_a_heartbeat_keeps_the_claim(job):
    chunk = chunks.claim_chunk(job.pk)
    Chunk.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(minutes=5))
    chunks.keep_claim(chunk)
    chunks.revive_jobs()
    assert chunks.claim_chunk(job.pk).pk != chunk.pk


@pytest.mark.parametrize(("is_alive", "state"), [(True, "running"), (False, "waiting")])
def test_after_an_outage_only_a_dead_worker_loses_its_claim(job, monkeypatch, is_alive, state):
    def while_the_scheduler_waits(seconds):
        if is_alive:
            chunks.keep_claim(chunk)

    chunk = chunks.claim_chunk(job.pk)
    Chunk.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(minutes=5))
    monkeypatch.setattr(time, "sleep", while_the_scheduler_waits)
    scheduler._revive_jobs()
    assert Chunk.objects.get(pk=chunk.pk).state == state


def run_slowly(job, monkeypatch):
    """Runs a chunk that outlasts several heartbeats, and returns the state that it ends in."""

    def slow_step(chunk):
        time.sleep(0.4)
        with chunks.finishing(chunk):
            pass

    monkeypatch.setattr(job_control, "HEARTBEAT", timedelta(seconds=0.02))
    monkeypatch.setitem(tasks._RUNNERS, Job.Kind.SCORE, slow_step)
    run_job(job.pk)
    return job.chunks.earliest("pk").state


def test_a_job_that_other_connections_cannot_see_is_not_interrupted(job, monkeypatch):
    assert run_slowly(job, monkeypatch) == "done"


def test_a_heartbeat_that_fails_interrupts_nothing(transactional_db, job, monkeypatch, caplog):
    def unreachable(chunk):
        raise OperationalError("connection refused")

    monkeypatch.setattr(chunks, "keep_claim", unreachable)
    assert run_slowly(job, monkeypatch) == "done"
    assert "A heartbeat was not stored" in caplog.text


def test_a_chunk_that_keeps_killing_workers_fails_the_job(job):
    for _ in range(chunks.MOST_LOSSES):
        chunks.claim_chunk(job.pk)
        worker_goes_silent()
    job.refresh_from_db()
    assert job.state == "failed"
    assert "short of memory" in job.error


def test_a_lost_message_is_sent_again(job, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as sent:
        chunks.revive_jobs()
    assert not sent
    Job.objects.update(woken_at=F("woken_at") - timedelta(minutes=5))
    with django_capture_on_commit_callbacks() as sent:
        chunks.revive_jobs()
    assert len(sent) == 1


def test_cancel_keeps_what_is_stored_and_retry_does_the_rest(job, owner):
    run_job(job.pk)
    job_control.cancel_job(owner, job)
    assert drain(job) == ("cancelled", 4)
    job_control.retry_job(owner, job)
    assert drain(job) == ("done", 10)
    with pytest.raises(QgevalError, match="already ended"):
        job_control.cancel_job(owner, job)


def test_a_waiting_job_says_when_no_worker_is_alive(job, signed_in, project):
    assert b"No worker is running" in signed_in.get(f"/projects/{project.pk}/jobs/").content
    job_control.signal_alive(["models"])
    assert b"No worker is running" not in signed_in.get(f"/projects/{project.pk}/jobs/").content


def test_scores_with_different_signatures_are_never_mixed(job, project):
    drain(job)
    first = Item.objects.first().pk
    scores.store_scores(project, "rouge_l", MetricInfo(signature="newer"), {first: (0.5, "")})
    (summary,) = scores.score_summary(project)
    assert (summary["signature"], summary["scored"]) == ("newer", 1)
    assert Score.objects.count() == 11


def test_a_reference_is_not_scored_against_itself(owner, project, add_items):
    add_items(items_table(2).assign(reference_2=["Hidden reference 0?", ""] * 2).iloc[[0, 3]])
    systems.add_references(owner, project)
    drain(scores.start_scoring(owner, project, {"metrics": ["rouge_l"]}))
    own = Score.objects.filter(item__system__name="references").order_by("item")
    assert [(score.value, score.note) for score in own][1:] == [(None, "no reference")]


@pytest.mark.parametrize("model", ["/etc", "../models", "https://example.org/m", "endpoint:none"])
def test_a_researcher_cannot_name_a_folder_or_an_address(owner, project, add_items, model):
    add_items()
    with pytest.raises(QgevalError, match="operator"):
        systems.add_model(owner, project, name="", values={"model": model})
    with pytest.raises(QgevalError, match="operator"):
        scores.start_scoring(owner, project, {"metrics": ["qa_loss"], "models": {"reader": model}})


def test_a_model_that_cannot_load_fails_the_job_with_the_reason(
    owner, project, add_items, tmp_path, monkeypatch
):
    add_items()
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", str(tmp_path))
    job = systems.add_model(owner, project, name="empty", values={"model": str(tmp_path)})
    assert drain(job) == ("failed", 0)
    assert str(tmp_path) in job.error


def test_a_full_disk_costs_a_job_nothing(job, monkeypatch, transactional_db):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(chunks, "HEARTBEAT", timedelta(0))
    with monkeypatch.context() as full:
        full.setattr(scores, "store_scores", no_room)
        assert all(run_job(job.pk) for _ in range(chunks.MOST_LOSSES + 1))
    assert drain(job) == ("done", 10)


def test_only_the_chunks_of_jobs_long_done_are_pruned(job):
    run_job(job.pk)
    Chunk.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(days=2))
    chunks.prune_chunks()
    assert Chunk.objects.count() == 4
    drain(job)
    chunks.prune_chunks()
    assert job.chunks.count() == 3


def test_a_stopped_generation_keeps_its_error_until_it_is_started_anew(
    owner, project, add_items, signed_in
):
    add_items()
    model = {"model": "google/flan-t5-small"}
    failed, cancelled = (systems.add_model(owner, project, name=n, values=model) for n in "AB")
    chunks.fail_chunk(chunks.claim_chunk(failed.pk), "Out of memory")
    job_control.cancel_job(owner, cancelled)
    systems.add_model(owner, project, name="C", values=model)
    page = signed_in.get(f"/projects/{project.pk}/systems/").text
    assert ("Out of memory" in page, page.count(">Retry<")) == (True, 2)
    systems.complete_system(owner, failed.system)
    page = signed_in.get(f"/projects/{project.pk}/systems/").text
    assert ("Out of memory" in page, page.count(">Retry<")) == (False, 1)


def test_a_failed_scoring_stays_in_view_while_others_run(job, owner, project):
    chunks.fail_chunk(chunks.claim_chunk(job.pk), "Out of memory")
    other = scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    assert list(job_control.open_jobs(project, Job.Kind.SCORE)) == [other, job]
    again = scores.start_scoring(owner, project, {"metrics": ["rouge_l"]})
    assert list(job_control.open_jobs(project, Job.Kind.SCORE)) == [again, other]


def test_cancelling_frees_the_worker_in_the_middle_of_a_long_step(
    transactional_db, job, owner, monkeypatch
):
    def long_step(chunk):
        job_control.cancel_job(owner, job)
        deadline = time.monotonic() + 20
        while time.monotonic() < deadline:
            with suppress(Exception):
                time.sleep(0.01)
        pytest.fail("The work went on.")

    monkeypatch.setattr(job_control, "HEARTBEAT", timedelta(seconds=0.05))
    with monkeypatch.context() as patch:
        patch.setitem(tasks._RUNNERS, Job.Kind.SCORE, long_step)
        assert drain(job) == ("cancelled", 0)
    job_control.retry_job(owner, job)
    assert drain(job) == ("done", 10)
