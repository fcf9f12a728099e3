from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.files.storage import default_storage

from annotations.domain.jobs import chunks, job_control
from annotations.domain.training import trainings
from annotations.domain.training.deletion import delete_training
from annotations.models import Job, Training
from qgeval.cli import main
from qgeval.errors import QgevalError
from tests.annotations.views.page_forms import form_with, press
from tests.bot import items_table

BASE = "google-t5/t5-small"
RESULT = {"validation": {}, "notes": {}, "signature": "", "best_step": 1}


@pytest.fixture
def train(owner, project, add_items):
    """Starts a run, and stores an empty model for it as a worker would."""
    add_items(items_table(12, ["uploaded"]))

    def start(name, model=BASE, finish=True):
        training = trainings.start_training(owner, project, name=name, values={"model": model})
        if finish:
            with chunks.finishing(chunks.claim_chunk(training.job_id)):
                Path(default_storage.path(training.folder)).mkdir(parents=True)
                trainings.finish_training(training, RESULT)
        return Training.objects.get(pk=training.pk)

    return start


def system_names(project):
    return set(project.systems.values_list("name", flat=True))


def test_a_training_goes_with_its_files_and_the_systems_that_the_question_names(
    train, signed_in, project, django_capture_on_commit_callbacks
):
    training = train("tuned")
    page = f"/trainings/{training.pk}/"
    assert f"scores of tuned and {BASE}?" in form_with(signed_in, page, "Delete").send().text
    with django_capture_on_commit_callbacks(execute=True):
        press(signed_in, page, "Delete")
    assert system_names(project) == {"uploaded"}
    assert not (Job.objects.exists() or default_storage.exists(training.folder))


def test_a_training_is_deleted_by_command(train, project, monkeypatch):
    monkeypatch.setattr("qgeval.site.startup.prepare", lambda **_: None)
    command = ["project", "delete-training", str(train("tuned").pk), "--yes"]
    assert CliRunner().invoke(main, command).output == "The training tuned is deleted.\n"
    assert system_names(project) == {"uploaded"}


def test_a_base_that_another_training_is_compared_with_stays(train, owner, project):
    first, second = train("first"), train("second")
    delete_training(owner, first)
    assert system_names(project) == {"uploaded", "second", BASE}
    assert project.systems.get(name=BASE).held_out_from == second


def test_a_model_that_another_started_from_stays(train, owner):
    first = train("first")
    train("further", model=first.model_name, finish=False)
    with pytest.raises(QgevalError, match="“Train further” uses this model"):
        delete_training(owner, first)


def test_a_training_stays_while_a_worker_may_write_to_its_folder(train, owner):
    training = train("tuned", finish=False)
    chunks.claim_chunk(training.job_id)
    with pytest.raises(QgevalError, match="Cancel it first"):
        delete_training(owner, training)
    job_control.cancel_job(owner, training.job)
    with pytest.raises(QgevalError, match="still stopping"):
        delete_training(owner, training)
