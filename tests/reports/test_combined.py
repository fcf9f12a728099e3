"""Reports that combine the ratings of a random sample with scores of all the questions."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli.analyze import analyze as command
from qgeval.errors import QgevalError

COMBINED = ("combined_gains", "combined_systems", "combined_differences")


@pytest.fixture(scope="module")
def whole(make_study):
    study = make_study(inputs=300)
    scores = study["scores"].assign(judge_fluency=3 - study["scores"]["loss"])
    return study | {"scores": scores, "items": study["items"].assign(context=scores["input_id"])}


def sample_of(whole, inputs=None, count=30):
    if inputs is None:
        inputs = np.random.default_rng(1).choice(whole["scores"]["input_id"].unique(), count, False)
    return whole["ratings"][whole["ratings"]["input_id"].isin(inputs)]


def report_on(whole, ratings=None, **settings):
    given = {"scores": whole["scores"], "items": whole["items"], "random_sample": True}
    ratings = sample_of(whole) if ratings is None else ratings
    return qgeval.analyze(ratings, resamples=200, **given | settings)


def told(report):
    return " ".join(report.findings)


def test_a_judge_narrows_the_intervals_and_leaves_the_ratings_own_figures_alone(whole):
    report, plain = report_on(whole), report_on(whole, random_sample=False)
    assert all(plain.tables[name].empty for name in COMBINED)
    assert "ombine" not in told(plain) + plain.methods
    for name in ("systems", "differences", "main_table"):
        pd.testing.assert_frame_equal(getattr(report, name), getattr(plain, name))

    pairs = report.combined_differences
    assert pairs["ratings_alone_low"].tolist() == plain.differences["low"].tolist()
    widths = [(table["high"] - table["low"]).sum() for table in (pairs, plain.differences)]
    narrower = 1 - widths[0] / widths[1]
    worth = report.combined_gains["worth"].iloc[1]
    assert narrower > 0.25
    assert worth == pytest.approx(30 / (1 - narrower) ** 2, rel=0.05)
    assert (
        f"judge_fluency makes the intervals of differences {narrower:.0%} narrower, which is like "
        f"rating about {worth:.0f} passages instead of 30."
    ) in told(report)
    assert "hold only if the rated ones were drawn at random." in told(report)
    assert "prediction-powered" in report.methods

    truth = whole["ratings"].groupby("system")["value"].mean()
    means = report.combined_systems.set_index("system")
    assert ((means["low"] < truth) & (truth < means["high"])).all()


def test_the_direction_of_metrics_and_criteria_changes_no_width(whole):
    upright = report_on(whole).combined_differences
    mirrored = sample_of(whole).assign(value=lambda rows: 6 - rows["value"])
    report = report_on(whole, mirrored, combine_with=["loss"], lower_is_better=["fluency"])
    assert report.combined_differences["low"].to_numpy() == pytest.approx(-upright["high"])


def test_a_useless_metric_is_said_to_add_nothing(whole):
    report = report_on(whole, combine_with=["noise"])
    assert report.combined_gains["narrower"].abs().max() < 0.05
    assert "hardly narrow the intervals, if at all, for fluency (noise)" in told(report)


@pytest.mark.parametrize("chosen", ["best", "extreme"])
def test_a_sample_picked_by_its_scores_is_not_combined(whole, chosen):
    scores = whole["scores"].query("system == 'fair'").sort_values("loss")["input_id"].tolist()
    inputs = scores[:30] if chosen == "best" else scores[:15] + scores[-15:]
    report = report_on(whole, sample_of(whole, inputs))
    assert report.combined_systems.empty
    assert "do not look like a random sample" in told(report)


def test_the_first_inputs_of_the_file_are_doubted(whole):
    report = report_on(whole, sample_of(whole, [f"{number:03}" for number in range(30)]))
    assert "yet they are simply the first in the scores" in told(report)


def test_few_rated_passages_are_not_combined(whole):
    assert "needs at least 10 rated" in told(report_on(whole, sample_of(whole, count=6)))


def test_a_system_that_lacks_scores_keeps_its_own_figures(whole):
    scores = whole["scores"].copy()
    scores.loc[(scores["system"] == "poor") & (scores["input_id"] > "200"), "judge_fluency"] = None
    report = report_on(whole, scores=scores)
    for table in (report.combined_systems, report.combined_differences):
        is_poor = (table.filter(["system", "other"]) == "poor").any(axis=1)
        assert table["note"].str.contains("ratings alone").tolist() == is_poor.tolist()
        assert np.isclose(table["low"], table["ratings_alone_low"]).tolist() == is_poor.tolist()


def test_ratings_that_do_not_count_stay_part_of_the_sample(whole):
    """Else a criterion that is asked only of good questions would be pulled towards the others."""
    ratings = sample_of(whole, count=100)
    judged = ratings.merge(whole["scores"])["judge_fluency"].to_numpy()
    is_asked = (judged > 3) | (ratings["system"] != "fair")
    ratings = ratings.assign(counts=is_asked, reason=np.where(is_asked, "", "not asked"))
    fair = report_on(whole, ratings).combined_systems.set_index("system").loc["fair"]
    assert fair["estimate"] == pytest.approx(fair["ratings_alone"], abs=0.08)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"random_sample": False, "combine_with": ["loss"]}, "say so with --random-sample"),
        ({"combine_with": ["loss", "noise"]}, "Choose one for each criterion"),
        ({"combine_with": ["los"]}, "There is no metric"),
        ({"metrics": ["loss"]}, "using --combine-with"),
        ({"scores": None}, "needs ratings on a scale, and scores"),
    ],
)
def test_what_cannot_be_combined_is_refused(whole, settings, message):
    with pytest.raises(QgevalError, match=message):
        report_on(whole, **settings)


def test_scores_of_only_the_rated_questions_are_refused(whole):
    with pytest.raises(QgevalError, match="Score all the questions"):
        report_on(whole, whole["ratings"])


def test_the_command_and_its_bundle_give_the_same_figures(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample_of(whole).to_csv("ratings.csv", index=False)
    whole["scores"].to_csv("scores.csv", index=False)
    options = "--random-sample --combine-with loss --resamples 200 --format csv,bundle --out first"
    done = CliRunner().invoke(command, f"ratings.csv --scores scores.csv {options}")
    assert "loss makes the intervals" in done.output
    assert "but not rated" not in done.output
    zipfile.ZipFile("first/bundle.zip").extractall("again")
    monkeypatch.chdir("again")
    CliRunner().invoke(command, "ratings.csv --scores scores.csv --settings settings.json --out .")
    for name in COMBINED:
        first, again = (tmp_path / folder / f"{name}.csv" for folder in ("first", "again"))
        assert first.read_bytes() == again.read_bytes()
