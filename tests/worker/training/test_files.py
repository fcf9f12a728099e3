import csv

import pytest
from click.testing import CliRunner

from qgeval.cli.train import SETTINGS
from qgeval.cli.train import train as train_command
from qgeval.errors import QgevalError
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import split_inputs
from qgeval.tables.inputs import read_inputs
from qgeval.tables.writing import write_csv
from tests.worker.calibration.simulated import study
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
    assert second.splits == first.splits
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
