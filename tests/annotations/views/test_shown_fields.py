"""What a task shows besides the passage, the answer and the question."""

import json
from collections import Counter

import pytest

from annotations.domain.items.importing.imports import import_files
from annotations.domain.studies import launch, lifecycle
from qgeval.errors import QgevalError
from tests.bot import Bot, exported

ITEM = {
    "input_id": 1,
    "context": "Lisbon lies on the Tagus, and Lisbon is a port.",
    "answer": "Lisbon",
    "question": "Which city lies on the Tagus?",
}


@pytest.fixture
def study_of(owner, project, tmp_path):
    def make(*variants, **settings):
        path = tmp_path / "items.jsonl"
        rows = [ITEM | {"system": f"s{n}"} | one for n, one in enumerate(variants)]
        path.write_text("\n".join(map(json.dumps, rows)))
        import_files(owner, project, [path], {"kind": "items"})
        values = {"name": "Study", "attention_checks": 0, "criteria": ["fluency"], **settings}
        return launch.launch_study(owner, lifecycle.create_study(owner, project, values))

    return make


def options_of(bot):
    return bot.page.xpath("//main//ol/li//text()")


def test_items_with_other_options_are_rated_apart(study_of, tmp_path):
    good, bad = ["Lisbon", "Porto"], ["Lisbon", "<b>Seven"]
    study = study_of({"options": good}, {"options": bad}, {"options": good})
    assert study.tasks.count() == 2
    Bot(study).start().finish(lambda bot: 5 if options_of(bot) == good else 1)
    values = {row["system"]: row["value"] for row in exported(study, tmp_path)}
    assert values == {"s0": "5", "s1": "1", "s2": "5"}


@pytest.mark.parametrize("options", [list("ABCDEFGHIJKL"), "['A', 'B']"])
def test_options_keep_their_order(study_of, options):
    shown = options_of(Bot(study_of({"Options": options})).start())
    assert shown == (options if isinstance(options, list) else ["A", "B"])


def test_an_answer_highlighted_elsewhere_is_another_task(study_of):
    assert study_of({"answer_start": 0}, {"answer_start": 30}).tasks.count() == 2


def test_further_passages_and_history_are_shown_and_hidden_with_the_passage(study_of):
    item = {"context": [ITEM["context"], "The Tagus rises in Spain."], "history": "Q: Where?"}
    criteria = [{"name": "fluency", "hides": ["passage"]}, "relevance"]
    bot = Bot(study_of(item, criteria=criteria)).start().rate()
    assert not any("Spain" in page or "Q: Where?" in page for page in bot.seen)
    text = bot.submit().text
    assert all(part in text for part in ("is a port", "rises in Spain", "Q: Where?"))


@pytest.mark.parametrize(("show", "tasks"), [([], 1), (["topic"], 2)])
def test_other_columns_matter_only_if_they_are_shown(study_of, show, tasks):
    study = study_of({"topic": "Rivers", "note": "Secret"}, {"topic": "Ports"}, show=show)
    pages = "".join(Bot(study).start().finish().seen)
    assert study.tasks.count() == tasks
    assert Counter(word in pages for word in ("Rivers", "Ports")) == {bool(show): 2}
    assert "Secret" not in pages


@pytest.mark.parametrize("column", ["topik", "system", "reference"])
def test_only_further_columns_can_be_shown(study_of, column):
    with pytest.raises(QgevalError, match=f"is to show {column}, but no item"):
        study_of({"topic": "Rivers", "reference": "Which?"}, show=[column])
