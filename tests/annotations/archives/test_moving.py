import sys
from contextlib import nullcontext
from datetime import timedelta
from tempfile import mkdtemp

import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.test import Client
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from annotations.domain import project_deletion
from annotations.domain.accounts.members import set_role
from annotations.domain.accounts.projects import listed_projects
from annotations.domain.archives import moving, unpacking
from annotations.domain.archives.contents import carried_models, carried_rows
from annotations.domain.archives.stored_files import IncomingFiles
from annotations.domain.items import scores
from annotations.domain.items.importing.imports import import_files
from annotations.domain.jobs import job_control
from annotations.domain.rating import leaving, tokens
from annotations.domain.results.export import write_export
from annotations.models import Item, Job, Project, Role, Step, Study, Workload
from qgeval.specs.calibration import read_record
from qgeval.tables.source import Upload
from tests.annotations.archives.conftest import Archive
from tests.bot import Bot, items_table
from worker.tasks import run_job

pytestmark = [pytest.mark.slow, pytest.mark.both_databases]

# A copy in the same instance gets keys and folders of its own, and starts no job.
DIFFERING = {"slug", "key", "code", "folder", "pairs", "state"}
MARKED_AS_A_COPY = {"is_copy", "awaits_take_over"}


def exports(project, folder):
    for number, study in enumerate(project.studies.exclude(state="draft").order_by("pk")):
        write_export(study, folder / str(number))
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*")}


def test_a_copy_beside_the_original_holds_and_exports_the_same(whole, pack, unpack, tmp_path):
    first = pack(whole)
    copy = unpack(first)
    second = pack(copy)
    for table in carried_models():
        differing = {
            column
            for before, after in zip(first.rows(table), second.rows(table), strict=True)
            for column in before
            if before[column] != after[column]
        }
        assert differing <= (MARKED_AS_A_COPY if table == "Listing" else DIFFERING), table
    assert exports(copy, tmp_path / "copy") == exports(whole, tmp_path / "original") != {}
    assert scores.score_summary(copy) == scores.score_summary(whole)
    assert pack(whole).files == first.files

    training, report = copy.trainings.get(), copy.studies.get(reports__isnull=False).reports.get()
    assert training.key != whole.trainings.get().key
    assert default_storage.listdir(training.folder)[0] == []
    assert sorted(default_storage.listdir(training.folder)[1]) == [
        "config.json",
        "model.safetensors",
    ]
    assert training.pairs == f"{training.folder}-pairs.csv"
    assert default_storage.exists(f"{report.folder}/figures/means.svg")
    assert copy.systems.get(name="own").settings["model"] == training.model_name
    record = read_record(default_storage.path(copy.calibrations.get().folder))
    assert record.models == {"reader": default_storage.path(training.folder)}


def test_work_goes_on_in_the_copy_and_leaves_the_original_alone(whole, pack, unpack, guest):
    before = pack(whole)
    copy = unpack(before)
    digests = Workload.objects.values_list("digest", flat=True)
    assert set(digests.filter(study__project=copy)).isdisjoint(digests.filter(study__project=whole))

    study = copy.studies.get(name="Rated", preview_of=None)
    Bot(study).open(f"/r/{tokens.token_of(study.raters.get(number=4).key)}/").finish()
    assert study.raters.get(number=4).finished_at
    job = copy.jobs.get(kind="score", state="cancelled")
    job_control.retry_job(guest, job)
    run_job(job.pk)
    assert copy.metrics.get(name="rouge_l").scores.count() == 12
    assert pack(whole).files == before.files


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    text=st.text(st.characters(codec="utf-8", min_codepoint=1)), value=st.floats(allow_nan=False)
)
@example(text='\r\n\u2028\\N\t"', value=float("inf"))
def test_any_text_and_number_arrive_unchanged(project, add_items, pack, unpack, text, value):
    if not project.inputs.exists():
        add_items(items_table(1, ["one"]))
    item = Item.objects.filter(system__project=project)
    item.update(question=text, extra={text: text})
    metric, _ = project.metrics.get_or_create(name="any", info={})
    metric.scores.update_or_create(item=item.get(), defaults={"value": value})
    score = unpack(pack(project)).metrics.get().scores.get()
    assert (score.item.question, score.item.extra, score.value) == (text, {text: text}, value)


def test_raters_links_survive_a_move(owner, project, launched, pack, unpack):
    study = launched()
    bot = Bot(study).start().rate()
    archive = pack(project)
    Study.objects.all().delete()
    assert unpack(archive).studies.get().slug == study.slug
    assert bot.rate().address.endswith("/3/")


def test_a_system_called_after_a_trained_model_keeps_its_name_in_a_plan(whole, pack, unpack):
    pair = [whole.trainings.get().model_name, "other"]
    whole.jobs.filter(kind="plan").update(settings={"pair": pair})
    assert unpack(pack(whole)).jobs.get(kind="plan").settings == {"pair": pair}


def test_a_killed_import_leaves_no_file_for_long(whole, pack, guest, storage, monkeypatch):
    archive, before = pack(whole), set(storage.rglob("*.*"))
    job = moving.start_import(guest, Upload("project.zip", archive.file()))
    with monkeypatch.context() as killed:
        killed.setattr(unpacking, "insert_rows", lambda *_: sys.exit())
        killed.setattr(IncomingFiles, "discard", lambda self: None)
        killed.setattr(moving, "TemporaryDirectory", lambda **where: nullcontext(mkdtemp(**where)))
        with pytest.raises(SystemExit):
            run_job(job.pk)
    moving.prune_archives()
    assert list(storage.glob("archives/*/reports/*/report.html"))
    assert set(storage.rglob("*.*")) - set(storage.glob("archives/**/*")) == before

    job.chunks.update(state="waiting")
    run_job(job.pk)
    moving.prune_archives()
    assert list(storage.glob("archives/*")) == []
    assert len(list(storage.rglob("*.safetensors"))) == 2


def test_an_export_is_of_one_moment_and_holds_up_no_rater(owner, project, launched, tmp_path):
    study = launched()
    Bot(study).start().rate()
    arrivals = iter(range(2))

    def meanwhile(done, total):
        if next(arrivals, None) is not None:
            Bot(study).start().rate()

    moving.export_project(owner, project, tmp_path / "project.zip", meanwhile)
    archive = Archive(tmp_path / "project.zip")
    assert (study.raters.count(), Step.objects.count()) == (3, 30)
    assert (len(archive.rows("Rater")), len(archive.rows("Step"))) == (1, 10)


def test_by_page_from_one_owner_to_another(whole, signed_in, guest, storage):
    page = f"/projects/{whole.pk}/archive/"
    assert "Cancel" in signed_in.post(page, follow=True).text
    assert "exported already" in signed_in.post(page, follow=True).text
    export = moving.last_export(whole)
    run_job(export.pk)
    address = f"/jobs/{export.pk}/archive.zip"
    assert address in signed_in.get(page).text
    (storage.parent / "got.zip").write_bytes(signed_in.get(address).getvalue())

    other = Client()
    other.force_login(guest)
    assert other.get(address).status_code == 404
    set_role(export.started_by, whole, member=guest, role=Role.EDITOR)
    assert {other.get(one).status_code for one in (address, page)} == {403}
    with (storage.parent / "got.zip").open("rb") as file:
        waiting = other.post("/projects/import/", {"file": file}).url
    copy = Project.objects.latest("pk")
    run_job(copy.jobs.get().pk)
    assert other.get(waiting).url == f"/projects/{copy.pk}/"
    assert [(one.user, one.role) for one in copy.memberships.all()] == [(guest, Role.OWNER)]
    for model in carried_models().values():
        assert carried_rows(model, copy).count() == carried_rows(model, whole).count()
    assert len(list(storage.glob("archives/*"))) == 1


@pytest.mark.parametrize("event", ["a withdrawal", "a day"])
def test_a_stored_archive_is_erased_after(event, owner, project, launched, signed_in, storage):
    study = launched()
    Bot(study).start().finish()
    job = moving.start_export(owner, project)
    run_job(job.pk)
    moving.prune_archives()
    assert len(list(storage.glob("archives/*"))) == 1
    if event == "a day":
        Job.objects.update(created_at=F("created_at") - timedelta(days=1))
    else:
        leaving.withdraw(study.raters.get())
    assert signed_in.get(f"/jobs/{job.pk}/archive.zip").status_code == 404
    moving.prune_archives()
    assert list(storage.glob("archives/*")) == []


def test_a_failed_import_is_reported_and_leaves_no_project(project, add_items, pack, guest):
    add_items()
    archive = pack(project)
    archive.change("Item", rank="first")
    client = Client()
    client.force_login(guest)
    client.post("/projects/import/", {"file": archive.file()})
    run_job(Job.objects.get(kind="unpack").pk)
    page = client.get("/").text
    assert "row 1 of Item is not valid" in page
    assert "No projects yet" in page
    assert list(listed_projects(guest)) == []

    Job.objects.update(created_at=F("created_at") - timedelta(days=1))
    project_deletion.discard_failed_imports()
    project_deletion.purge_deleted()
    assert list(Project.objects.all()) == [project]


def test_the_project_of_a_cancelled_import_is_kept_if_it_is_put_to_use(project, pack, guest):
    job = moving.start_import(guest, Upload("project.zip", pack(project).file()))
    job_control.cancel_job(guest, job)
    import_files(guest, job.project, [items_table(1)], {"kind": "items"})
    Job.objects.update(created_at=F("created_at") - timedelta(days=1))
    project_deletion.discard_failed_imports()
    assert list(listed_projects(guest)) == [job.project]


def test_a_project_is_hidden_while_a_command_imports_it(project, add_items, pack, guest):
    add_items()
    listed = set()
    file = pack(project).file()
    copy = moving.import_project(guest, file, lambda *_: listed.update(listed_projects(guest)))
    assert (listed, list(listed_projects(guest))) == (set(), [copy])
