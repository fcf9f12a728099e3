import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from qgeval.cli.analyze import analyze as command
from qgeval.reports.analyze import analyze

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(public_data, tmp_path_factory):
    data, out = public_data / "qgeval", tmp_path_factory.mktemp("report")
    files = [data / "ratings.csv", "--scores", data / "scores.csv", "--items", data / "items.csv"]
    options = ["--out", out, "--format", "csv", "--resamples", 200]
    result = CliRunner().invoke(command, list(map(str, files + options)), catch_exceptions=False)
    assert result.exit_code == 0
    assert "Assumed a scale of 1 to 3" in result.output
    assert "For answer consistency, RQUGE is a rough guide" in result.output
    return out


def assert_as_expected(found, path):
    expected = pd.read_csv(path)
    figures = list(expected.select_dtypes("number"))
    keys = [name for name in expected if name not in figures]
    matched = expected[keys].merge(found, on=keys, how="left", validate="one_to_one")
    np.testing.assert_allclose(matched[figures], expected[figures], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ["agreement.csv", "systems.csv", "correlations.csv"])
def test_qgeval_gives_the_expected_figures(public_data, folder, name):
    found = pd.read_csv(folder / name)
    assert_as_expected(found, public_data / "qgeval" / "expected" / name)
    estimate = found["mean" if name == "systems.csv" else "estimate"]
    assert ((found["low"] <= estimate) & (estimate <= found["high"])).all()


def test_rankme_gives_the_expected_alphas(public_data):
    found = analyze(public_data / "rankme" / "ratings.csv").agreement
    assert_as_expected(found, public_data / "rankme" / "expected" / "agreement.csv")


def test_on_clarity_some_metrics_are_shown_to_be_worse_than_the_best(folder):
    ranks = pd.read_csv(folder / "best_metrics.csv")
    ranks = ranks.query("criterion == 'clarity' and level == 'item' and coefficient == 'pearson'")
    assert ranks["metric"].iloc[0] == "UniEval"
    assert not ranks["ties_for_best"].all()


def test_williams_test_finds_differences_that_swapping_passages_does_not(folder):
    tests = pd.read_csv(folder / "comparisons.csv").query("level == 'item'")
    assert ((tests["williams_p"] < 0.05) & (tests["permutation_p"] > 0.15)).any()


def test_qgeval_thinned_to_one_rating_is_corrected_to_what_three_give(public_data, folder):
    data = public_data / "qgeval"
    ratings, rng = pd.read_csv(data / "ratings.csv"), np.random.default_rng(0)
    passage, rater = (pd.factorize(ratings[name])[0] for name in ("input_id", "rater"))
    kept = (rng.permutation(200) < 40)[passage] | (rng.integers(3, size=200)[passage] == rater)
    thin = analyze(ratings[kept], scores=data / "scores.csv", metrics=["RQUGE"], resamples=200)
    whole = pd.read_csv(folder / "corrected_correlations.csv").query("metric == 'RQUGE'")
    both = thin.corrected_correlations.merge(whole, on="criterion", suffixes=("", "_of_three"))
    both = both.dropna(subset="low")
    assert len(both) >= 6
    assert both["estimate_of_three"].between(both["low"], both["high"]).all()
    assert (both["reliability"] < both["reliability_of_three"]).all()
