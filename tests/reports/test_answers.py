"""Reports on answers to multiple-choice questions that were collected elsewhere."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from qgeval import analyze
from qgeval.cli import main
from qgeval.errors import QgevalError

LONG = pd.DataFrame(
    {
        "input_id": ["q1", "q2", "q1", "q2"],
        "rater": ["ana", "ana", "rui", "rui"],
        "response": ["b", "A", "B", ""],
        "key": ["B", "C", "B", "C"],
    }
)


def test_sat12_matches_the_published_figures(public_data, tmp_path):
    """Those of the R package mirt, with omitted answers scored as wrong."""
    folder = public_data / "sat12"
    options = ["--key", str(folder / "key.csv"), "--missing", "8", "--resamples", "200"]
    command = ["analyze", str(folder / "SAT12.csv"), *options, "--out", str(tmp_path)]
    assert "Check the key of Item.32, where" in CliRunner().invoke(main, command).output
    test = pd.read_csv(tmp_path / "answer_tests.csv").iloc[0]
    assert [test["mean_score"], test["kr20"]] == pytest.approx([18.2017, 0.7979], abs=5e-5)
    first = pd.read_csv(tmp_path / "answer_items.csv", index_col="input_id").loc["Item.1"]
    assert [first["difficulty"], first["discrimination"]] == pytest.approx(
        [0.2833, 0.2998], abs=5e-5
    )
    options = pd.read_csv(tmp_path / "answer_options.csv")
    rivals = options[options["flaw"] == "discriminates better than the key"]
    assert rivals[["input_id", "option"]].to_numpy().tolist() == [["Item.32", 3]]


def test_onestop_qa_matches_its_count_of_right_answers(public_data):
    columns = {"rater": "submission_ind", "input_id": "item_id", "system": "source"}
    columns["value"] = "answer_response"
    path = public_data / "onestop-qa/qa_mit_lab.tsv"
    report = analyze(path, key=0, columns=columns, resamples=200)
    onestop = report.answers.set_index("system").loc["Onestop"]
    assert (onestop["estimate"], onestop["answers"]) == (pytest.approx(205 / 215), 215)
    assert report.answer_items.empty


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (LONG, {}),
        (LONG.rename(columns={"key": "gabarito"}), {"key": "gabarito"}),
        (LONG.drop(columns="key"), {"key": LONG[["input_id", "key"]].head(2)}),
        (
            pd.DataFrame({"id": ["ana", "rui", "eva"], "q1": [2, 2, None], "q2": [1, 9, None]}),
            {"key": ["q1=2", "q2=3"], "missing": 9},
        ),
    ],
)
def test_each_layout_gives_the_same_shares(table, settings):
    shares = analyze(table, resamples=200, **settings).answers.iloc[0]
    assert shares[["estimate", "omitted", "answers"]].tolist() == [0.5, 0.25, 4]


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (LONG.assign(key="Lisbon"), {}, "no answer that equals its key"),
        (LONG, {"key": ["q1=B"]}, "row 2: this answer's question has no key"),
        (LONG.drop(columns="response"), {"key": "B"}, 'no "response" column'),
        (pd.DataFrame({"q1": ["A"]}), {"key": ["q9=A"]}, 'no column for the question "q9"'),
        (LONG, {"key": LONG}, "needs two columns"),
    ],
)
def test_a_key_that_does_not_fit_is_named(table, settings, message):
    with pytest.raises(QgevalError, match=message):
        analyze(table, **settings)


def test_options_metrics_and_the_bundle(tmp_path):
    rng = np.random.default_rng(0)
    ease = np.linspace(-2, 2, 12)
    is_right = rng.logistic(size=(40, 12)) < rng.normal(size=(40, 1)) + ease
    names = [f"q{number}" for number in range(12)]
    answers = pd.DataFrame(np.where(is_right, "A", "B"), columns=names)
    answers.to_csv(path := tmp_path / "quiz.csv", index=False)
    items = pd.DataFrame({"input_id": names, "system": "quiz", "question": "Which?"})
    scores = items[["input_id", "system"]].assign(ease=ease)
    items = items.assign(answer="one", options="one", options_2="two", options_3="three")
    settings = {"key": [f"{name}=A" for name in names], "formats": ["bundle"], "resamples": 200}
    report = analyze(path, items=items, scores=scores, out=tmp_path / "report", **settings)

    unchosen = report.answer_options.query("option == 'three'")
    assert unchosen[["count", "flaw"]].to_numpy().tolist() == [[0, "rarely chosen"]] * 12
    pearson = report.correlations.query("level == 'item' and coefficient == 'pearson'").iloc[0]
    assert pearson["estimate"] == pytest.approx(np.corrcoef(ease, is_right.mean(0))[0, 1])

    with zipfile.ZipFile(tmp_path / "report/bundle.zip") as bundle:
        bundle.extractall(tmp_path / "bundle")
    again = analyze(tmp_path / "bundle/ratings.csv", items=tmp_path / "bundle/items.csv")
    pd.testing.assert_frame_equal(again.answer_options, report.answer_options)


def test_accuracy_is_not_spoken_of_as_a_rating():
    rows = [
        (f"q{question}", system, f"r{rater}", "A" if is_right else "B", "A")
        for question in range(30)
        for rater in range(3)
        for system, is_right in (("good", (question + rater) % 7), ("poor", question % 3 == rater))
    ]
    table = pd.DataFrame(rows, columns=["input_id", "system", "rater", "response", "key"])
    findings = str(analyze(table, resamples=200))
    assert "does better than poor" in findings
    assert "Single responses are unreliable" in findings
