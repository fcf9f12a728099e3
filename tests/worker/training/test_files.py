import csv
from dataclasses import replace

import pytest
from click.testing import CliRunner

from qgeval.cli.train import SETTINGS
from qgeval.cli.train import train as train_command
from qgeval.errors import QgevalError
from qgeval.reports.training_curves import draw_curves
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import split_inputs
from qgeval.tables.inputs import read_inputs
from qgeval.tables.writing import write_csv
from tests.worker.calibration.simulated import study
from tests.worker.training.conftest import NAMES, PLACES
from worker.calibration.calibrate import calibrate
from worker.training.train import train


@pytest.fixture
def table(inputs, tmp_path):
    rows = [
        {"context": s.context, "answer": s.answer, "question": s.references[0], "title": "One"}
        for s in inputs
    ]
    write_csv(rows, tmp_path / "data.csv")
    return str(tmp_path / "data.csv")


def test_the_command_merges_splits_trains_and_writes(table, tiny, tmp_path):
    out = tmp_path / "new" / "model"
    options = ["--model", tiny["t5"], "--out", str(out), "--max-steps", "2", "--format", "tokens"]
    result = CliRunner().invoke(train_command, [table, table, *options], catch_exceptions=False)
    assert "8 inputs for training, 2 for validation and 2 for the test" in result.output
    assert "no passage in two splits. There are too few named articles" in result.output
    assert "Duplicates dropped: 12" in result.output
    held_out = list(read_inputs(out / "test.csv"))
    assert len(held_out) == 2
    assert all(source in list(read_inputs(table)) for source in held_out)
    with (out / "curves.csv").open(encoding="utf-8-sig") as file:
        assert [row["step"] for row in csv.DictReader(file) if row["name"] == "loss"] == ["1", "2"]
    again = CliRunner().invoke(train_command, [table, table, *options], catch_exceptions=False)
    assert result.output.endswith(again.output)


def test_a_second_run_into_the_same_folder_is_refused_while_the_first_lasts(table, tiny, tmp_path):
    values = {"model": tiny["t5"], "max_steps": 1, "max_question_tokens": 4, "format": "tokens"}
    refusals = []

    def start_another(done, total):
        with pytest.raises(QgevalError, match="Another run is training") as refusal:
            train(table, out=tmp_path / "other" / ".." / "out", **values)
        refusals.append(refusal)

    first = train(table, out=tmp_path / "out", progress=start_another, **values)
    assert refusals
    assert train(table, out=tmp_path / "out", **values).trained == first.trained


def test_every_setting_has_an_option():
    assert {*SETTINGS, "model", "reward_models"} == set(TrainingSettings.model_fields)


def test_the_users_own_files_are_never_replaced(table, tiny, tmp_path):
    (tmp_path / "test.csv").write_text("mine")
    for out, message in [
        (tmp_path, "would replace"),
        (tmp_path / "test.csv" / "model", "not a folder"),
        (tiny["t5"], "the model to start from"),
    ]:
        with pytest.raises(QgevalError, match=message):
            train(table, model=tiny["t5"], out=out)


def test_pairs_are_for_qpp_only(table, tmp_path):
    with pytest.raises(QgevalError, match="for the objective qpp"):
        train(model="m", out=tmp_path / "out", pairs=table)


def test_a_later_stage_keeps_the_split_of_the_model_that_it_starts_from(table, tiny, tmp_path):
    small = {"max_steps": 1, "format": "tokens", "max_question_tokens": 4}
    first = train(table, model=tiny["t5"], out=tmp_path / "one", split_seed=3, **small)
    assert first.splits != split_inputs(read_inputs(table))
    second = train(table, model=tmp_path / "one", out=tmp_path / "two", **small)
    assert replace(second.splits, earlier=first.splits.earlier) == first.splits
    with pytest.raises(QgevalError, match="trained with split_seed 3"):
        train(table, model=tmp_path / "one", out=tmp_path / "three", split_seed=0, **small)


def test_a_calibrations_folder_serves_as_a_reward(table, tiny, tmp_path):
    items, ratings = study(10)
    calibrate(ratings, items=items, out=tmp_path / "learned", metrics="none", folds=2)
    settings = {"objective": "self_critical", "max_steps": 1, "template": "{context}"}
    reward = f"{tmp_path / 'learned'}=2,length=-0.1"
    run = train(table, model=tiny["t5"], out=tmp_path / "out", reward=reward, **settings)
    test = run.trained.test
    assert test["reward"] == pytest.approx(2 * test["calibrated"] - 0.1 * test["length"])
    assert "trained-on:human-ratings" in run.trained.signature


def places_table(path, places, **columns):
    rows = [
        {"context": f"{name} lives in {place} .", "answer": name, "question": "Who lives ?"}
        | {column: text.format(place=place) for column, text in columns.items()}
        for name in NAMES
        for place in places
    ]
    write_csv(rows, path)
    return str(path)


def test_no_later_stage_tests_on_a_passage_that_any_earlier_one_saw(tiny, tmp_path):
    small = {"max_steps": 1, "format": "tokens", "max_question_tokens": 4}
    titled = places_table(tmp_path / "titled.csv", PLACES[:3], title="{place}")
    first = train(titled, model=tiny["t5"], out=tmp_path / "one", **small)
    others = places_table(tmp_path / "others.csv", PLACES[3:])
    train(others, model=tmp_path / "one", out=tmp_path / "two", **small)
    bare = places_table(tmp_path / "bare.csv", PLACES[:3])
    third = train(bare, model=tmp_path / "two", out=tmp_path / "three", **small)
    assert {one.context for one in third.splits.test} < {one.context for one in first.splits.test}
    learned = places_table(tmp_path / "learned.csv", [first.splits.train[0].document_id])
    with pytest.raises(QgevalError, match="trained or validated on the passages of 6 of these 6"):
        train(learned, model=tmp_path / "three", out=tmp_path / "four", **small)


def test_a_folder_without_a_memory_is_tested_only_on_its_own_test(tiny, tmp_path):
    small = {"max_steps": 1, "format": "tokens", "max_question_tokens": 4}
    titled = places_table(tmp_path / "titled.csv", PLACES, title="{place}")
    first = train(titled, model=tiny["t5"], out=tmp_path / "one", **small)
    (tmp_path / "one" / "passages.json").unlink()
    bare = places_table(tmp_path / "bare.csv", PLACES)
    second = train(bare, model=tmp_path / "one", out=tmp_path / "two", **small)
    assert {one.context for one in second.splits.test} < {one.context for one in first.splits.test}


def test_the_command_takes_official_splits(tiny, tmp_path):
    data = places_table(tmp_path / "train.csv", PLACES[:3])
    validation = places_table(tmp_path / "dev.csv", PLACES[3:5])
    test = places_table(tmp_path / "held.csv", PLACES[5:])
    options = ["--model", tiny["t5"], "--out", str(tmp_path / "out"), "--max-steps", "1"]
    options += ["--format", "tokens", "--max-question-tokens", "4", "--validation", validation]
    result = CliRunner().invoke(train_command, [data, *options, "--test", test])
    assert "18 inputs for training, 12 for validation and 6 for the test" in result.output
    assert list(read_inputs(tmp_path / "out" / "test.csv")) == list(read_inputs(test))
    with pytest.raises(QgevalError, match="test file has passages that the training data"):
        train([data, test], test=test, model=tiny["t5"], out=tmp_path / "leaking")


def test_a_run_that_has_no_curves_yet_has_a_figure():
    assert draw_curves([], None).startswith(b"%PDF")
