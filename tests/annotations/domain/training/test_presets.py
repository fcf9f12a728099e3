"""Models from the presets lopez, liu and yue are systems like any other."""

import pytest

from annotations.models import System, Training
from harness.tiny_model import save_tiny_model
from tests.annotations.domain.training.test_trainings import work
from tests.bot import items_table

pytestmark = pytest.mark.slow

SMALL = {"max_steps": 1, "batch_size": 2, "max_question_tokens": 6, "evaluation_size": 1}


@pytest.fixture
def train(tmp_path, monkeypatch, add_items, signed_in, project):
    """Trains a tiny T5 through the form, on 20 inputs."""
    table = items_table(20, ["uploaded"])
    add_items(table.assign(reference=10 * ["What is the answer?", "Who says that?"]))
    save_tiny_model(tmp_path / "tiny")
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", str(tmp_path / "tiny"))
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path / "cache"))

    def run(**values):
        form = {"model": str(tmp_path / "tiny"), **SMALL, **values}
        assert signed_in.post(f"/projects/{project.pk}/trainings/new/", form).status_code == 302
        work()
        return Training.objects.get()

    return run


def test_lopez_and_its_base_get_the_same_prompt(train):
    training = train(preset="lopez", questions_per_line="all", delimiter="artificial")
    assert training.base.settings["template"] == "{context} [SEP]"
    assert "questions_per_line:all" in training.system.signature
    assert training.system.items.values("input").distinct().count() == 2


def test_yue_gives_an_item_for_each_phrase(train):
    items = train(preset="yue").system.items.all()
    assert sorted(item.extra["opening_phrase"] for item in items) == 2 * ["What is"] + 2 * [
        "Who says"
    ]
    assert sorted(item.rank for item in items) == [1, 1, 2, 2]


def test_liu_takes_its_settings_through_the_api(train, api, project, tmp_path, monkeypatch):
    # The run's own system would download the filter's default models.
    monkeypatch.setattr("worker.generation.methods.pair_filter._MIN_ENTAILMENT", 0)
    monkeypatch.setattr("worker.generation.methods.pair_filter._MIN_ANSWER_F1", 0)
    training = train(preset="liu")
    path, settings = f"projects/{project.pk}/systems/", {"model": training.model_name, "triples": 2}
    api("post", path, 400, name="no", settings=settings | {"entailment_model": str(tmp_path)})
    api("post", path, 201, name="two", settings=settings | {"max_question_tokens": 4})
    work()
    items = System.objects.get(name="two").items.all()
    assert sorted(item.rank for item in items) == [1, 1, 2, 2]
    assert {item.extra["question_style"] for item in items} <= {"what", "who"}
