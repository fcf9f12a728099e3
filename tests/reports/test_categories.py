"""Reports on categories, against published data and other libraries."""

import json

import numpy as np
import pandas as pd
import pytest
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import masi_distance

import qgeval
from harness.quiz_design import read_quiz_design
from qgeval.errors import QgevalError

QUICK = {"resamples": 200}
SCALES = {"errors": {"kind": "multiple", "labels": ["a", "b", "c", "unused"]}}


@pytest.fixture
def ticked():
    """The worse system makes error a more often, and the metric sees that error."""
    rng = np.random.default_rng(0)
    rows, scores = [], []
    for number in range(30):
        for system, rate in (("good", 0.15), ("poor", 0.8)):
            key = {"input_id": f"in{number:02}", "system": system}
            has = rng.random(3) < (rate, 0.3, 0.3)
            scores.append(key | {"guess": rng.normal() / 2 - has[0]})
            for rater in range(rng.integers(1, 4)):
                seen = np.array(["a", "b", "c"])[has ^ (rng.random(3) < 0.1)]
                rows.append(
                    key | {"rater": f"r{rater}", "errors": "|".join(seen[::-1]) or "(none)"}
                )
    return {"ratings": pd.DataFrame(rows), "scores": pd.DataFrame(scores)}


def test_several_categories_give_shares_tests_masi_and_correlations(ticked, export, tmp_path):
    report = qgeval.analyze(**export(tmp_path, ticked, scales=SCALES), **QUICK)
    ratings = ticked["ratings"]
    held = ratings["errors"].str.get_dummies()
    items = held.groupby([ratings["input_id"], ratings["system"]]).mean()
    shares = report.category_shares.pivot(index="system", columns="category", values="estimate")
    np.testing.assert_allclose(shares[list(held)], items.groupby("system").mean())
    assert not shares["unused"].any()
    assert "a" in set(report.category_differences.query("p_adjusted < 0.05")["category"])
    assert "unused" not in set(report.category_differences["category"])

    sets = [frozenset(cell.split("|")) for cell in ratings["errors"]]
    task = zip(ratings["rater"], ratings["input_id"] + ratings["system"], sets, strict=True)
    alpha = report.category_agreement.iloc[0]
    assert alpha["estimate"] == pytest.approx(AnnotationTask(task, masi_distance).alpha())
    assert alpha["low"] < alpha["estimate"] < alpha["high"]

    scores = ticked["scores"].set_index(["input_id", "system"])["guess"]
    found = report.category_correlations.set_index("category")["estimate"]
    assert found[list(held)].to_dict() == pytest.approx(items.corrwith(scores).to_dict())
    assert 'that of guess with "a"' in " ".join(report.findings)


def test_an_unknown_category_is_named_with_its_row(ticked, export, tmp_path):
    ticked["ratings"].loc[3, "errors"] = "a, b"
    with pytest.raises(QgevalError, match=r'row 5: errors is "a, b".*Write \| between'):
        qgeval.analyze(**export(tmp_path, ticked, scales=SCALES))


@pytest.mark.slow
def test_quiz_design_gives_the_published_shares_and_reasons(public_data):
    table = read_quiz_design(public_data)
    report = qgeval.analyze(table, criteria="verdict", categories="verdict", **QUICK)
    shares = report.category_shares
    counts = {"No error": 1618, "wrong_context": 635, "off_target": 479, "disfluent": 432}
    assert shares.groupby("category")["count"].sum().to_dict() == counts
    accepted = shares.query("category == 'No error'").sort_values("estimate")
    assert (100 * accepted["estimate"]).round(1).tolist() == [
        33.4,
        40.9,
        51.3,
        52,
        53.5,
        58.4,
        68.4,
    ]
    assert accepted["system"].iloc[-1] == "mixqg"

    verdicts = qgeval.analyze(table, criteria="accepted", categories="accepted", **QUICK)
    assert verdicts.findings[0].startswith("On accepted, 12 of 21 pairs differ")


def test_d2t_spans_gives_the_expected_masi_alpha(public_data, export, tmp_path):
    lines = (public_data / "d2t-spans/annotations.jsonl").read_text("utf-8").splitlines()
    ratings = pd.DataFrame(
        {
            "input_id": answer["dataset"],
            "system": answer["setup_id"],
            "rater": f"r{answer['annotator_group']}",
            "errors": "|".join(str(span["type"]) for span in answer["annotations"]) or "(none)",
        }
        for answer in map(json.loads, lines)
    )
    scales = {"errors": {"kind": "multiple", "labels": list("012345")}}
    report = qgeval.analyze(**export(tmp_path, {"ratings": ratings}, scales=scales), **QUICK)
    assert report.category_agreement["estimate"].iloc[0] == pytest.approx(0.3142, abs=5e-5)
    assert report.category_shares.query("category == '(none)'")["count"].sum() == 88


def test_a_plan_is_refused_without_any_ratings(ticked, export, tmp_path):
    with pytest.raises(QgevalError, match="needs a scale"):
        qgeval.plan(pilot=export(tmp_path, ticked, scales=SCALES)["ratings"], difference=0.3)
