"""Reports on ratings as other people keep them."""

import zipfile
from itertools import product

import krippendorff
import numpy as np
import pandas as pd
import pytest

import qgeval
from qgeval.errors import QgevalError

QUICK = {"resamples": 200}


@pytest.fixture(scope="module")
def ratings():
    """B makes more errors than A, and of another type. The metric knows."""
    rng = np.random.default_rng(0)
    keys = product(range(20), "AB", ("ana", "rui", "eva"))
    frame = pd.DataFrame(keys, columns=["input_id", "system", "rater"])
    is_b = frame["system"] == "B"
    types = np.where(rng.random(len(frame)) < 0.8, np.where(is_b, "off topic", "none"), "vague")
    return frame.assign(
        errors=rng.integers(0, 3, len(frame)) + 2 * is_b,
        type=types,
        metric=frame["input_id"] / 100 - is_b,
    )


def test_lower_is_better_turns_findings_ranks_and_correlations_but_not_means(ratings):
    report = qgeval.analyze(ratings, metrics="metric", lower_is_better="errors", **QUICK)
    systems = report.systems.set_index("system")
    assert systems["mean"].to_dict() == pytest.approx(
        ratings.groupby("system").errors.mean().to_dict()
    )
    assert systems["rank_best"].to_dict() == {"A": 1, "B": 2}
    assert report.findings[0].startswith("On errors, where lower is better, A (")
    assert report.main_table["System"].tolist() == ["A", "B"]
    items = ratings.groupby(["input_id", "system"])[["errors", "metric"]].mean()
    pearson = report.correlations.query("level == 'item' and coefficient == 'pearson'")
    assert pearson["estimate"].item() == pytest.approx(-items["errors"].corr(items["metric"]))
    assert "Columns left out (1): type." in report.understood


def test_categories_give_shares_tests_and_nominal_alpha_again_from_the_bundle(ratings, tmp_path):
    named = {"criteria": "type", "categories": "type", "formats": ["bundle", "xlsx", "html"]}
    report = qgeval.analyze(ratings, out=tmp_path, **named, **QUICK)
    shares = report.category_shares.pivot(index="system", columns="category", values="estimate")
    expected = pd.crosstab(ratings["system"], ratings["type"], normalize="index")
    np.testing.assert_allclose(shares, expected)
    differing = report.category_differences.query("p_adjusted < 0.05")
    assert set(differing["category"]) == {"none", "off topic"}
    codes = pd.factorize(ratings["type"])[0].reshape(-1, 3).T
    alpha = krippendorff.alpha(codes, level_of_measurement="nominal")
    assert report.category_agreement["estimate"].iloc[0] == pytest.approx(alpha)
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "bundle")
    assert qgeval.analyze(tmp_path / "bundle/ratings.csv", **QUICK).findings == report.findings


def test_a_criterion_is_never_its_own_metric(ratings):
    means = ratings.groupby(["input_id", "system"], as_index=False)[["errors", "metric"]].mean()
    means = means.rename(columns={"metric": "bleu"})
    for scores in (means, means.copy()):
        report = qgeval.analyze(means, scores=scores, **QUICK)
        assert set(report.correlations["metric"] + report.correlations["criterion"]) == {
            "bleuerrors"
        }
        assert "means or medians of several ratings" in report.methods
    with pytest.raises(QgevalError, match="--metrics"):
        qgeval.analyze(means.drop(columns="bleu"), scores=means.drop(columns="bleu"))


def test_quiz_design_gives_its_published_figures(public_data):
    path = public_data / "quiz-design/quiz_design_groups.jsonl"
    report = qgeval.analyze(path, categories="reason", **QUICK)
    accepted = sorted((100 * report.systems["mean"]).round(1))
    assert accepted == [33.4, 40.9, 51.3, 52.0, 53.5, 58.4, 68.4]
    assert sorted(report.category_shares.groupby("category")["count"].sum()) == [
        432,
        479,
        635,
        1618,
    ]
    assert (report.differences["p_adjusted"] < 0.05).sum() == 12


def test_medians_and_metrics_in_one_file_without_ids(public_data):
    report = qgeval.analyze(
        public_data / "novikova-2017/emnlp_data_medians.csv",
        criteria=["informativeness", "naturalness"],
        metrics=["METEOR", "TER"],
        columns={"context": "mr"},
        **QUICK,
    )
    natural = report.systems.query("criterion == 'naturalness'")
    assert natural["mean"].round(4).tolist() == [4.7574, 4.6859, 4.9164]
    assert natural["n"].sum() == 2460
    spearman = report.correlations.query("level == 'item' and coefficient == 'spearman'")
    assert round(spearman["estimate"].iloc[0], 4) == 0.1454
    # As scored, TER's is -0.0789. Lower is better, so its sign is turned.
    ter = spearman.query("metric == 'TER'").iloc[0]
    assert (round(ter["estimate"], 4), ter["lower_is_better"]) == (0.0789, True)
