"""Made-up ratings that commit 7c54cc8 imported with their raters' e-mail addresses.

The studies are `panel.csv` with its `study.json`, `ana@uni.example.csv`, a file in which Omar rates
everything under two spellings, and one with a column for each address. The first two have a report.
"""

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.test import Client

from annotations.domain.accounts.users import issue_token
from annotations.domain.items.importing.imports import import_files
from annotations.domain.items.importing.rater_addresses import addresses_in
from annotations.domain.jobs.chunks import claim_chunk
from annotations.domain.results import reports
from annotations.domain.results.export import write_export
from annotations.models import Role
from qgeval.specs.report import ReportSettings
from tests.annotations.archives.conftest import Archive

STORED = Path(__file__).parents[2] / "stored/release-1/addresses"
MIGRATION = import_module("annotations.migrations.0017_codes_for_addresses")
ANA, NOOR, OMAR, SAM = (f"{name}@uni.example" for name in ("ana", "noor", "omar", "sam"))
QUICK = {"formats": ("csv",), "resamples": 200}


@pytest.fixture
def from_the_archive(unpack):
    return unpack(Archive(STORED / "project.zip"))


@pytest.fixture
def from_the_database(unpack, monkeypatch):
    monkeypatch.delattr(MIGRATION, "upgrade_archive")
    project = unpack(Archive(STORED / "project.zip"))
    assert project.studies.filter(imported_responses__rater=OMAR).exists()
    MIGRATION.recode_projects(apps, None)
    return project


@pytest.mark.parametrize("source", ["from_the_archive", "from_the_database"])
def test_only_the_editors_list_keeps_the_addresses(request, source, guest, pack, tmp_path):
    project = request.getfixturevalue(source)
    studies = panel, anas, _, _ = project.studies.order_by("pk")
    kept = [list(addresses_in(study).values()) for study in studies]
    assert kept == [[ANA, NOOR, OMAR], [ANA], [OMAR.replace("omar", "OMAR"), OMAR], [ANA, SAM]]
    addresses = {code: one for study in studies for code, one in addresses_in(study).items()}
    codes = {address: code for code, address in addresses.items()}
    assert len(codes) == len(addresses) == 5

    assert anas.name == project.calibrations.get().name == f"{codes[ANA]}.csv"
    assert panel.manifest["exclusions"] == [
        {"rater": codes[NOOR], "reason": f"{codes[NOOR]} rushed"}
    ]
    assert panel.reports.get().job.settings["exclude_raters"] == [codes[ANA]]
    archive = pack(project)
    before = Archive(STORED / "project.zip").rows("ImportedRating")
    for old, new in zip(before, archive.rows("ImportedResponse"), strict=True):
        assert new["value"] == old["value"]
        for column in ("rater", "criterion"):
            assert addresses.get(new[column], new[column]).lower() == old[column].lower()
    tables = [name for name in archive.files if name.startswith("tables/")]
    assert [name for name in tables if b"uni.example" in archive.files[name]] == [
        "tables/Study.jsonl"
    ]
    for study in studies:
        write_export(study, tmp_path / "export")
        assert not any("uni.example" in one.read_text() for one in tmp_path.glob("export/*"))

    for study, names in ((panel, ["panel.csv", "study.json"]), (anas, [f"{ANA}.csv"])):
        again = import_files(guest, project, [STORED / one for one in names], {"kind": "ratings"})
        assert (again.count, again.study_id) == (0, study.pk)


def test_codes_do_not_follow_from_the_addresses(from_the_archive, unpack):
    other = unpack(Archive(STORED / "project.zip"))
    first, second = (addresses_in(one.studies.earliest("pk")) for one in (from_the_archive, other))
    assert list(first.values()) == list(second.values())
    assert list(first) != list(second)


def test_spellings_that_rated_the_same_questions_stay_two_raters(from_the_archive, tmp_path):
    study = from_the_archive.studies.get(name="twice.csv")
    report = reports.write_report(study, ReportSettings(**QUICK), tmp_path / "report")
    assert set(report.tables["rater_profiles"]["rater"]) == set(addresses_in(study))


def test_a_viewer_opens_only_the_reports_that_have_codes(from_the_archive, guest, owner, client):
    project = from_the_archive
    project.memberships.create(user=owner, role=Role.VIEWER)
    study = project.studies.get(name="Panel")
    old, new = study.reports.get(), reports.start_report(owner, study, QUICK)
    reports.run_report(claim_chunk(new.job_id))

    client.force_login(guest)
    assert OMAR in client.get(f"/reports/{old.pk}/report.html").getvalue().decode()
    client.force_login(owner)
    for name in ("report.html", "report.zip"):
        assert client.get(f"/reports/{old.pk}/{name}").status_code == 403
    assert "only editors can open it" in client.get(f"/reports/{old.pk}/").text
    assert b"rater-" in client.get(f"/reports/{new.pk}/rater_profiles.csv").getvalue()
    api = Client(headers={"Authorization": f"Token {issue_token(owner)}"})
    assert api.get(f"/api/reports/{old.pk}/report.html").status_code == 403
    for path in (f"projects/{project.pk}/jobs/", f"studies/{study.pk}/reports/"):
        for page in (client.get(f"/{path}"), api.get(f"/api/{path}")):
            assert page.status_code == 200
            assert "uni.example" not in page.text
