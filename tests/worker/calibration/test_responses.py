"""Learning from comparisons, rankings and choices."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli import main
from qgeval.errors import QgevalError
from qgeval.specs.calibration import read_record
from tests.worker.calibration.simulated import study

KEY = ["input_id", "system"]
ITEMS, RATINGS = study()
IS_WHOLE = ITEMS["question"] == ITEMS["reference"]
FLUENCY = RATINGS.set_index(["input_id", "rater", "system"])["fluency"].unstack()
CHOICES = RATINGS[[*KEY, "rater"]].assign(
    verdict=RATINGS["fluency"].map({1: "Reject", 2: "Reject", 4: "Revise", 5: "Accept"})
)


def comparisons():
    pairs = [
        np.sign(FLUENCY[a] - FLUENCY[b])
        .map({1: "a", 0: "tie", -1: "b"})
        .reset_index(name="winner")
        .assign(system_a=a, system_b=b)
        for a, b in combinations("abc", 2)
    ]
    return pd.concat(pairs, ignore_index=True)


def rankings(best_worst=False):
    places = FLUENCY.rank(axis=1, ascending=False, method="first" if best_worst else "min")
    rows = places.stack().reset_index(name="place").assign(task_id="t")
    return rows.assign(place=rows["place"].mask(best_worst & (rows["place"] == 2)))


def calibrate(out, responses, items=ITEMS, **settings):
    settings = {"folds": 2, "metrics": "none", **settings}
    return qgeval.calibrate(responses, items=items, out=out, **settings)


def assert_prefers_whole_questions(folder, column):
    items, _ = study(10, first=500)
    scores = qgeval.score(items, metrics=[folder]).scores
    is_whole = items["question"] == items["reference"]
    assert scores[column][is_whole].min() > scores[column][~is_whole].max()
    assert scores[column].between(0, 1).all()
    assert [*scores["calibrated"]] == pytest.approx([*scores[column]])


@pytest.mark.parametrize("table", [comparisons(), rankings(), rankings(best_worst=True)])
def test_judgements_teach_a_metric_whose_accuracy_is_the_reports(table, tmp_path):
    result = calibrate(tmp_path, table)
    assert_prefers_whole_questions(tmp_path, "calibrated_preference")
    report = qgeval.analyze(table, items=ITEMS, scores=tmp_path / "out_of_fold.csv", resamples=200)
    found = result.validation.query("criterion == 'preference'")[["estimate", "low", "high"]]
    expected = report.tables["metric_accuracy"][["estimate", "low", "high"]]
    assert found.to_numpy() == pytest.approx(expected.to_numpy())
    assert result.findings.tables[0].title == "Accuracy on unseen passages"


def test_accuracy_is_a_direct_count_of_the_decided_pairs_of_each_group(tmp_path):
    result = calibrate(tmp_path, comparisons(), transfer="half")
    odd = ITEMS.query("half == 'odd'")["input_id"]
    pairs = comparisons().query("winner != 'tie'").merge(odd.drop_duplicates())
    scores = result.out_of_fold.set_index(KEY)["preference"]
    a, b = (
        scores[pd.MultiIndex.from_frame(pairs[["input_id", side]])].to_numpy()
        for side in ("system_a", "system_b")
    )
    right = np.where(a == b, 0.5, (a > b) == (pairs["winner"] == "a"))
    row = result.validation.query("test == 'cross_validation' and group == 'odd'").iloc[0]
    assert (row["estimate"], row["n"]) == (pytest.approx(right.mean()), len(pairs))


def test_a_passages_own_comparisons_never_move_its_predictions(tmp_path):
    table = comparisons()
    changed = table.assign(winner=table["winner"].mask(table["input_id"] == "in3", "b"))
    before = calibrate(tmp_path, table).out_of_fold
    after = calibrate(tmp_path, changed[::-1]).out_of_fold
    own = before["input_id"] == "in3"
    assert after[own].equals(before[own])
    assert not after[~own].equals(before[~own])


def test_comparisons_with_a_missing_question_or_that_do_not_count_are_left_out(tmp_path):
    table = comparisons().assign(counts=True)
    spoiled = table.assign(rater="careless" + table["rater"], winner="b", counts=False)
    items = ITEMS.query("system != 'c'")
    result = calibrate(tmp_path, pd.concat([table, spoiled]), items)
    expected = calibrate(tmp_path, table.query("system_b != 'c'"), items)
    assert result.out_of_fold.equals(expected.out_of_fold)
    assert "Left out 30 rated items with no question in the items." in result.notes


def test_questions_without_a_passage_are_left_out(tmp_path):
    items = ITEMS.assign(context=ITEMS["context"].mask(ITEMS.index < 6, ""))
    result = calibrate(tmp_path, RATINGS, items)
    assert "Left out 6 rated items without a passage." in result.notes
    assert "over 28 passages" in result.summary


def test_a_choice_is_learned_as_the_share_of_its_good_categories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ITEMS.to_csv("items.csv", index=False)
    CHOICES.to_csv("choices.csv", index=False)
    command = "calibrate choices.csv --items items.csv --metrics none --folds 2 --out out"
    good = "--good Verdict=accept --good verdict=Revise"
    output = CliRunner().invoke(main, f"{command} {good}", catch_exceptions=False).output
    assert "For verdict, it predicts the share of raters who choose Accept or Revise." in output
    assert_prefers_whole_questions(tmp_path / "out", "calibrated_verdict")

    numbers = CHOICES.assign(verdict=(CHOICES["verdict"] != "Reject").astype(int))
    expected = calibrate(tmp_path / "numbers", numbers).out_of_fold["verdict"]
    assert [*pd.read_csv("out/out_of_fold.csv")["verdict"]] == pytest.approx([*expected])


def test_all_that_a_rater_ticks_must_be_good_and_unnamed_choices_are_left_out(tmp_path):
    faults = np.where(RATINGS["fluency"] > 3, "(none)", "dull | cut")
    faults[(RATINGS["fluency"] == 4).to_numpy()] = "dull"
    CHOICES.assign(faults=faults).to_csv(tmp_path / "ratings.csv", index=False)
    scales = {
        "faults": {"kind": "multiple", "labels": ["dull", "cut"]},
        "verdict": {"kind": "choice", "labels": ["Accept", "Revise", "Reject"]},
    }
    (tmp_path / "study.json").write_text(json.dumps({"scales": scales}))
    ratings, out = tmp_path / "ratings.csv", tmp_path / "out"
    result = calibrate(out, ratings, good=["faults=(none)", "faults=dull"])
    assert [*read_record(out).scales] == ["faults"]
    assert any(note.startswith("Left out verdict, since") for note in result.notes)
    predicted = ITEMS[KEY].merge(result.out_of_fold)["faults"]
    assert predicted[IS_WHOLE].mean() > 0.9 > 0.1 > predicted[~IS_WHOLE].mean()
    with pytest.raises(QgevalError, match=r'nothing to learn.*--good "verdict=Accept"'):
        calibrate(out, ratings)


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (CHOICES, {"categories": ["verdict"]}, "--good"),
        (CHOICES, {"good": "accept"}, "as in verdict=accept"),
        (CHOICES, {"good": "verdict=fine"}, "Choose from: Accept, Reject, Revise"),
        (CHOICES, {"good": "verdikt=accept"}, 'no criterion or metric "verdikt"'),
        (CHOICES, {"good": [f"verdict={one}" for one in set(CHOICES["verdict"])]}, "Every categ"),
        (comparisons(), {"good": "preference=a"}, "--good is for choices"),
        (comparisons(), {"scale": (1, 5)}, "--scale is for ratings"),
        (comparisons(), {"transfer": "system"}, "were compared differ in system"),
        (comparisons(), {"items": ITEMS.query("system == 'a'")}, "No comparison is left"),
        (comparisons().assign(winner="tie"), {}, "Every comparison is a tie"),
        (RATINGS, {"items": ITEMS.assign(context="")}, "the rated questions have none"),
        (comparisons()[:4], {}, "Too few"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(tmp_path, table, settings, message):
    with pytest.raises(QgevalError, match=message):
        calibrate(tmp_path, table, **settings)


@pytest.mark.parametrize("is_compared", [False, True])
def test_an_editors_final_responses_stand_in_for_the_originals(is_compared, tmp_path):
    if is_compared:
        right = comparisons().query("rater == rater.iloc[0]")
        wrong = right.assign(winner=right["winner"].replace({"a": "b", "b": "a"}))
    else:
        right = RATINGS.query("rater == rater.iloc[0]")[[*KEY, "rater", "fluency"]]
        right = right.rename(columns={"fluency": "value"}).assign(criterion="fluency")
        wrong = right.assign(value=6 - right["value"])
    final = right.assign(rater="final", counts=False, reason="final response")
    adjudicated = pd.concat([wrong.assign(counts=True, reason=""), final])
    learned = calibrate(tmp_path / "final", adjudicated).out_of_fold
    pd.testing.assert_frame_equal(learned, calibrate(tmp_path / "right", right).out_of_fold)


def test_a_metric_learns_that_faults_are_bad(tmp_path):
    faults = RATINGS[[*KEY, "rater"]].assign(has_error=RATINGS["fluency"] < 3)
    with pytest.raises(QgevalError, match="--lower-is-better"):
        calibrate(tmp_path, faults)
    calibrate(tmp_path, faults, lower_is_better=["has_error"])
    assert_prefers_whole_questions(tmp_path, "calibrated_has_error")
