import numpy as np
import pytest

from qgeval.reports.analyze import analyze


def told(study, **settings):
    return " ".join(analyze(**study, **settings).findings)


def flawless_on(study, count):
    """Add a metric that equals the mean rating on the first items, and lacks the others."""
    means = study["ratings"].groupby(["input_id", "system"], sort=False)["value"].mean()
    study["scores"]["rare"] = np.where(np.arange(len(means)) < count, means, np.nan)


def test_a_metric_with_three_scores_is_not_the_best(study):
    flawless_on(study, 3)
    report = analyze(**study, lower_is_better=["loss"])
    assert "For fluency, loss can be trusted" in " ".join(report.findings)
    assert set(report.best_metrics.query("rank == 1")["metric"]) == {"loss"}


def test_an_uncertain_leader_does_not_hide_a_metric_that_can_be_trusted(make_study):
    study = make_study(inputs=120)
    flawless_on(study, 42)
    text = told(study, lower_is_better=["loss"], scale=(1, 9))
    assert "For fluency, loss can be trusted" in text
    assert "rare correlates more highly, but with a wider interval" in text


def test_a_high_but_uncertain_correlation_is_not_called_weak(make_study):
    text = told(make_study(["only"], inputs=16), metrics=["loss"], lower_is_better=["loss"])
    assert "too few to tell whether to trust loss on fluency (r = 0." in text
    assert "No metric can be trusted" not in text


def test_a_metric_read_the_wrong_way_round_is_pointed_out(study):
    study["scores"] = study["scores"].rename(columns={"loss": "cost"})
    assert "cost runs against the ratings" in told(study)
    assert "runs against" not in told(study, lower_is_better=["cost"])


def test_missing_scores_and_items_are_told(study):
    study["scores"].loc[:4, "noise"] = np.nan
    report = analyze(**study | {"items": study["items"].query("system != 'poor'")})
    assert "left out of that metric's figures: 5 for noise." in " ".join(report.findings)
    assert report.notes[-1].startswith("Rated, but not in the items: 96 rows (")


def test_systems_that_each_had_their_own_rater_are_not_said_to_differ(study):
    ratings = study["ratings"].query("rater == 'ana'").assign(rater=lambda t: t["system"])
    report = analyze(ratings)
    assert "They are not compared" in report.findings[0]
    assert report.differences[["low", "p", "p_adjusted_these_raters"]].isna().all(axis=None)
    assert report.differences["note"].str.contains("who rated them").all()


def test_one_rater_of_all_systems_can_tell_them_apart(study):
    report = analyze(study["ratings"].query("rater == 'ana'"))
    assert "3 of 3 pairs differ" in report.findings[1]
    assert "and other raters" not in report.html()


def test_agreement_on_three_inputs_gets_no_verdict(make_study):
    assert "too few to rely on ordinal alpha for fluency" in told(make_study(inputs=3))


def test_ratings_in_one_band_of_a_slider_are_not_said_to_take_one_value(study):
    values = np.random.default_rng(0).integers(81, 100, len(study["ratings"]))
    text = told({"ratings": study["ratings"].assign(value=values)})
    assert "Single ratings are unreliable" in text
    assert "take one value" not in text


@pytest.mark.parametrize(("factor", "scale"), [(1, "1 to 5"), (19, "0 to 100"), (30, "1 to 150")])
def test_a_slider_is_assumed_to_reach_its_ends(study, factor, scale):
    report = analyze(study["ratings"].assign(value=lambda t: t["value"] * factor))
    assert f"(scale {scale})" in report.methods


def test_rows_that_fail_to_match_are_named_in_the_notes_and_on_the_page(study, export, tmp_path):
    study["scores"].loc[4, "system"] = "fiar"
    report = analyze(**export(tmp_path, study), resamples=200)
    assert report.notes[-1].startswith("Scored, but not rated: 1 row (scores.csv row 6).")
    assert report.notes[-2].startswith("Rated, but not in the scores: 4 rows (ratings.csv row 6, ")
    assert ">fiar<" in report.html()


def test_a_small_overlap_gives_no_verdict_on_agreement_and_no_ceiling(study):
    ratings = study["ratings"].query("rater == 'ana' or (rater == 'ben' and input_id < '012')")
    report = analyze(**study | {"ratings": ratings}, resamples=200)
    alpha = report.agreement.set_index("statistic").loc["alpha_ordinal"]
    assert alpha["low"] < 0.667 < 0.8 < alpha["estimate"]
    assert report.findings[-1].startswith("The ratings are too few to rely on ordinal alpha")


def test_a_gap_that_is_not_significant_is_named_with_how_little_it_rests_on(make_study):
    report = analyze(make_study(inputs=2)["ratings"])
    gap = report.differences["estimate"].abs().max()
    assert report.findings[0] == (
        "No two systems are shown to differ on fluency. That does not make them equal: good is "
        f"{gap:.2f} above poor on fluency, but with 2 inputs and 4 raters this could be chance."
    )


@pytest.mark.parametrize(
    ("documents", "verdict"),
    [(3, "They are not shown to extend"), (8, "The verdict extends to other documents for loss")],
)
def test_few_titles_cost_no_correlation_or_agreement_interval(make_study, documents, verdict):
    study = make_study(inputs=48)
    plain = analyze(**study, lower_is_better=["loss"], resamples=200)
    study["items"]["title"] = "Book " + (study["items"].index // 6 % documents).astype(str)
    titled = analyze(**study, lower_is_better=["loss"], resamples=200)
    for table in ("correlations", "corrected_correlations", "agreement"):
        assert titled.tables[table][["low", "high"]].equals(plain.tables[table][["low", "high"]])
    text = " ".join(titled.findings)
    assert "For fluency, loss can be trusted" in text
    assert f"These correlations are for the study's {documents} documents. {verdict}" in text
