"""A project with something behind every kind of id, and with text that must not get out."""

import socket
from contextlib import closing
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from annotations.domain import power_plans
from annotations.domain.accounts import member_invitations, users
from annotations.domain.accounts.projects import create_project
from annotations.domain.archives import moving
from annotations.domain.items import scores, systems
from annotations.domain.items.importing import staging
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import calibrations, reports
from annotations.domain.studies import invitations, launch, lifecycle
from annotations.domain.team import adjudication, annotators
from annotations.domain.training import trainings
from annotations.models import Role
from annotations.panels.prolific import drafts, payments, quotes, sync, tokens
from qgeval.tables.source import Upload
from tests.annotations.panels.fake_prolific import TOKEN, FakeProlific
from tests.annotator import Annotator, team_of
from tests.bot import Bot, items_table
from tests.worker.calibration.simulated import study as simulated
from worker.tasks import run_job

EXAMPLE = {"context": "Text", "question": "Why?", "expected": {"fluency": [5]}}
EVERY_LIST = {
    "gold": [EXAMPLE],
    "practice": [EXAMPLE],
    "comprehension": [{"question": "Ready?", "options": ["Yes", "No"], "correct": "Yes"}],
    "questionnaire": [{"question": "Age?"}],
}


@pytest.fixture
def world(transactional_db, owner, settings, tmp_path, monkeypatch):
    """The product can reach a fake Prolific, and no other host."""
    fake, connect = FakeProlific(), socket.create_connection

    def only_the_fake(address, *args, **kwargs):
        assert tuple(address) == fake.server.server_address
        return connect(address, *args, **kwargs)

    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("QGEVAL_PROLIFIC_API_URL", f"{fake.url}/api/v1")
    monkeypatch.setenv("QGEVAL_PROLIFIC_KEYS_URL", f"{fake.url}/.well-known/study/jwks.json")
    monkeypatch.setattr(socket, "create_connection", only_the_fake)
    with closing(fake):
        yield _build(owner, fake)


def stage(user, project):
    table = items_table(1, ["staged"]).assign(question="EDITORS-staged?").to_csv(index=False)
    file = Upload("more.csv", BytesIO(table.encode()))
    return staging.stage_files(user, project, [file], {"kind": "items"})


def _build(owner, fake):
    project = create_project(owner, {"name": "MEMBERS-project"})
    w = SimpleNamespace(owner=owner, project=project, fake=fake)
    for role in (Role.VIEWER, Role.EDITOR):
        user = users.add_user(role.name.lower())
        setattr(w, user.username, project.memberships.create(user=user, role=role))
    w.member = project.memberships.create(user=users.add_user("MEMBERS-name"), role=Role.VIEWER)
    w.invitation, w.join_link = member_invitations.invite_member(
        owner, project, {"email": "OWNERS-invited@example.org"}
    )
    _add_material(w)
    _add_studies(w)
    _add_team(w)
    _add_prolific(w, fake)
    settings = {"formats": ["csv", "bundle"], "resamples": 200}
    w.report = _done(reports.start_report(owner, w.study, settings))
    w.calibration = _done(
        calibrations.start_calibration(owner, w.imported, {"metrics": [], "folds": 2})
    )
    w.archive = moving.start_export(owner, project)
    run_job(w.archive.pk)
    return w


def _add_material(w):
    items, ratings = simulated(12, first=10)
    import_files(w.owner, w.project, [items], {"kind": "items"})
    done = import_files(w.owner, w.project, [ratings], {"kind": "ratings"})
    w.imported = w.project.studies.get(pk=done.study_id)
    rated = items_table(2, ("MEMBERS-alpha", "MEMBERS-beta"))
    import_files(w.owner, w.project, [rated], {"kind": "items"})
    w.input = w.project.inputs.last()
    w.system = w.project.systems.get(name="MEMBERS-alpha")
    scoring = scores.start_scoring(w.owner, w.project, {"metrics": ["chrf"]})
    while run_job(scoring.pk):
        pass
    # No worker takes these two, so no model is loaded.
    model = {"model": "google-t5/t5-small"}
    w.job = systems.add_model(w.owner, w.project, name="waiting", values=model)
    w.training = trainings.start_training(w.owner, w.project, name="tuned", values=model)
    w.upload = stage(w.owner, w.project)


def _add_studies(w):
    w.draft = _draft(w, systems=["a", "b"], **EVERY_LIST)
    _done(power_plans.start_plan(w.owner, w.draft, {"inputs": 5}))
    w.study = _launched(w, panel="generic", return_url="https://example.org/EDITORS-url")
    for value in (2, 4):
        bot = Bot(w.study, f"?participantId=EDITORS-id{value}").start()
        bot.rate(value, _comment="MEMBERS-comment").finish(value)
    w.rater = w.study.raters.first()
    w.rater_token = Bot(w.study, "?participantId=EDITORS-own").start().home.split("/")[2]
    w.by_invitation = _launched(w, panel="invitations")
    invitations.invite(w.owner, w.by_invitation, ["EDITORS-invitee"])


def _add_team(w):
    """The first two disagree on two tasks, of which one is adjudicated. The third has not begun."""
    names = ("EDITORS-ana", "EDITORS-omar")
    w.team = launch.launch_study(w.owner, _draft(w, **team_of(*names)))
    for value, name in enumerate(names, 2):
        annotator = Annotator(w.team, name, w.owner).start().rate(value).rate(value)
    w.annotator_token = annotator.home.split("/")[2]
    annotators.add_annotator(w.owner, w.team, values={"name": "EDITORS-new", "all_tasks": False})
    w.adjudication = w.team.team_tasks.filter(disagrees=True).first()
    adjudication.record_responses(w.owner, w.adjudication, {"fluency": 3})


def _add_prolific(w, fake):
    tokens.set_token(w.owner, w.project, TOKEN)
    w.prolific = _launched(w, panel="prolific")
    drafts.write_draft(w.owner, w.prolific)
    quote = quotes.quote_publishing(w.owner, w.prolific)
    payments.confirm_payment(w.owner, w.prolific, quote.pk, total=quote.total)
    submission = fake.accept("EDITORS0participant")
    bot = Bot(w.prolific, "?" + urlencode(fake.parameters(submission))).start().finish()
    fake.complete(submission, bot.code)
    sync.sync_now(w.owner, w.prolific)
    w.payment = quotes.quote_approval(w.owner, w.prolific, ())


def _draft(w, **settings):
    design = {"name": "MEMBERS-study", "criteria": ["fluency"], "attention_checks": 0}
    design |= {"systems": ["MEMBERS-alpha", "MEMBERS-beta"], "ratings_per_item": 4}
    return lifecycle.create_study(w.owner, w.project, design | settings)


def _launched(w, **recruiting):
    return launch.launch_study(w.owner, _draft(w, recruiting=recruiting))


def _done(row):
    run_job(row.job_id)
    row.refresh_from_db()
    assert row.job.state == "done", row.job.error
    return row
