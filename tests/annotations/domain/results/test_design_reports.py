"""From a cheaper design that bots rate to its report, its export, and that export imported."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating import exclusions
from annotations.domain.results import reports
from annotations.domain.results.export import write_export
from qgeval.cli.analyze import analyze
from qgeval.specs.report import ReportSettings
from tests.annotations.domain.items.importing.test_imports import import_folder
from tests.annotations.domain.studies.test_searches import (
    CHEAP,
    SEARCH,
    fill_places,
    opinion,
    run_to_the_end,
    three_systems,
)

QUICK = ReportSettings(formats=("csv", "json"), resamples=200, mixed_model=True)
TABLES = ("systems", "differences", "agreement", "corrected_correlations", "mixed_model")


@pytest.fixture
def scored(launched, owner, project):
    def make(items, **settings):
        study = launched(items, **settings)
        noise = np.random.default_rng(0).random(len(items))
        scores = items[["input_id", "system"]].assign(guess=noise - (items["system"] == "poor"))
        import_files(owner, project, [scores], {"kind": "scores"})
        return study

    return make


def reported_three_ways(study, owner, folder):
    """The platform's report, once its export and an import of that are seen to give the same."""
    report = reports.write_report(study, QUICK, first := folder / "platform")
    write_export(study, data := folder / "data")
    files = [str(data / "ratings.csv"), *(f"--{n}={data / n}.csv" for n in ("items", "scores"))]
    options = [f"--out={folder / 'files'}", "--format=csv,json", "--resamples=200", "--mixed-model"]
    assert CliRunner().invoke(analyze, [*files, *options]).exit_code == 0
    reports.write_report(import_folder(owner, data), QUICK, folder / "imported")
    for other in (folder / "files", folder / "imported"):
        again = json.loads((other / "report.json").read_text("utf-8"))
        assert (again["findings"], again["methods"]) == (report.findings, report.methods)
        for name in ("datasheet/heds.md", *(f"{table}.csv" for table in TABLES)):
            assert (other / name).read_bytes() == (first / name).read_bytes()
    return report


def test_a_searchs_report_repeats_its_verdict_and_its_standings(scored, owner, tmp_path):
    study = scored(three_systems(), **SEARCH)
    last = run_to_the_end(study).looks[-1]
    report = reported_three_ways(study, owner, tmp_path)
    assert report.findings[0].startswith("good is within the margin of the best")
    assert not report.notes
    (poor,) = (one for one in last.standings if one.system == "poor")
    pairs = report.differences.set_index(["system", "other"])
    assert pairs["estimate"]["good", "poor"].round(12) == poor.behind
    assert report.systems["note"].str.contains("not all rated on the same passages").all()
    report.write(tmp_path / "out", ["html", "pdf"])
    assert "The last interim analysis" in (tmp_path / "out/report.html").read_text("utf-8")
    sheet = (tmp_path / "out/datasheet/heds.md").read_text("utf-8")
    assert f"good: {last.passages}; poor: {poor.passages}." in sheet


def test_agreement_rests_on_the_overlap_alone(scored, owner, tmp_path):
    study = scored(three_systems(24), **CHEAP | {"overlap_share": 0.4, "questions_per_rater": 14})
    fill_places(study)
    report = reported_three_ways(study, owner, tmp_path)
    given = pd.read_csv(tmp_path / "data/ratings.csv").groupby("question_id")["rater"].nunique()
    raw = report.agreement.set_index("statistic").loc["raw_agreement"]
    assert (raw["estimate"], raw["n"]) == (1, (given == 2).sum())
    assert report.rater_profiles["n"].sum() == 2 * raw["n"]
    # These bots never disagree, so there is nothing to correct for.
    (row,) = report.corrected_correlations.itertuples()
    assert row.estimate == pytest.approx(row.uncorrected, abs=0.01)


def test_a_look_that_was_taken_again_is_disclosed(launched, owner, signed_in, tmp_path):
    study = launched(three_systems(), **SEARCH)
    run_to_the_end(study)
    exclusions.exclude_rater(owner, study.raters.get(number=1), reason="Too quick")
    assert run_to_the_end(study, opinion).repeated_looks == 1
    assert "An interim analysis was repeated" in signed_in.get(f"/studies/{study.pk}/").text
    findings = reports.write_report(study, QUICK, tmp_path).findings
    assert findings[2].startswith("An interim analysis was repeated 1 time, after raters were")
