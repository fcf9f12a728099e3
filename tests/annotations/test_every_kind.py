"""What holds for a study of every task and kind, alone and beside a scale."""

import re
import zipfile
from random import Random

import pandas as pd
import pytest

import qgeval
from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files, with_side_files
from annotations.domain.rating.exclusions import exclude_rater
from annotations.domain.results import datasheets, reports
from annotations.domain.results.export import responses_file, write_export
from qgeval.responses.kinds import COMPARING_KINDS, KINDS
from qgeval.specs.report import ReportSettings
from tests.bot import Bot
from tests.kind_cases import CASES, NAME

QUICK = {"resamples": 200, "formats": ("csv",)}
STUDIES = [pytest.param(name, (), id=name) for name in CASES]
STUDIES += [
    pytest.param(name, ("fluency",), id=f"{name} beside a scale")
    for name, case in CASES.items()
    if case.task == "rating" and name not in ("scale", "slider")
]


def work_through(study, case, rng):
    bot = Bot(study).start()
    while bot.page.forms:
        named = re.search(r"way ([012])", bot.heading)
        way = int(named[1]) if named and rng.random() < 0.8 else rng.randrange(3)
        asked = bot.page.xpath("//main//fieldset/@name")
        entries = case.entries(way, bot) if f"_{NAME}" in asked else {}
        if "_fluency" in asked:
            entries["fluency"] = way + 2
        assert bot.submit(**entries).response.status_code == 200, bot.text


def import_export(user, folder, name):
    project = create_project(user, {"name": "Elsewhere"})
    import_files(user, project, [folder / "items.csv"], {"kind": "items"})
    import_files(user, project, with_side_files([folder / "scores.csv"]), {"kind": "scores"})
    import_files(user, project, with_side_files([folder / name]), {"kind": "ratings"})
    return project.studies.get()


def assert_same(report, other):
    assert (report.findings, report.methods) == (other.findings, other.methods)
    for name, table in report.tables.items():
        pd.testing.assert_frame_equal(table, other.tables[name], obj=name)


def test_every_task_and_kind_has_a_case():
    covered = {case.criterion.get("kind", case.task) for case in CASES.values()}
    assert covered - {"rating"} == {*KINDS, *COMPARING_KINDS} - {"scale"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "beside"), STUDIES)
def test_an_export_imported_elsewhere_gives_the_same_report(
    name, beside, launched, owner, project, signed_in, tmp_path
):
    case, rng = CASES[name], Random(0)
    items = case.items(6)
    checks = {"attention_checks": 1, "repeats": 2, "degraded_questions": len(beside)}
    study = launched(items, **case.study(*beside), **checks)
    scores = items[["input_id", "system"]].assign(guess=[rng.random() for _ in items.index])
    import_files(owner, project, [scores], {"kind": "scores"})
    assert datasheets.zipped_datasheet(owner, study)
    for _ in range(study.workloads.count()):
        work_through(study, case, rng)
    exclude_rater(owner, study.raters.first(), reason="Too fast")

    every_format = ReportSettings(resamples=200, formats=("csv", "html", "bundle", "latex", "json"))
    here = reports.write_report(study, every_format, tmp_path / "here")
    assert len(here.tables[case.table])
    write_export(study, tmp_path)
    copy = import_export(owner, tmp_path, responses_file(study))
    assert_same(here, reports.write_report(copy, ReportSettings(**QUICK), tmp_path / "there"))

    with zipfile.ZipFile(tmp_path / "here/bundle.zip") as bundle:
        bundle.extractall(folder := tmp_path / "bundle")
    tables = {"items": folder / "items.csv", "scores": folder / "scores.csv"}
    assert_same(here, qgeval.analyze(folder / responses_file(study), **tables, **QUICK))

    pages = [f"/studies/{study.pk}/{page}" for page in ("", "raters/", "design/")]
    pages += [f"/inputs/{one.project.inputs.first().pk}/" for one in (study, copy)]
    pages += [f"/raters/{study.raters.last().pk}/", f"/projects/{copy.project_id}/questions/"]
    for page in pages:
        assert signed_in.get(page, follow=True).status_code == 200, page
