import json

import pytest
import transformers
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.domain.accounts.projects import create_project
from annotations.domain.items import item_storage, scores, systems
from annotations.domain.jobs import job_control
from annotations.domain.results import reports
from annotations.domain.studies import lifecycle
from annotations.domain.studies.simulation import simulate_study
from annotations.domain.training import trainings
from annotations.models import Job, Study, Training
from harness.tiny_model import save_tiny_model
from qgeval.errors import QgevalError
from qgeval.specs.report import ReportSettings
from tests.bot import items_table
from tests.worker.training.conftest import NAMES, PLACES, SPECIAL, WORDS, tiny_tokenizer
from worker.tasks import run_job

pytestmark = pytest.mark.slow

SMALL = {"max_steps": 4, "batch_size": 2, "max_question_tokens": 6, "checkpoint_steps": 1}


@pytest.fixture
def tiny(tmp_path, monkeypatch, add_items):
    """An untrained T5 that the operator has listed, and a project with 40 inputs."""
    add_items(items_table(40, ["uploaded"]))
    save_tiny_model(tmp_path / "tiny")
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", str(tmp_path / "tiny"))
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path / "cache"))
    return str(tmp_path / "tiny")


def work():
    while job := Job.objects.filter(state__in=Job.ACTIVE).order_by("pk").first():
        run_job(job.pk)
    assert not list(Job.objects.exclude(error="").values_list("error", flat=True))


def test_from_training_on_a_reward_to_a_report_on_it(tiny, owner, project, signed_in, tmp_path):
    form = {"model": tiny, "name": "tuned", "objective": "self_critical", "reward": "chrf", **SMALL}
    page = signed_in.post(f"/projects/{project.pk}/trainings/new/", form).url
    work()
    training = Training.objects.get()
    assert signed_in.get(page).text.count("<polyline") == len(trainings.curves_of(training)) >= 3
    for system in (training.base, training.system):
        generated = set(system.items.values_list("input", flat=True))
        assert len(generated) == 4
        assert generated.isdisjoint(training.seen)

    signed_in.post(f"/systems/{training.base_id}/compare/")
    work()
    assert set(scores.score_summary(project)[0]["means"]) == {tiny, "tuned"}
    draft = lifecycle.edit_study(owner, Study.objects.get(), {"attention_checks": 0})
    study = simulate_study(owner, draft, lambda screen, criterion: 0.5)
    report = reports.write_report(study, ReportSettings(formats=("csv",), resamples=200), tmp_path)
    rows = report.tables["rewards"]
    assert set(zip(rows["system"], rows["base"], strict=True)) == {("tuned", tiny)}
    assert list(rows["name"]) == ["chrf", *study.spec.by_name]


def test_a_cancelled_run_resumes_and_a_second_stage_inherits_what_was_seen(
    tiny, owner, project, api, monkeypatch
):
    path = f"projects/{project.pk}/trainings/"
    first = api("post", path, 202, name="first", settings={"model": tiny, **SMALL})
    store_point = trainings.store_point

    def cancel_at_step_three(training, **point):
        store_point(training, **point)
        if point["step"] == 3:
            job_control.cancel_job(owner, training.job)

    with monkeypatch.context() as patch:
        patch.setattr(trainings, "store_point", cancel_at_step_three)
        work()
    assert api("get", f"trainings/{first['id']}/")["result"] is None
    api("post", path, 400, settings={"model": first["model"]})
    api("post", f"jobs/{first['job']['id']}/retry/")
    work()
    done = api("get", f"trainings/{first['id']}/")
    assert len(done["curves"]["loss"]) == done["result"]["steps"] == 4
    assert json.dumps(done).count("qgeval-test") == 0

    api("post", path, 202, name="second", settings={"model": first["model"], **SMALL})
    work()
    assert Training.objects.get(name="second").base_id == done["system"]
    with pytest.raises(QgevalError, match="no finished training"):
        elsewhere = create_project(owner, {"name": "Elsewhere"})
        systems.add_model(owner, elsewhere, name="", values={"model": first["model"]})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"objective": "self_critical"}, "needs a reward"),
        ({"objective": "qpp"}, "paraphrases"),
        ({"model": "/etc"}, "operator"),
        ({"objective": "biswas", "reward_models": {"reader": "/etc"}}, "operator"),
    ],
)
def test_what_cannot_work_is_refused_before_a_job_exists(
    owner, project, add_items, values, message
):
    add_items()
    with pytest.raises(QgevalError, match=message):
        trainings.start_training(owner, project, name="", values={"model": "a/b", **values})
    assert not Job.objects.exists()


def test_each_split_has_its_own_base_and_a_later_stage_keeps_it(tiny, owner, project):
    def trained(name, **values):
        training = trainings.start_training(owner, project, name=name, values=SMALL | values)
        work()
        training.refresh_from_db()
        return training

    first, other = trained("first", model=tiny), trained("other", model=tiny, split_seed=3)
    assert first.seen != other.seen
    asked = [set(one.items.values_list("input", flat=True)) for one in (other.base, other.system)]
    assert asked[0] == asked[1]
    assert trained("later", model=other.model_name).seen == other.seen
    with pytest.raises(QgevalError, match="trained with split_seed 3"):
        trained("leaking", model=other.model_name, split_seed=0)


@pytest.fixture
def bert(tmp_path, monkeypatch, add_items):
    """An untrained BERT that the operator has listed, and a project in its words."""
    rows = [
        {"context": f"{name} lives in {place} .", "answer": name, "system": "uploaded"}
        | {"reference": f"Who lives in {place} ?", "question": f"Where does {name} live ?"}
        for name in NAMES
        for place in PLACES
    ]
    add_items(rows)
    config = transformers.BertConfig(
        vocab_size=len(SPECIAL + WORDS), hidden_size=8, num_hidden_layers=1,
        num_attention_heads=1, intermediate_size=8,
    )  # fmt: skip
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path / "bert")
    tokenizer = tiny_tokenizer("<s> $A </s>", sep_token="</s>", cls_token="<s>")
    tokenizer.save_pretrained(tmp_path / "bert")
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", str(tmp_path / "bert"))
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path / "cache"))
    return str(tmp_path / "bert")


@pytest.mark.parametrize("role", ["ca_rel", "qpp"])
def test_a_trained_classifier_serves_as_a_metric(bert, owner, project, signed_in, role):
    form = {"model": bert, "name": "classifier", "objective": role, "max_steps": 2}
    if role == "qpp":
        rows = (
            f"Who lives in {place} ?,Where does {name} live ?,{number % 2}\n"
            for number, (name, place) in enumerate(zip(NAMES, PLACES, strict=True))
        )
        text = "question1,question2,label\n" + "".join(rows)
        form["file"] = SimpleUploadedFile("pairs.csv", text.encode())
    page = signed_in.post(f"/projects/{project.pk}/trainings/new/", form).url
    work()
    assert "Accuracy" in signed_in.get(page).text
    models = {role: Training.objects.get().model_name}
    scores.start_scoring(owner, project, {"metrics": [role], "models": models})
    work()
    (summary,) = scores.score_summary(project)
    assert summary["scored"] == 36
    assert 0 < summary["means"]["uploaded"] < 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"question1,question2,label\na,b,1\nc,,0\n", "pairs.csv, row 3"),
        (b"question1,question2,label\na,b,1\nc,d,0\n", "at least 3 groups"),
    ],
)
def test_bad_question_pairs_are_refused_before_a_job_exists(project, api, text, message):
    settings = json.dumps({"model": "a/b", "objective": "qpp"})
    file = SimpleUploadedFile("pairs.csv", text)
    refusal = api("post", f"projects/{project.pk}/trainings/", 400, settings=settings, file=file)
    assert message in str(refusal)
    assert not Job.objects.exists()


def test_a_later_stage_holds_out_no_new_input_on_a_passage_that_the_model_learned(
    owner, project, add_items
):
    add_items(items_table(40, ["uploaded"]))
    first = trainings.start_training(owner, project, name="first", values={"model": "a/b"})
    Training.objects.update(result={})
    # New inputs on the old passages, most of them on one, move the test's boundary.
    learned = project.inputs.filter(pk__in=first.seen)
    passages = {record.context for _, record in item_storage.input_records(learned)}
    more = items_table(40, ["uploaded"]).assign(answer="answer", reference="Another?")
    more["input_id"] += "-more"
    add_items(more)
    large = more[more["context"] == min(passages)].sample(60, replace=True, random_state=0)
    names = [f"large{number}" for number in range(60)]
    add_items(large.assign(input_id=names, reference=names))
    later = trainings.start_training(owner, project, name="b", values={"model": first.model_name})
    held_out = item_storage.input_records(project.inputs.exclude(pk__in=later.seen))
    assert "The model had seen the passages of" in later.split
    assert passages.isdisjoint(record.context for _, record in held_out)


def test_a_later_upload_on_a_learned_passage_is_not_held_out(tiny, owner, project, add_items):
    training = trainings.start_training(owner, project, name="", values={"model": tiny, **SMALL})
    work()
    training.refresh_from_db()
    learned = project.inputs.get(pk=training.seen[0]).passage.text
    later = items_table(2, ["uploaded"]).assign(input_id=["known", "new"])
    add_items(later.assign(context=[learned, "A passage that is new."]))
    job = systems.complete_system(owner, training.system)
    assert job.chunks.get().ids == [project.inputs.get(key="new").pk]
