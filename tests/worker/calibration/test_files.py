import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import qgeval
from qgeval.cli import main
from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.calibration import read_record
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.splits.training_checks import check_training
from qgeval.tables.records import Input
from tests.worker.calibration.simulated import study
from worker.training.rewards import Reward

KEY = ["input_id", "system"]
ITEMS, RATINGS = study()
MEANS = RATINGS.groupby(KEY, as_index=False)[["fluency", "luckiness"]].mean()


def calibrate(out, ratings=RATINGS, items=ITEMS, **settings):
    return qgeval.calibrate(ratings, items=items, out=out, **{"folds": 2, **settings})


def estimates(result, test="cross_validation", group="", features="all", coefficient="pearson"):
    rows = result.validation.query(
        "test == @test and group == @group and features == @features and "
        "coefficient == @coefficient"
    )
    return dict(zip(rows["criterion"], rows["estimate"], strict=True))


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    return folder, calibrate(folder, metrics="chrf,qss", transfer="half", folds=3)


def test_the_figures_are_scipys_for_the_predictions_written(learned):
    folder, result = learned
    both = pd.read_csv(folder / "out_of_fold.csv").merge(MEANS, on=KEY)
    for name, reference in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
        expected = [reference(both[f"{c}_x"], both[f"{c}_y"])[0] for c in ("fluency", "luckiness")]
        found = estimates(result, coefficient=name)
        assert [*found.values()] == pytest.approx([*expected, np.mean(expected)], abs=1e-6)
    assert estimates(result)["fluency"] > 0.9
    assert estimates(result, features="text")["fluency"] > 0.9
    assert estimates(result, "transfer", "odd")["fluency"] > 0.9
    assert "are few to learn from" in " ".join(result.notes)


def test_analyze_takes_the_predictions_as_they_are(learned):
    folder, result = learned
    report = qgeval.analyze(RATINGS, scores=folder / "out_of_fold.csv", resamples=200)
    row = report.tables["correlations"].query(
        "metric == criterion == 'fluency' and level == 'item' and coefficient == 'pearson'"
    )
    assert row["estimate"].item() == pytest.approx(estimates(result)["fluency"], abs=1e-6)


def test_rated_passages_keep_their_held_out_predictions_under_any_id_or_spacing(learned):
    folder, result = learned
    again = ITEMS.assign(input_id="x" + ITEMS["input_id"], context=ITEMS["context"] + "  ")
    scores = qgeval.score(again, metrics=[folder]).scores
    held_out = ITEMS[KEY].merge(result.out_of_fold)[["fluency", "luckiness"]].to_numpy()
    assert scores[["calibrated_fluency", "calibrated_luckiness"]].to_numpy() == pytest.approx(
        held_out
    )
    assert [*scores["calibrated"]] == pytest.approx((held_out.mean(axis=1) - 1) / 4)


def test_a_passages_own_ratings_never_move_its_predictions(learned, tmp_path):
    changed = RATINGS.assign(luckiness=RATINGS["luckiness"].mask(RATINGS["input_id"] == "in3", 3))
    assert not changed.equals(RATINGS)
    before = learned[1].out_of_fold
    after = calibrate(tmp_path, changed[::-1], metrics="chrf,qss", folds=3).out_of_fold
    own = before["input_id"] == "in3"
    assert after[own].equals(before[own])
    assert not after[~own].equals(before[~own])


def test_new_questions_are_scored_and_those_without_a_reference_are_not(learned):
    items, ratings = study(10, first=500)
    items.loc[0, "reference"], items.loc[1, "question"] = "", ""
    result = qgeval.score(items, metrics="calibrated_fluency", models={"calibrated": learned[0]})
    assert [*result.missing] == [
        ("calibrated_fluency", "no reference"),
        ("calibrated_fluency", "the question is empty"),
    ]
    means = ratings.groupby(KEY, sort=False)["fluency"].mean().reset_index(drop=True)
    assert result.scores["calibrated_fluency"].corr(means) > 0.9
    assert result.infos["calibrated_fluency"].trained_on == "human"


def test_shuffled_ratings_give_no_correlation(public_data, tmp_path):
    folder = public_data / "qgeval"
    ratings = pd.read_csv(folder / "ratings.csv").drop_duplicates(KEY)
    ratings = ratings[[*KEY, "rater", "conciseness", "answerability"]]
    ratings[KEY] = ratings[KEY].sample(frac=1, random_state=0).to_numpy()
    result = calibrate(tmp_path, ratings, folder / "items.csv", metrics="none")
    # Three standard errors of 3,000 independent items.
    assert np.abs(result.validation["estimate"]).max() < 0.055


def test_as_a_reward_it_prefers_whole_questions_and_says_what_it_needs(learned):
    values = {"reward": "calibrated", "reward_models": {"calibrated": str(learned[0])}}
    settings = TrainingSettings(model="m", objective="self_critical", **values)
    whole = "Who built the tower 7 in 1700?"
    source = Input("new", "The tower 7 was built by Marta in 1700.", "Marta", 25, (whole,))
    rewards = Reward(settings, "en", [source]).measure([source] * 3, [whole, whole[:-3], ""])
    assert rewards["reward"][0] > rewards["reward"][1] > rewards["reward"][2] == 0
    bare = [Input("bare", source.context)]
    with pytest.raises(QgevalError, match="it has no reference question"):
        check_training(settings, Splits(bare, bare, bare), "en")


def test_a_question_without_an_answer_is_scored_only_if_some_rated_one_had_none(tmp_path):
    bare = ITEMS.assign(answer=ITEMS["answer"].mask(ITEMS.index < 3, ""))
    for items, missing in ((ITEMS, {("calibrated_luckiness", "no answer"): 3}), (bare, {})):
        result = calibrate(tmp_path, items=items, metrics="none")
        models = {"calibrated": tmp_path}
        assert qgeval.score(bare, metrics="calibrated_luckiness", models=models).missing == missing
    assert "Assumed that the language is English; --language sets another." in result.notes


def test_scores_serve_as_features_except_those_trained_on_ratings(learned, tmp_path):
    qgeval.score(ITEMS, metrics=["qss", learned[0]], out=tmp_path / "scores.csv")
    result = calibrate(tmp_path / "signed", scores=tmp_path / "scores.csv")
    assert [*read_record(tmp_path / "signed").metrics] == ["qss"]
    assert "Left out calibrated_luckiness, which was itself trained on ratings." in result.notes
    assert not qgeval.score(ITEMS, metrics=[tmp_path / "signed"]).missing

    oracle = MEANS[KEY].assign(oracle=MEANS["luckiness"].mask(MEANS.index < 3))
    assert estimates(calibrate(tmp_path / "foreign", scores=oracle))["luckiness"] > 0.8
    with pytest.raises(QgevalError, match="cannot compute oracle"):
        qgeval.score(ITEMS, metrics=[tmp_path / "foreign"])


def test_mean_ratings_among_the_scores_are_left_out_unless_named(tmp_path):
    scores = MEANS.rename(columns={"luckiness": "Luckiness"})
    result = calibrate(tmp_path, scores=scores)
    assert estimates(result, features="text")["luckiness"] < 0.3
    assert not read_record(tmp_path).metrics
    assert sum("may be its ratings" in note for note in result.notes) == 2
    assert estimates(calibrate(tmp_path, scores=scores, metrics="Luckiness"))["luckiness"] > 0.8


def test_transfer_to_a_system_learns_from_neither_it_nor_its_passages(tmp_path):
    # Only system c is rated by the opposite rule, and only a passage's ratings tell its luckiness.
    flipped = RATINGS["fluency"].mask(RATINGS["system"] == "c", 6 - RATINGS["fluency"])
    ratings = RATINGS.assign(fluency=flipped)
    result = calibrate(tmp_path, ratings, metrics="none", transfer="system")
    found = estimates(result, "transfer", "c", "text")
    assert found["fluency"] < -0.9
    assert found["luckiness"] < 0.3


def test_a_default_model_that_cannot_be_had_is_left_out(tmp_path, monkeypatch):
    for role in profile("en").models:
        monkeypatch.setitem(profile("en").models, role, str(tmp_path / "absent"))
    result = calibrate(tmp_path, RATINGS.drop(columns="luckiness"))
    assert [*read_record(tmp_path).metrics] == ["qss"]
    assert any(note.startswith("Left out cross_encoder: ") for note in result.notes)


@pytest.mark.parametrize("language", ["pt", "ar"])
def test_the_command_follows_the_study_file(language, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    items, ratings = study(20, language)
    items.assign(document_id=items.index // 15).to_csv("items.csv", index=False)
    spoiled = ratings.assign(rater="careless" + ratings["rater"], fluency=0, counts=False)
    ratings = pd.concat([ratings.assign(counts=True), spoiled]).assign(luckiness=5)
    ratings.to_csv("ratings.csv", index=False)
    manifest = {
        "language": language,
        "source": "model",
        "scales": {"fluency": {"low": 0, "high": 9}},
    }
    (tmp_path / "study.json").write_text(json.dumps(manifest))

    command = "calibrate ratings.csv --items items.csv --metrics none --out out"
    output = CliRunner().invoke(main, command, catch_exceptions=False).output
    assert "Trained on model ratings of 60 questions" in output
    assert "over 4 documents in 4 folds" in output
    assert "luckiness: The ratings do not vary." in output
    assert "fluency: " in output.partition("Trained on")[0], "why it has no interval"
    assert "The mean of 1 of 2 criteria." in (tmp_path / "out/validation.csv").read_text()
    predicted = pd.read_csv("out/out_of_fold.csv").merge(items)
    assert predicted["fluency"][predicted["question"] == predicted["reference"]].min() > 3.5

    command = f"score items.csv --metrics out --language {language} --out s.csv"
    CliRunner().invoke(main, command, catch_exceptions=False)
    info = json.loads((tmp_path / "s.metrics.json").read_text())["calibrated_fluency"]
    assert (info["trained_on"], info["model_labelled"]) == ("model", True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ratings": RATINGS[:30]}, "Too few ratings to learn from: 15 rated questions on 5"),
        ({"items": ITEMS.assign(context="One text.", passage_id=ITEMS["input_id"])}, "on 1 pass"),
        ({"items": ITEMS.assign(system="other" + ITEMS["system"])}, "None of the rated"),
        ({"metrics": "judge"}, "cannot be computed to learn from"),
        ({"transfer": "input_id"}, "Transfer needs 2 to 20 groups"),
        ({"items": study(30, "ar")[0], "language": "en"}, "The questions are in Arabic"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(tmp_path, settings, message):
    with pytest.raises(QgevalError, match=message):
        calibrate(tmp_path, **settings)


@pytest.mark.parametrize("source", ["given", "computed", "unused"])
def test_nothing_is_learned_from_the_references_scores_against_themselves(tmp_path, source):
    is_reference = ITEMS["system"] == "a"
    questions = ("Say, " + ITEMS["question"]).mask(is_reference, ITEMS["reference"])
    settings = {
        "given": {"scores": ITEMS[KEY].assign(BLEU=np.where(is_reference, 1, 0.3))},
        "computed": {"metrics": "chrf"},
        "unused": {"metrics": "none"},
    }[source]
    result = calibrate(tmp_path, items=ITEMS.assign(question=questions), **settings)
    assert ("a" in set(result.out_of_fold["system"])) == (source == "unused")
    assert ("they are the references" in " ".join(result.notes)) == (source != "unused")


def test_the_command_takes_criteria_and_missing_codes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    items, ratings = study(20, "en")
    items.to_csv("items.csv", index=False)
    coded = ratings.assign(fluency=[99, *ratings["fluency"][1:]], words=500)
    coded.to_csv("ratings.csv", index=False)
    command = "calibrate ratings.csv --items items.csv --metrics none --out out"
    output = CliRunner().invoke(main, f"{command} --criteria fluency --missing 99").output
    assert "Missing-value codes left out: 1." in output
    assert json.loads((tmp_path / "out/calibration.json").read_text())["scales"].keys() == {
        "fluency"
    }
