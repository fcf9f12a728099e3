"""Preferences and official splits on the platform."""

import json
import os
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.domain.items import item_storage, systems
from annotations.domain.training import given_data, waiting_files
from annotations.models import Job, Training
from tests.annotations.domain.training.test_trainings import SMALL, tiny, work  # noqa: F401
from tests.annotations.views.page_forms import form_with
from tests.bot import items_table
from worker.tasks import run_job

pytestmark = pytest.mark.slow


def table(passages, header="context,answer,question", rest="text,Why?", last_row=""):
    rows = "".join(f"{text},{rest}\n" for text in passages)
    return SimpleUploadedFile("given.csv", f"{header}\n{rows}{last_row}".encode())


def preferences(passages, last_row=""):
    header = "context,answer,chosen,rejected"
    return table(passages, header, "text,What is it?,What what?", last_row)


def numbered(start, stop):
    return [f"A further text with number {number}." for number in range(start, stop)]


def passages_of(system):
    return {item.input.context for _, item in item_storage.item_records(system.items.all())}


def test_dpo_trains_on_a_file_and_generates_only_on_other_passages(
    tiny,  # noqa: F811
    owner,
    project,
    signed_in,
    add_items,
):
    own = [record.context for _, record in item_storage.input_records(project.inputs.all())]
    form = {"model": tiny, "name": "preferring", "objective": "dpo", "lora": 2, **SMALL}
    alike_once_cut = f"{own[0]},text,a b c d e f g?,a b c d e f h?"
    form["file"] = preferences([*numbered(0, 10), own[0]], alike_once_cut)
    form["test"] = preferences(numbered(10, 13))
    page = signed_in.post(f"/projects/{project.pk}/trainings/new/", form).url
    work()
    training = Training.objects.get()
    expected = {*own, *numbered(10, 13)} - {own[0]}
    assert passages_of(training.system) == passages_of(training.base) == expected
    shown = signed_in.get(page).text
    assert "Left out, as the model reads the pair&#39;s two questions alike: 1." in shown
    assert "Test pairs: 3." in shown
    assert training.result["samples"][0]["context"] in shown
    assert signed_in.get(f"{page}curves.pdf").getvalue().startswith(b"%PDF")

    later = items_table(2, ["uploaded"]).assign(input_id=["known", "new"])
    add_items(later.assign(context=[numbered(0, 1)[0].upper(), "A passage that is new."]))
    job = systems.complete_system(owner, training.system)
    assert job.chunks.get().ids == [project.inputs.get(key="new").pk]


def test_official_splits_serve_every_stage(tiny, project, api):  # noqa: F811
    def start(name, model, test, status=202):
        files = {"validation": table(numbered(0, 2)), "test": table(test), "file": []}
        settings = json.dumps({"model": model, **SMALL})
        path = f"projects/{project.pk}/trainings/"
        answer = api("post", path, status, name=name, settings=settings, **files)
        work()
        return answer

    first = start("first", tiny, numbered(2, 5))
    assert first["split"].startswith("40 inputs for training, 2 for validation and 3 for the test")
    second = start("second", first["model"], numbered(2, 6))
    assert second["split"].startswith("40 inputs for training, 2 for validation and 4 for the test")
    training = Training.objects.get(name="second")
    assert passages_of(training.system) == passages_of(training.base) == set(numbered(2, 6))
    assert project.inputs.count() == 44

    learned = project.inputs.earliest("pk").passage.text
    assert "the training data also have" in str(start("third", tiny, [learned], 400))
    assert (Training.objects.count(), project.inputs.count()) == (2, 44)


@pytest.mark.parametrize(
    ("objective", "files", "message"),
    [
        ("dpo", {"test": lambda: preferences(numbered(0, 3))}, "table of preferences"),
        ("dpo", {"file": lambda: table(numbered(0, 5))}, "chosen"),
        ("teacher_forcing", {"file": lambda: preferences(numbered(0, 5))}, "dpo and qpp"),
    ],
)
def test_files_that_do_not_suit_the_objective_are_refused(project, api, objective, files, message):
    settings = json.dumps({"model": "a/b", "objective": objective})
    sent = {"file": []} | {name: make() for name, make in files.items()}
    refusal = api("post", f"projects/{project.pk}/trainings/", 400, settings=settings, **sent)
    assert message in str(refusal)
    assert not Job.objects.exists()


def waiting():
    return list(Path(default_storage.path("")).glob("training-files/*"))


@pytest.mark.django_db(transaction=True)
def test_large_files_are_read_by_a_job(project, signed_in, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setattr(waiting_files, "SMALL_BYTES", 100)
    form = form_with(signed_in, f"/projects/{project.pk}/trainings/new/", "Train")

    def send(test):
        files = {"file": preferences(numbered(0, 10)), "test": preferences(test)}
        return form.send(model="a/b", objective="dpo", **files).url

    overlapping = send(numbered(9, 11))
    assert send(numbered(9, 11)) == overlapping
    assert not Training.objects.exists()
    run_job(Job.objects.get().pk)
    assert "the training data also have" in signed_in.get(overlapping).text

    corrected = send(numbered(10, 13))
    run_job(Job.objects.latest("pk").pk)
    training = Training.objects.get()
    assert signed_in.get(corrected).url == f"/trainings/{training.pk}/"
    assert [one.context for one in given_data.stored_given(training).test] == numbered(10, 13)

    (for_a_retry,) = waiting()
    os.utime(for_a_retry, (0, 0))
    waiting_files.clean_waiting_files()
    assert waiting() == [for_a_retry]
    Job.objects.filter(state="failed").delete()
    waiting_files.clean_waiting_files()
    assert waiting() == []
