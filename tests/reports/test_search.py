import pandas as pd
import pytest

from qgeval.errors import QgevalError
from qgeval.reports.analyze import analyze


def search(outcome):
    standings = [
        {"system": "poor", "passages": 6, "behind": 2.5, "dropped": True},
        {"system": "fair", "passages": 12, "behind": 1.4, "dropped": outcome == "answered"},
    ]
    look = {"stage": 1, "passages": 12, "systems": ["fair", "good"], "leader": "good"}
    fixed = {"criteria": ["fluency"], "margin": 0.2, "planned_looks": 8}
    return fixed | {"outcome": outcome, "looks": [look | {"standings": standings}]}


def test_the_report_opens_with_the_verdict_and_allows_for_interim_analyses(study, export, tmp_path):
    report = analyze(**export(tmp_path, study, search=search("answered")))
    assert report.findings[0].startswith(
        "good is within the margin of the best: with 95% confidence, no other beats it by 0.2"
    )
    assert "good (4.59) is rated above poor (1.58) and fair (3.03)" in report.findings[2]
    assert "8 planned interim analyses" in report.methods
    assert report.search["behind"].tolist() == [2.5, 1.4]
    once = analyze(**study)
    assert report.systems["mean"].equals(once.systems["mean"])
    assert (report.systems["low"] < once.systems["low"]).all()
    assert (report.differences["p"] > once.differences["p"]).all()
    noted = report.correlations["note"].str.contains("Not adjusted for dropping systems")
    assert noted.equals(report.correlations["level"] == "system")
    assert "The last interim analysis" in report.html()


def test_an_open_question_names_the_rivals(study, export, tmp_path):
    files = export(tmp_path, study, search=search("ran_out"))
    findings = analyze(**files, exclude_raters=["ana"]).findings
    assert findings[0].startswith("The passages ran out before the best system was found.")
    assert findings[0].endswith("but fair may yet beat it by 0.2.")
    assert "counts the raters whom this report leaves out" in findings[2]


def test_other_ratings_cannot_join_a_search(study, export, tmp_path):
    files = export(tmp_path, study, search=search("answered"))
    others = pd.DataFrame(study["ratings"]).query("rater == 'ana'").assign(rater="eve")
    with pytest.raises(QgevalError, match="cannot share a report"):
        analyze([files["ratings"], others])


def test_the_wording_follows_the_unit_and_a_gate(study, export, tmp_path):
    scales = {"fluency": {"low": 1, "high": 5, "requires": "well_formed"}}
    record = search("ran_out") | {"unit": "document"}
    report = analyze(**export(tmp_path, study, search=record, scales=scales), resamples=200)
    assert report.findings[0].startswith("The documents ran out")
    assert "but not in the means, a criterion that was not asked" in report.methods


def test_the_verdict_and_the_datasheet_keep_a_criterions_title(study, export, tmp_path):
    design = {"criteria": [{"name": "fluency", "title": "Fluência"}]}
    report = analyze(**export(tmp_path, study, search=search("answered"), design=design))
    assert "by 0.2 or more on Fluência." in report.findings[0]
    report.write(tmp_path / "report", ["csv"])
    sheet = (tmp_path / "report/datasheet/heds.md").read_text()
    assert "best system on Fluência" in sheet
    assert "fluency" not in sheet


def test_the_verdict_says_that_the_winner_lacks_questions(study, export, tmp_path):
    ratings = study["ratings"]
    hard = ratings["input_id"].isin(ratings["input_id"].unique()[:3])
    study["ratings"] = ratings[~(hard & (ratings["system"] == "good"))]
    report = analyze(**export(tmp_path, study, search=search("answered")), resamples=200)
    assert report.findings[1].startswith("good has no rated question for 3 inputs")
