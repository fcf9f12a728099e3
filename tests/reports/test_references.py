from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from qgeval.reports.analyze import analyze


@pytest.fixture
def with_references(make_study):
    """The best-rated system holds the references. Among the others, similarity means nothing."""
    study = make_study(["t5", "people"], inputs=60)
    items, scores = study["items"], study["scores"]
    own = items["system"] == "people"
    items["reference"] = "Who won race " + items["input_id"] + "?"
    items["question"] = items["question"].mask(own, items["reference"].str.lower())
    chance = np.random.default_rng(1).random(len(scores)) / 2
    study["scores"] = scores.drop(columns="loss").assign(bleu4=np.where(own, 1, chance))
    return study


def pearson(table, metric):
    rows = table.query("level == 'item' and coefficient == 'pearson'")
    return rows.set_index("metric").at[metric, "estimate"]


@pytest.mark.parametrize("with_text", [True, False])
@pytest.mark.parametrize(("name", "top"), [("bleu4", 1), ("SacreBLEU", 100), ("mine", 1)])
def test_findings_leave_out_references_that_were_scored_against_themselves(
    with_references, with_text, name, top
):
    scores = with_references["scores"]
    scores[name] = top * scores.pop("bleu4")
    items = with_references["items"] if with_text else None
    report = analyze(with_references["ratings"], scores=scores, items=items, resamples=200)

    means = with_references["ratings"].groupby(["input_id", "system"])["value"].mean()
    both = scores.join(means, on=["input_id", "system"])
    generated = both[both["system"] == "t5"]
    assert pearson(report.correlations, name) == pytest.approx(both[name].corr(both["value"]))
    assert pearson(report.correlations_without_references, name) == pytest.approx(
        generated[name].corr(generated["value"])
    )
    text = " ".join(report.findings)
    assert f"The questions of people are the references, and {name} scored them" in text
    assert "can be trusted to follow" not in text
    assert "have no score" not in text


def test_a_strong_system_at_the_top_of_a_coarse_metric_is_not_the_references(study):
    study["scores"]["answered"] = (study["scores"]["system"] == "good") * 1.0
    report = analyze(**study, resamples=200)
    assert report.correlations_without_references.empty


def test_references_with_empty_similarity_scores_need_no_second_table(with_references):
    scores = with_references["scores"]
    scores["bleu4"] = scores["bleu4"].mask(scores["system"] == "people")
    report = analyze(**with_references, resamples=200)
    assert report.correlations_without_references.empty
    assert "have no score" not in " ".join(report.findings)


def test_the_page_says_so_and_the_bundle_keeps_the_scores_as_given(with_references, tmp_path):
    report = analyze(**with_references, out=tmp_path, formats=["bundle"], resamples=200)
    assert "The references (people) are left out." in report.html()
    with ZipFile(next(tmp_path.glob("*.zip"))) as bundle:
        assert pd.read_csv(bundle.open("scores.csv"))["bleu4"].notna().all()


def test_qgeval_s_references_are_found_from_the_scores_alone(public_data):
    data = public_data / "qgeval"
    ratings = pd.read_csv(data / "ratings.csv")
    report = analyze(ratings, scores=data / "scores.csv", metrics=["BLEU-4"], resamples=200)
    judged = report.correlations_without_references
    assert set(judged.query("level == 'system'")["n"]) == {14}


@pytest.mark.parametrize(
    ("system", "metric", "lead", "found"),
    [
        ("Reference", "BARTScore", 3, True),
        ("Reference", "BARTScore", 0.1, False),
        ("Reference", "QRelScore", 3, False),
        ("large", "BARTScore", 3, False),
    ],
)
def test_references_are_known_by_name_under_a_metric_with_no_top(
    make_study, system, metric, lead, found
):
    study = make_study(["t5", system], inputs=60)
    scores = study["scores"][["input_id", "system"]].copy()
    chance = np.random.default_rng(1).random(len(scores))
    scores[metric] = chance - 5 + lead * (scores["system"] == system)
    report = analyze(study["ratings"], scores=scores, resamples=200)
    assert (f"The questions of {system} are the references" in " ".join(report.findings)) == found
