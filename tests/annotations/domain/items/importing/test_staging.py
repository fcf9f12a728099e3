import io
import threading
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from annotations.domain.accounts.access import projects_of
from annotations.domain.accounts.projects import create_project
from annotations.domain.items import item_storage, scores
from annotations.domain.items.importing import imported_studies, pending, staging
from annotations.domain.items.importing.imports import ImportSettings, import_files, read_and_check
from annotations.domain.items.systems import delete_system
from annotations.domain.jobs import chunks, job_control
from annotations.domain.project_deletion import delete_project, purge_deleted
from annotations.models import (
    ImportedResponse,
    Item,
    Job,
    Project,
    Role,
    Score,
    StagedUpload,
    Study,
    System,
)
from qgeval.errors import QgevalError
from qgeval.tables.source import Upload
from tests.bot import items_table
from worker.tasks import run_job

RATINGS = "input_id,system,rater,a,b\nin0,alpha,r,1,2\nin1,beta,r,3,4\n"


def file(text):
    return Upload("file.csv", io.BytesIO(text.encode()))


@pytest.fixture
def stage(owner, project, add_items):
    add_items()
    return lambda: staging.stage_files(owner, project, [file(RATINGS)], {"kind": "ratings"})


@pytest.fixture
def large(monkeypatch):
    """Makes a few rows take the way of millions."""
    monkeypatch.setitem(staging._SMALL_BYTES, "ratings", 0)
    monkeypatch.setattr(pending, "ROWS_AT_ONCE", 1)
    monkeypatch.setattr(imported_studies, "ROWS_AT_ONCE", 1)


def queue_import(owner, upload):
    run_job(upload.job_id)
    return staging.import_upload(owner, upload, {})


def in_another_connection(work):
    results = []

    def run():
        try:
            results.append(work())
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    return results[0]


def test_importing_twice_adds_one_study_and_leaves_no_file(stage, owner):
    upload = stage()
    assert default_storage.exists(f"{upload.folder}/0")
    first, second = (staging.import_upload(owner, upload, {}).result for _ in range(2))
    assert first == second
    assert first["study_id"] == Study.objects.get().pk
    assert not default_storage.exists(upload.folder)


def test_old_uploads_and_orphaned_files_are_cleaned_up(stage):
    old, orphan, fresh = stage(), stage(), stage()
    long_ago = timezone.now() - staging.KEPT_FOR - timedelta(minutes=1)
    StagedUpload.objects.filter(pk=old.pk).update(created_at=long_ago)
    orphan.delete()
    staging.clean_uploads()
    assert list(StagedUpload.objects.all()) == [fresh]
    kept = [default_storage.exists(one.folder) for one in (old, orphan, fresh)]
    assert kept == [False, False, True]


def test_a_job_acts_only_while_its_user_may_edit(stage, large, owner, project):
    upload = queue_import(owner, stage())
    with pytest.raises(QgevalError, match="still being read"):
        staging.import_upload(owner, upload, {})
    project.memberships.update(role=Role.VIEWER)
    with pytest.raises(PermissionDenied):
        staging.upload_summary(owner, upload)
    run_job(upload.job_id)
    assert "no longer edit" in Job.objects.get(pk=upload.job_id).error
    assert not Study.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_large_import_is_unseen_and_holds_no_lock_until_it_is_whole(
    add_items, large, owner, project
):
    add_items()
    seen = []

    def look():
        Project.objects.filter(pk=project.pk).update(name="Written meanwhile")
        return ImportedResponse.objects.count(), project.studies.count(), projects_of(owner).count()

    ready = read_and_check(project, [file(RATINGS)], ImportSettings(kind="ratings"))
    with ready.prepared(lambda done: seen.append(in_another_connection(look))):
        pass
    assert seen[-2:] == [(3, 0, 1), (4, 0, 1)]
    purge_deleted()
    assert (ImportedResponse.objects.count(), Project.objects.count()) == (0, 1)


@pytest.mark.django_db(transaction=True)
def test_an_abandoned_import_leaves_none_of_its_passages(large, owner, project):
    header = "input_id,context,system,question\n"
    import_files(owner, project, [file(f"{header}1,Old,a,Why?\n")], {"kind": "items"})
    rows = f"{header}1,Old,b,Who?\n2,Old,b,When?\n3,Private,b,How?\n"
    with read_and_check(project, [file(rows)], ImportSettings(kind="items")).prepared():
        assert project.passages.count() == 2
    purge_deleted()
    assert [passage.text for passage in project.passages.all()] == ["Old"]
    assert (Item.objects.get().question, Project.objects.count()) == ("Why?", 1)


@pytest.mark.django_db(transaction=True)
def test_a_job_cancelled_midway_adds_nothing_and_its_retry_adds_all_once(
    stage, large, owner, project, monkeypatch
):
    upload = queue_import(owner, stage())
    report = chunks.report_progress

    def cancel_after_two(chunk, done, total):
        if (done, total) == (2, 4):
            job_control.cancel_job(owner, upload.job)
        report(chunk, done, total)

    with monkeypatch.context() as patch:
        patch.setattr(chunks, "report_progress", cancel_after_two)
        run_job(upload.job_id)
    assert (ImportedResponse.objects.count(), project.studies.count()) == (2, 0)
    job_control.retry_job(owner, upload.job)
    assert (run_job(upload.job_id), run_job(upload.job_id)) == (True, False)
    purge_deleted()
    assert ImportedResponse.objects.count() == project.studies.get().imported_responses.count() == 4


@pytest.mark.django_db(transaction=True)
def test_many_scores_replace_and_join_earlier_ones_as_few_do(add_items, large, owner, project):
    add_items()
    first = file("input_id,system,m\nin0,alpha,1\nin0,beta,2\n")
    second = file("input_id,system,m,n\nin0,beta,4,\nin1,beta,8,5\n")
    import_files(owner, project, [first], {"kind": "scores"})
    done = import_files(owner, project, [second], {"kind": "scores"})
    assert str(done) == "Imported 3 scores. Earlier scores replaced: 1."
    purge_deleted()
    means = {one["name"]: one["means"] for one in scores.score_summary(project)}
    assert means == {"m": {"alpha": 1, "beta": 6}, "n": {"beta": 5}}
    assert Score.objects.count() == 4


@pytest.mark.django_db(transaction=True)
def test_scores_stored_during_a_large_import_are_not_lost(add_items, large, owner, project):
    add_items()
    settings, rows = {"kind": "scores"}, "input_id,system,m\nin0,alpha,1\n"
    ready = read_and_check(project, [file(f"{rows}in0,beta,2\n")], ImportSettings(**settings))
    with ready.prepared() as add:
        import_files(owner, project, [file(rows.replace("in0", "in3"))], settings)
        with pytest.raises(QgevalError, match="changed during the import"), transaction.atomic():
            add()
    assert item_storage.items_of(project).get(scores__metric__project=project).input.key == "in3"


def test_of_two_imports_that_race_the_second_adds_nothing(project):
    rows = "input_id,context,system,question\n1,Text,a,Why?\n"
    first, second = (
        read_and_check(project, [file(text)], ImportSettings(kind="items"))
        for text in (rows, rows.replace("Why", "Who") + "2,More,b,How?\n")
    )
    with first.prepared() as add, transaction.atomic():
        add()
    refused = pytest.raises(QgevalError, match="changed during the import")
    with refused, second.prepared() as add, transaction.atomic():
        add()
    assert (item_storage.items_of(project).get().question, project.passages.count()) == ("Why?", 1)


@pytest.mark.django_db(transaction=True)
def test_many_items_are_unseen_until_whole_and_then_as_if_they_were_few(
    add_items, owner, project, monkeypatch
):
    def items_in(one):
        return [
            item for _, item in item_storage.item_records(item_storage.items_of(one).order_by("pk"))
        ]

    first, all_ = items_table(2, "ab"), items_table(3, "abc")
    few = create_project(owner, {"name": "Few"})
    for table in (first, all_):
        import_files(owner, few, [table], {"kind": "items"})
    add_items(first)
    monkeypatch.setattr(pending, "ROWS_AT_ONCE", 1)
    with read_and_check(project, [all_], ImportSettings(kind="items")).prepared():
        assert (project.inputs.count(), project.systems.count(), len(items_in(project))) == (
            2,
            2,
            4,
        )
        assert Item.objects.count() == 18
        with pytest.raises(QgevalError, match="has no item"):
            import_files(owner, project, [file("id,system,m\nin0,c,1\n")], {"kind": "scores"})
    assert add_items(all_).count == 5
    purge_deleted()
    assert items_in(project) == items_in(few)
    assert (Item.objects.count(), project.inputs.count(), System.objects.count()) == (18, 3, 6)


@pytest.mark.django_db(transaction=True)
def test_an_import_that_falls_silent_is_purged_within_minutes_and_cannot_finish(
    add_items, large, owner, project
):
    add_items()
    with read_and_check(project, [file(RATINGS)], ImportSettings(kind="ratings")).prepared() as add:
        purge_deleted()
        assert ImportedResponse.objects.count() == 4
        Project.objects.update(purge_at=F("purge_at") - timedelta(minutes=3))
        purge_deleted()
        delete_system(owner, project.systems.get(name="alpha"))
        with pytest.raises(QgevalError, match="stood still"), transaction.atomic():
            add()
    assert not Study.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_project_is_purged_along_with_what_an_import_left(add_items, large, owner, project):
    add_items()
    with read_and_check(project, [file(RATINGS)], ImportSettings(kind="ratings")).prepared():
        delete_project(owner, project, name=project.name)
    purge_deleted()
    assert not Project.objects.exists()
