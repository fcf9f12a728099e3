"""Questions that stand alone, from the file to the report."""

import pandas as pd
import pytest

from annotations.domain.items import inputs
from annotations.domain.items.importing.imports import import_files
from annotations.domain.studies import launch, lifecycle
from qgeval import analyze
from qgeval.errors import QgevalError
from qgeval.tables.items import read_items
from tests.bot import Bot, exported, items_table

LONE = items_table(6).drop(columns="context")


@pytest.fixture
def lone_study(owner, project, tmp_path):
    LONE.to_csv(path := tmp_path / "lone.csv", index=False)
    import_files(owner, project, [path], {"kind": "items"})
    values = {"name": "Alone", "criteria": ["fluency"], "attention_checks": 0}
    values |= {"ratings_per_item": 2, "questions_per_rater": 4}
    return lifecycle.create_study(owner, project, values)


def test_raters_see_no_passage_and_the_report_resamples_inputs(owner, lone_study, tmp_path):
    study = launch.launch_study(owner, lone_study)
    for _ in range(study.workloads.count()):
        bot = Bot(study).start()
        assert not bot.page.find_class("passage")
        bot.finish(lambda bot: 4 if "way 0" in bot.heading else 2)
    assert len(exported(study, tmp_path)) == 24
    report = analyze(tmp_path / "ratings.csv", items=tmp_path / "items.csv", resamples=200)
    assert "12 questions from 2 systems on 6 inputs" in report.overview
    assert report.systems.set_index("system")["mean"].to_dict() == {"alpha": 4, "beta": 2}


def test_a_passage_that_is_added_later_goes_to_one_input(owner, project, lone_study):
    inputs.correct_input(owner, project.inputs.get(key="in0"), {"context": "A text."})
    assert list(project.inputs.exclude(passage__text="").values_list("key")) == [("in0",)]


def test_without_ids_each_question_is_its_own_input():
    table = pd.DataFrame({"question": ["Is ice cold?", "Is fire hot?"], "answer": "yes"})
    assert len({item.input.input_id for item in read_items(table)}) == 2


def test_a_column_that_may_be_the_passage_is_asked_about():
    table = LONE.assign(story="Once upon a time there was a king who had three fair daughters.")
    with pytest.raises(QgevalError, match='"story" may hold the passages'):
        list(read_items(table))
    assert {item.input.context for item in read_items(table, columns={"context": ""})} == {""}
