import json

import pandas as pd
import pytest
from click.testing import CliRunner

from annotations.domain.accounts.projects import create_project
from annotations.domain.accounts.users import operator
from qgeval.cli import main

SPLIT = ("--column", "{dataset}_{system}=source")
# The part of each metric with sub-scores that the expected figures are for.
PARTS = {
    "UniEval.overall": "UniEval",
    "GPTScore-ref.acceptance": "GPTScore-ref",
    "GPTScore-src.acceptance": "GPTScore-src",
}


def qgeval(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def assert_expected_figures(report, public_data, metrics=15):
    for name, keys, value, rows in (
        ("correlations", ["metric", "criterion", "level", "coefficient"], "estimate", 63 * metrics),
        ("systems", ["system", "criterion"], "mean", 105),
        ("agreement", ["criterion", "statistic"], "estimate", 56),
    ):
        expected = pd.read_csv(public_data / f"qgeval/expected/{name}.csv")
        both = expected.merge(pd.read_csv(report / f"{name}.csv").replace(PARTS), on=keys)
        assert len(both) == rows
        assert both[f"{value}_y"].tolist() == pytest.approx(both[f"{value}_x"].tolist(), abs=1e-6)


@pytest.fixture
def project(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return create_project(operator(), {"name": "Project"})


def test_the_preview_shows_the_mapping_and_imports_nothing(project, tmp_path):
    (tmp_path / "run.csv").write_text(f"Source,lido,Prediction,x\nsq_t5_big,{'a ' * 12},Why?,1\n")
    command = ("project", "import", project.pk, "items", "run.csv", *SPLIT)
    refused = qgeval(*command, "--preview", status=1)
    assert "lido        (further column)" in refused
    assert "--column context=lido" in refused
    (tmp_path / "run.csv").write_text("Source,lido,Prediction,x\nsq_t5_big,Text,Why?,1\n")
    command += ("--column", "context=lido", "--column", "skip=x")
    assert qgeval(*command, "--preview").splitlines() == [
        "run.csv, header in row 1",
        "  COLUMN      READ AS             FIRST ROWS",
        "  Source      {dataset}_{system}  sq_t5_big",
        "  lido        context             Text",
        "  Prediction  question            Why?",
        "  x           skip                1",
        "With no input_id column, ids are made from the passage, answer and references. Scores and "
        "ratings",
        "name inputs by id, so give your own here, or take these from the download.",
        "Would import 1 items.",
        "Systems (1): t5_big",
    ]
    assert json.loads(qgeval(*command, "--preview", "--json"))["adds"]["count"] == 1
    assert not project.inputs.exists()
    assert json.loads(qgeval(*command, "--json")) == {"imported": 1, "notes": {}, "study": None}
    qgeval("project", "download", project.pk, "--out", "out")
    (row,) = pd.read_csv(tmp_path / "out/items.csv").to_dict("records")
    assert (row["system"], row["dataset"], "x" in row) == ("t5_big", "sq", False)


def test_the_benchmarks_original_files_are_analysed_as_they_are(public_data, tmp_path):
    folder = public_data / "qgeval/original"
    plain = pd.read_csv(public_data / "qgeval/scores.csv", nrows=0).columns[2:]
    parts = {whole: part for part, whole in PARTS.items()}
    qgeval(
        *("analyze", *sorted(folder.glob("annotator*.xlsx")), *SPLIT, "--out", tmp_path),
        *("--items", folder / "instances.json", "--scores", folder / "metric_result.xlsx"),
        *("--metrics", ",".join(parts.get(name, name) for name in plain)),
        *("--format", "csv", "--resamples", 200),
    )
    assert_expected_figures(tmp_path, public_data)
