from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.utils import timezone

from annotations.domain import project_deletion
from annotations.domain.accounts import projects
from annotations.domain.accounts.access import path_to_project, projects_of
from annotations.domain.accounts.member_invitations import invite_member
from annotations.domain.accounts.users import operator
from annotations.domain.items import scores
from annotations.domain.jobs import chunks
from annotations.domain.rating import leaving
from annotations.models import Assignment, Project, Rater, Step
from annotations.models.prolific import Listing
from qgeval.errors import QgevalError
from tests.annotations.archives.whole_project import fill_project
from tests.annotations.world import stage
from tests.bot import Bot


def everything(folder):
    tables = {
        model.__name__: list(model.objects.order_by("pk").values())
        for model in apps.get_models()
        if path_to_project(model)
    }
    return tables, sorted(path for path in Path(folder).rglob("*") if path.is_file())


def test_deleting_takes_all_of_one_project_and_nothing_of_another(
    transactional_db, owner, project, launched, settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT = tmp_path
    launched()
    stage(owner, project)
    before = everything(tmp_path)
    doomed = projects.create_project(owner, {"name": "Doomed"})
    fill_project(owner, doomed)
    stage(owner, doomed)
    invite_member(owner, doomed, {})
    assert len(everything(tmp_path)[1]) > len(before[1]) + 5
    with pytest.raises(QgevalError, match="Close that study"):
        project_deletion.delete_project(owner, doomed, name="Doomed")
    doomed.studies.update(state="closed")
    Listing.objects.update(status="COMPLETED")
    leaving.quit_study(Rater.objects.get(finished_at=None, study__team_tasks=None))
    project_deletion.delete_project(owner, doomed, name="Doomed")
    assert list(projects_of(operator())) == [project]
    monkeypatch.setattr(project_deletion, "_PURGING_SECONDS", -1)
    calls = 0
    while Project.objects.filter(pk=doomed.pk).exists():
        project_deletion.purge_deleted()
        calls += 1
    assert calls > 10
    assert everything(tmp_path) == before


@pytest.mark.parametrize("end", ["they have their code", "they are silent"])
def test_a_rater_at_work_in_a_closed_study_is_waited_for_until(end, owner, project, launched):
    study = launched()
    bot = Bot(study).start()
    project.studies.update(state="closed")
    while bot.criteria:
        bot.rate()
    with pytest.raises(QgevalError, match="r1 is still at work"):
        project_deletion.delete_project(owner, project, name="Project")
    if end == "they have their code":
        assert bot.finish().code
    else:
        yesterday = timezone.now() - timedelta(days=1)
        Assignment.objects.update(active_at=yesterday)
        Step.objects.update(answered_at=yesterday)
    project_deletion.delete_project(owner, project, name="Project")


def test_a_running_job_is_given_time_to_stop(owner, project, add_items):
    add_items()
    job = scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    assert chunks.claim_chunk(job.pk)
    project_deletion.delete_project(owner, project, name="Project")
    project_deletion.purge_deleted()
    job.refresh_from_db()
    assert job.state == "cancelled"
    Project.objects.update(purge_at=timezone.now())
    project_deletion.purge_deleted()
    assert not Project.objects.exists()


def test_the_pages_rename_and_ask_for_the_name_to_delete(signed_in, project):
    at = f"/projects/{project.pk}/"
    assert "أسئلة" in signed_in.post(f"{at}rename/", {"name": "أسئلة"}, follow=True).text
    assert signed_in.post(f"{at}delete/", {"name": "Project"}).status_code == 400
    assert signed_in.post(f"{at}delete/", {"name": "أسئلة"}).url == "/"
    assert signed_in.get(at).status_code == 404
