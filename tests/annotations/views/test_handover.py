import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotations.domain import large_actions
from annotations.domain.studies import launch, lifecycle
from annotations.models import Job, Membership, Role, Study
from worker.tasks import run_job


@pytest.fixture
def draft(owner, project, add_items, monkeypatch):
    monkeypatch.setattr(large_actions, "MOST_ROWS_IN_A_REQUEST", 1)
    add_items()
    return lifecycle.create_study(owner, project, {"name": "Large"})


def state_of(study):
    return Study.objects.get(pk=study.pk).state


def test_a_large_launch_waits_for_its_job_and_happens_once(draft, signed_in):
    waiting = signed_in.post(f"/studies/{draft.pk}/launch/", follow=True)
    assert (waiting["Refresh"], state_of(draft)) == ("1", "draft")
    job = Job.objects.get()
    assert [run_job(job.pk), run_job(job.pk)] == [True, False]
    assert state_of(draft) == "open"
    assert signed_in.get(f"/jobs/{job.pk}/").url == f"/studies/{draft.pk}/"


def test_a_refusal_is_shown_on_the_waiting_page(owner, draft, signed_in):
    for _ in range(2):
        signed_in.post(f"/studies/{draft.pk}/launch/")
    job = Job.objects.get()
    launch.launch_study(owner, draft)
    run_job(job.pk)
    page = signed_in.get(f"/jobs/{job.pk}/")
    assert "frozen once launched" in page.text
    assert "Refresh" not in page


def test_faulty_settings_are_refused_on_their_form_before_any_job(draft, project, signed_in):
    page = signed_in.post(f"/projects/{project.pk}/trainings/new/", {"model": "/not/offered"})
    assert (page.status_code, Job.objects.exists()) == (400, False)


def test_a_job_has_only_the_rights_that_its_user_has_when_it_runs(draft, project):
    editor, client = User.objects.create_user("editor"), Client()
    member = Membership.objects.create(project=project, user=editor, role=Role.EDITOR)
    client.force_login(editor)
    system = project.systems.first()
    client.post(f"/systems/{system.pk}/delete/")
    Membership.objects.filter(pk=member.pk).update(role=Role.VIEWER)
    run_job(Job.objects.get().pk)
    assert Job.objects.get().state == "failed"
    assert system.items.exists()
    assert client.post(f"/systems/{system.pk}/delete/").status_code == 403
