"""A study that rates a sample of its project, and combines the ratings with everything's scores."""

import zipfile
from zlib import crc32

import pandas as pd
import pytest
from lxml import html

import qgeval
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import reports
from annotations.domain.results.export import write_export
from annotations.models import Report, Study
from qgeval.specs.report import ReportSettings
from tests.annotations.domain.studies.test_searches import fill_places
from tests.bot import items_table

QUICK = ReportSettings(formats=("csv", "bundle"), resamples=200)
SAMPLE = {"criteria": ["fluency"], "ratings_per_item": 1, "feedback": False, "sample_inputs": 12}


def opinion(question):
    return 1 + crc32(question.encode()) % 5


def upload_scores(owner, project, items):
    judged = items["question"].map(opinion) / 2 + items.index % 3 / 10
    scores = items[["input_id", "system"]].assign(judge_fluency=judged, length=items.index % 7)
    import_files(owner, project, [scores], {"kind": "scores"})


@pytest.fixture
def study(launched, owner, project):
    study = launched(items_table(60), **SAMPLE)
    upload_scores(owner, project, items_table(60))
    return study


def rate(study):
    fill_places(study, lambda bot: opinion(bot.heading))


def analysed(folder, suffix="csv", **settings):
    files = {name: folder / f"{name}.{suffix}" for name in ("ratings", "items", "scores")}
    return qgeval.analyze(**files, resamples=200, **settings)


@pytest.mark.slow
def test_the_report_needs_no_setting_and_its_export_and_bundle_repeat_it(study, tmp_path):
    rate(study)
    report = reports.write_report(study, QUICK, tmp_path / "report")
    assert report.combined_gains[["rated", "scored"]].to_numpy().tolist() == [[12, 60]] * 2
    assert (report.combined_gains["narrower"] > 0.3).all()
    assert "The study drew its sample at random." in " ".join(report.findings)

    write_export(study, tmp_path / "csv")
    write_export(study, tmp_path / "xlsx", "xlsx")
    zipfile.ZipFile(tmp_path / "report/bundle.zip").extractall(tmp_path / "bundle")
    for name, suffix in (("csv", "csv"), ("xlsx", "xlsx"), ("bundle", "csv")):
        again = analysed(tmp_path / name, suffix)
        assert again.findings == report.findings
        pd.testing.assert_frame_equal(again.combined_differences, report.combined_differences)

    # The sample scored again by another judge must not meet the first judge's other scores.
    signed = '{"judge_fluency": {"signature": "another"}}'
    (tmp_path / "csv/scores.metrics.json").write_text(signed)
    assert "makes the intervals" not in " ".join(analysed(tmp_path / "csv").findings)


@pytest.mark.slow
def test_the_api_names_another_metric(study, api, tmp_path):
    rate(study)
    assert "length" in api("get", f"studies/{study.pk}/reports/choices/")["combine_with"]
    api("post", f"studies/{study.pk}/reports/", 202, combine_with=["length"], formats=["csv"])
    settings = ReportSettings.parse(Report.objects.get().job.settings)
    assert set(reports.write_report(study, settings, tmp_path).combined_gains["metric"]) == {
        "length"
    }


def test_inputs_that_came_after_the_launch_are_left_out(study, owner, project, add_items, tmp_path):
    later = items_table(200).iloc[len(items_table(60)) :]
    add_items(later)
    upload_scores(owner, project, later)
    write_export(study, tmp_path)
    unrated = set(pd.read_csv(tmp_path / "scores.unrated.csv", dtype=str)["input_id"])
    assert len(unrated) > 36
    assert unrated.isdisjoint(later["input_id"])
    assert unrated.isdisjoint(pd.read_csv(tmp_path / "items.csv", dtype=str)["input_id"])


def test_imported_ratings_are_combined_only_if_said_to_be_random(
    owner, project, add_items, signed_in, tmp_path
):
    add_items(items := items_table(60))
    upload_scores(owner, project, items)
    rated = items[items["input_id"].isin(items["input_id"].unique()[::4])]
    ratings = rated[["input_id", "system"]].assign(fluency=rated["question"].map(opinion))
    done = import_files(owner, project, [ratings], {"kind": "ratings"})
    study = Study.objects.get(pk=done.study_id)
    assert reports.write_report(study, QUICK, tmp_path / "plain").combined_gains.empty

    address = f"/studies/{study.pk}/reports/"
    (form,) = html.fromstring(signed_in.get(address).text).xpath("//form[@class='card']")
    chosen = {"random_sample": "on", "combine_with": "judge_fluency"}
    assert chosen.keys() <= set(form.inputs.keys())
    signed_in.post(address, dict(form.form_values()) | chosen)
    settings = ReportSettings.parse(Report.objects.get().job.settings | {"formats": ["csv"]})
    report = reports.write_report(study, settings, tmp_path / "combined")
    assert report.combined_gains["scored"].tolist() == [60, 60]
