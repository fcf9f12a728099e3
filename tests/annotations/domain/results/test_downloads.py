"""Tables as XLSX, and what a study's list of reports says."""

from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
from django.urls import reverse

import qgeval
from annotations.domain.results import reports
from annotations.domain.results.export import export_study
from tests.annotations.views.page_forms import press
from tests.bot import Bot, items_table


@pytest.fixture
def study(launched):
    items = items_table().assign(status="kept", reason="")
    items.loc[0, "question"] = "=متى ولد João؟"
    items.loc[1, ["status", "reason"]] = "dropped", "unanswerable"
    study = launched(items)
    for _ in range(2):
        Bot(study).start().finish()
    study.refresh_from_db()
    return study


def test_an_export_as_xlsx_gives_the_same_report_as_csv(study, owner, api, tmp_path):
    export_study(owner, study, tmp_path / "csv")
    download = api("get", f"studies/{study.pk}/export/", format="xlsx")
    ZipFile(BytesIO(download)).extractall(tmp_path / "xlsx")
    assert not list((tmp_path / "xlsx").glob("*.csv"))
    from_csv, from_xlsx = (
        qgeval.analyze(
            tmp_path / kind / f"ratings.{kind}",
            items=tmp_path / kind / f"items.{kind}",
            scores=tmp_path / kind / f"scores.{kind}",
            resamples=200,
        )
        for kind in ("csv", "xlsx")
    )
    for name, table in from_csv.tables.items():
        pd.testing.assert_frame_equal(from_xlsx.tables[name], table)
    # The study holds no dropped question, but its report still counts them.
    assert list(from_csv.dropout.query("outcome == 'unanswerable'")["count"]) == [1]


def test_a_table_that_excel_cannot_hold_comes_as_csv_with_the_reason(add_items, project, signed_in):
    add_items(items_table(1).assign(context="word " * 7000, answer="word"))
    address = reverse("project-export", args=[project.pk])
    files = ZipFile(BytesIO(signed_in.get(address, {"format": "xlsx"}).getvalue()))
    assert files.namelist() == ["items.README.txt", "items.csv"]
    assert b"32,767 characters" in files.read("items.README.txt")
    assert signed_in.get(address, {"format": "doc"}).status_code == 302


def test_raters_are_left_out_of_one_report_only(study, owner, signed_in):
    rater = reports.report_choices(study)["exclude_raters"][0]
    reports.start_report(owner, study, {"exclude_raters": [rater], "seed": 7})
    page = reverse("reports", args=[study.pk])
    press(signed_in, page, "Make report")
    latest = study.reports.latest("pk").job.settings
    assert (latest["exclude_raters"], latest["seed"]) == ([], 7)
    assert signed_in.get(page).text.count(f"Without the raters {rater}") == 1
