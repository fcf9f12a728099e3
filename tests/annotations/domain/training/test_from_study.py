"""From a finished study to preference pairs, a trained model and the next study."""

import json
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.storage import default_storage

from annotations.domain.items import systems
from annotations.domain.items.importing.imports import import_files
from annotations.domain.jobs import job_control
from annotations.domain.rating import leaving
from annotations.domain.studies import launch, lifecycle
from annotations.domain.team import adjudication
from annotations.domain.training import from_study, next_study, splitting, study_pairs
from annotations.models import Job, Study, Training
from harness.tiny_model import save_tiny_model
from qgeval.errors import QgevalError
from tests.annotations.domain.training.test_given_data import passages_of
from tests.annotations.domain.training.test_trainings import work
from tests.annotations.views.page_forms import form_with
from tests.annotator import Annotator, team_of
from tests.bot import Bot, items_table
from tests.cli.conftest import run  # noqa: F401
from worker.tasks import run_job

HUB_MODEL = {"model": "google/flan-t5-small"}
EDIT = {"name": "mend", "kind": "edit", "title": "Mend", "definition": "Mend the question."}


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def add_inputs(owner, project):
    def add(*contexts):
        table = pd.DataFrame({"context": contexts, "answer": "text"})
        import_files(owner, project, [table], {"kind": "inputs"})

    return add


@pytest.fixture
def finished(launched):
    """One rater has preferred alpha on every passage."""
    study = launched(items_table(4), criteria=["fluency"], ratings_per_item=1)
    Bot(study).start().finish(lambda bot: 5 if "way 0" in bot.text else 2)
    return study


@pytest.fixture
def edited(launched, add_inputs):
    study = launched(items_table(3, ["alpha"]), criteria=[EDIT], ratings_per_item=2)
    for words in ("Words of the first?", "Words of the second?"):
        bot = Bot(study).start()
        while bot.page.forms:
            bot.submit(**{"mend-text": words})
    add_inputs("A new text.")
    return study


def stored_text():
    files = Path(default_storage.path("")).rglob("*.json")
    return "".join(path.read_text("utf-8") for path in files)


def pairs_in(study, owner, **values):
    rows = study_pairs.pairs_of(owner, study, values).rows()
    return [(row["chosen"], row["rejected"]) for row in rows]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_from_a_finished_study_to_the_next_draft(
    finished,
    owner,
    add_inputs,
    signed_in,
    run,  # noqa: F811
    tmp_path,
    monkeypatch,
):
    save_tiny_model(tmp_path / "tiny")
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", str(tmp_path / "tiny"))
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path / "cache"))
    copies = [text.upper().replace(".", "!") for text in items_table(4, ["a"])["context"]]
    add_inputs("A new text.", "Another new text.", *copies)
    values = {"model": str(tmp_path / "tiny"), "max_steps": 2, "max_question_tokens": 48}
    form = form_with(signed_in, f"/studies/{finished.pk}/trainings/", "Train and draft")
    page = form.send(**values).url
    assert form.send(**values).url == page
    options = [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]
    said = run("study", "train", finished.pk, *options)

    training = Training.objects.get()
    draft = training.next_study
    assert f"qgeval study open {draft.pk}" in said
    assert f'href="/studies/{draft.pk}/"' in signed_in.get(page).text
    assert draft.spec.systems == (training.base.name, training.system.name)
    assert draft.spec.criteria == finished.spec.criteria
    assert "way 0" not in stored_text()

    leaving.withdraw(finished.raters.get())
    assert "A rater has withdrawn since." in signed_in.get(page).text
    add_inputs("A later text.", *(text.replace("!", "?") for text in copies))
    for system in (training.system, training.base):
        systems.complete_system(owner, system)
    work()
    new = {"A new text.", "Another new text.", "A later text."}
    assert passages_of(training.system) == new
    opened = launch.launch_study(owner, draft)
    assert set(opened.study_items.values_list("item__passage__text", flat=True)) == new


def test_pairs_come_from_the_page_the_api_and_the_command_alike(
    finished,
    signed_in,
    api,
    run,  # noqa: F811
    tmp_path,
):
    path = f"studies/{finished.pk}/preferences.jsonl"
    run("study", "preferences", finished.pk, "--criteria", "fluency", "--out", tmp_path / "p.jsonl")
    text = api("get", path)
    assert text == signed_in.get(f"/{path}").getvalue() == (tmp_path / "p.jsonl").read_bytes()
    rows = list(map(json.loads, text.splitlines()))
    assert len(rows) == 4
    assert all("way 0" in row["chosen"] and "way 1" in row["rejected"] for row in rows)
    assert "ties: 4" in signed_in.get(f"/{path}?min_difference=0.9", follow=True).text


def test_an_editors_final_response_decides(launched, owner):
    study = launched(items_table(1), criteria=["fluency"], **team_of("Ana", "Omar"))
    for name, low in (("Ana", 1), ("Omar", 2)):
        annotator = Annotator(study, name, owner).start()
        for _ in range(2):
            annotator.rate(4 if "way 0" in annotator.text else low)
    ((chosen, rejected),) = pairs_in(study, owner)
    assert "way 0" in chosen
    assert not from_study.why_not_finished(study)
    adjudication.record_responses(owner, study.team_tasks.get(disagrees=True), {"fluency": 5})
    assert pairs_in(study, owner) == [(rejected, chosen)]


def test_imported_comparisons_train_and_lead_to_a_pairwise_study(
    owner, project, add_items, add_inputs, signed_in
):
    add_items(items_table(3))
    add_inputs("A new text.")
    sides = {"system_a": "alpha", "system_b": "beta", "winner": "b"}
    table = pd.DataFrame({"input_id": ["in0", "in1", "in2"], **sides})
    import_files(owner, project, [table], {"kind": "ratings"})
    study = Study.objects.get()
    assert ["way 1" in chosen for chosen, _ in pairs_in(study, owner)] == [True] * 3
    assert 'value="preference"' in signed_in.get(f"/studies/{study.pk}/trainings/").text
    assert drafted_after(from_study.train_from_study(owner, study, HUB_MODEL)).task == "pairwise"
    with pytest.raises(QgevalError, match="still holds this study's preferences"):
        lifecycle.delete_study(owner, study)


def drafted_after(training):
    training.base, training.system = training.project.systems.order_by("pk")[:2]
    next_study.draft_next_study(training)
    return training.next_study


@pytest.mark.parametrize(
    ("design", "task"),
    [
        ({"task": "ranking"}, "pairwise"),
        ({"task": "best_worst"}, "pairwise"),
        ({"goal": "best", "margin": 0.5}, "rating"),
    ],
)
def test_the_next_design_suits_two_systems(launched, owner, project, design, task):
    wording = {"consent": "Our own."}
    study = launched(items_table(12, "abc"), criteria=["fluency"], wording=wording, **design)
    job = job_control.create_job(project, kind="train", title="", settings={}, chunks=[])
    training = study.trainings.create(project=project, job=job, last_input=0, seen=[])
    opened = launch.launch_study(owner, drafted_after(training))
    assert (opened.task, opened.spec.goal) == (task, "ranking")
    assert (list(opened.spec.by_name), opened.spec.wording["consent"]) == (["fluency"], "Our own.")


def test_a_withdrawal_erases_the_stored_edits_and_stops_the_training(edited, owner, api):
    path = f"studies/{edited.pk}/trainings/"
    first = api("post", path, 202, **HUB_MODEL)
    assert first["pairs"].startswith("6 pairs on 3 passages")
    assert api("post", path, 202, **HUB_MODEL)["id"] == first["id"]
    assert "Words of the first?" in stored_text()

    leaving.withdraw(edited.raters.get(number=1))
    assert stored_text() == ""
    job = Job.objects.get(kind="train")
    assert job.state == "cancelled"
    with pytest.raises(QgevalError, match="A rater has withdrawn"):
        splitting.settle_splits(job.training, Path())

    assert "has not finished" in str(api("post", path, 400, **HUB_MODEL))
    lifecycle.move_study(owner, edited, "close")
    assert api("post", path, 202, **HUB_MODEL)["id"] != first["id"]
    assert "Words of the second?" in stored_text()
    assert "Words of the first?" not in stored_text()


def test_refusals_leave_nothing_behind(finished, owner, add_inputs, signed_in):
    assert "the project has none" in signed_in.get(f"/studies/{finished.pk}/trainings/").text
    add_inputs(items_table(1)["context"][0].lower())
    for values, message in (({}, "Name the model"), (HUB_MODEL, "the project has none")):
        with pytest.raises(QgevalError, match=message):
            from_study.train_from_study(owner, finished, values)
    assert (Training.objects.count(), Job.objects.count(), stored_text()) == (0, 0, "")


def test_the_rated_model_is_the_default_and_keeps_its_prompt(finished, owner, add_inputs):
    add_inputs("A new text.")
    settings = HUB_MODEL | {"template": "Ask: {context}"}
    finished.project.systems.filter(name="alpha").update(kind="model", settings=settings)
    assert settings.items() <= from_study.train_from_study(owner, finished, {}).job.settings.items()


def test_a_large_project_hands_the_pairing_to_a_job(finished, add_inputs, signed_in):
    add_inputs(*(f"A new text {number}." for number in range(120)))
    page = signed_in.post(f"/studies/{finished.pk}/trainings/", HUB_MODEL).url
    assert not Training.objects.exists()
    run_job(Job.objects.get().pk)
    assert signed_in.get(page).url == f"/trainings/{Training.objects.get().pk}/"
