import pandas as pd
import pytest
from click.testing import CliRunner

from qgeval.cli.analyze import analyze as command
from qgeval.errors import QgevalError
from qgeval.reports.analyze import analyze


@pytest.fixture
def judged(make_study):
    """The judge is a fourth rater, with a little added so that its scores are continuous."""
    study = make_study(inputs=100)
    ratings = study["ratings"]
    study["scores"]["judge_fluency"] = ratings.query("rater == 'dov'")["value"].to_numpy() - 0.2
    return study | {"ratings": ratings.query("rater != 'dov'")}


def test_qgevals_own_judge_is_tested_by_default(judged, tmp_path):
    report = analyze(**judged, out=tmp_path, formats=["csv", "latex"], resamples=200)
    assert report.judges[["metric", "verdict"]].to_numpy().tolist() == [["judge_fluency", "yes"]]
    assert report.findings[-1].endswith("on fluency (judge_fluency wins against 3 of 3 raters).")
    assert "epsilon = 0.1 for crowd raters" in report.methods
    assert "Fluency & yes & judge\\_fluency & 3" in (tmp_path / "latex" / "judges.tex").read_text()
    assert set(pd.read_csv(tmp_path / "judge_raters.csv")["rater"]) == {"ana", "ben", "cyd"}


def test_the_command_tests_other_columns_on_any_scale(judged, export, tmp_path):
    files = export(tmp_path, judged)
    options = ["--judges", "loss,noise", "--lower-is-better", "loss", "--rater-type", "expert"]
    arguments = [files["ratings"], "--scores", files["scores"], "--out", tmp_path / "out"]
    CliRunner().invoke(command, [*map(str, arguments), *options, "--format", "csv"])
    found = pd.read_csv(tmp_path / "out" / "judges.csv").set_index("metric")
    assert found["verdict"].to_dict() == {"loss": "yes", "noise": "no", "judge_fluency": "yes"}
    assert found["rescaled"].tolist() == [True, True, False]
    assert set(found["epsilon"]) == {0.2}


def test_a_column_judges_the_criterion_that_its_name_ends_in(study):
    names = ("consistency", "answer_consistency")
    ratings = pd.concat([study["ratings"].assign(criterion=name) for name in names])
    scores = study["scores"].rename(columns={"loss": names[0], "noise": f"x.{names[1]}"})
    found = analyze(ratings, scores=scores, judges=["{criterion}", f"x.{names[1]}"]).judges
    assert found[["criterion", "metric"]].to_numpy().tolist() == [
        [names[0], names[0]],
        [names[1], f"x.{names[1]}"],
    ]
    with pytest.raises(QgevalError, match="There is no judge"):
        analyze(ratings, scores=scores, judges=["y.{criterion}"])


def test_single_ratings_are_too_few_for_a_verdict_or_a_correction(judged):
    judged["ratings"] = judged["ratings"].query("rater == 'ana'")
    findings = " ".join(analyze(**judged, resamples=200).findings)
    assert (
        "too few to tell whether a judge can replace a rater on fluency. The test needs" in findings
    )
    assert "Correlations on fluency cannot be corrected" in findings


def test_a_judge_needs_no_place_among_the_metrics_and_may_lack_scores(study):
    study["scores"].loc[1:, "noise"] = None
    study["ratings"] = study["ratings"].query("input_id != '000'")
    report = analyze(**study, metrics=["loss"], judges=["noise"], resamples=200)
    assert report.judges[["metric", "verdict"]].to_numpy().tolist() == [["noise", "too few data"]]
    assert "The test needs 2 raters" in report.html()


def test_a_pass_says_how_few_raters_it_rests_on(judged):
    judged["ratings"] = judged["ratings"].query("rater != 'cyd' or input_id < '003'")
    finding = analyze(**judged, resamples=200, rater_type="expert").findings[-1]
    assert "of 2 raters). Left out 1 rater with fewer than 30 questions" in finding


@pytest.mark.parametrize(("top", "is_doubted"), [(5, True), (7, False)])
def test_a_judge_that_may_have_a_shorter_scale_is_asked_about(top, is_doubted):
    items = pd.DataFrame({"input_id": range(70), "system": "t5"})
    quality = items["input_id"] % 7
    ratings = pd.concat(items.assign(rater=name, fluency=quality + 1) for name in "abc")
    scores = items.assign(gpt=(1 + (6 - quality) * (top - 1) / 6).round())
    findings = " ".join(analyze(ratings, scores=scores, judges=["gpt"]).findings)
    assert "fall short of replacing a rater" in findings
    assert ("gpt never gives more than 5, where raters give up to 7." in findings) == is_doubted
