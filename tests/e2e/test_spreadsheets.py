"""What LibreOffice makes of the files that researchers download."""

import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.test import Client
from lxml import etree

from annotations.domain.accounts.projects import create_project
from annotations.domain.items import scores
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import reports
from annotations.domain.studies import launch, lifecycle
from tests.bot import Bot, items_table
from worker.tasks import run_job

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

WORDS = ["متى تأسست NASA في 1958؟", "Qual é a população; e a “área”, avô?"]
FORMULAS = ["=1+1", "+2*3", "-1+4", "@SUM(1;2)", '=CONCATENATE("a";"b")']
# A spreadsheet reads these as numbers and dates in any CSV file. In a workbook they stay text.
NUMBER_LIKE = ["007", "1e5", "3/4"]
SYSTEMS = ["=2+2", "نظام", "geração"]
COMMENT = "=3+3 ótimo جيد"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
# Separated by commas, quoted with ", in UTF-8, from the first line, and with formulas evaluated.
CSV_OPTIONS = (
    "--infilter=Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,0,true"
)


@pytest.fixture
def downloads(transactional_db):
    """Each table that a study's pages offer, by name."""
    owner = User.objects.create_user("owner")
    project = create_project(owner, {"name": "Project"})
    questions = WORDS + FORMULAS + NUMBER_LIKE
    items = items_table(4, SYSTEMS)
    items.loc[: len(questions) - 1, "question"] = questions
    import_files(owner, project, [items], {"kind": "items"})
    scoring = scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    while run_job(scoring.pk):
        pass
    design = {"name": "Study", "criteria": ["fluency"], "attention_checks": 0}
    study = launch.launch_study(owner, lifecycle.create_study(owner, project, design))
    for value in (2, 4):
        Bot(study).start().rate(value, _comment=COMMENT).finish(value)
    report = reports.start_report(owner, study, {"formats": ["csv", "xlsx"], "resamples": 200})
    run_job(report.job_id)
    browser = Client()
    browser.force_login(owner)
    files = {}
    for name in ("systems.csv", "report.xlsx"):
        files[name] = browser.get(f"/reports/{report.pk}/{name}").getvalue()
    files |= tables_in(browser.get(f"/studies/{study.pk}/export/"))
    files |= tables_in(browser.get(f"/studies/{study.pk}/export/?format=xlsx"))
    files |= tables_in(browser.get(f"/projects/{project.pk}/export/?format=xlsx"), "project-")
    return files


def tables_in(download, prefix=""):
    with ZipFile(BytesIO(download.getvalue())) as archive:
        names = [name for name in archive.namelist() if name.endswith((".csv", ".xlsx"))]
        return {prefix + name: archive.read(name) for name in names}


def opened(files, folder):
    """The cells that LibreOffice shows of each file."""
    for suffix, options in ((".csv", [CSV_OPTIONS]), (".xlsx", [])):
        names = [name for name in files if name.endswith(suffix)]
        for name in names:
            (folder / name).write_bytes(files[name])
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        convert = ["--headless", "--convert-to", "fods", "--outdir", suffix[1:]]
        command = ["soffice", profile, *options, *convert, *names]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=240)
    cells = {}
    for name in files:
        stem, suffix = name.split(".")
        cells[name] = list(etree.parse(folder / suffix / f"{stem}.fods").iter(f"{TABLE}table-cell"))
    return cells


def texts(cells):
    return {"".join(line.itertext()) for cell in cells for line in cell.iter(f"{TEXT}p")}


def formulas(cells):
    """LibreOffice stores a workbook's truth values as formulas too."""
    return {cell.get(f"{TABLE}formula") for cell in cells} - {None, "of:=TRUE()", "of:=FALSE()"}


def test_text_stays_text_in_every_download(downloads, tmp_path):
    cells = opened(downloads | {"unescaped.csv": b"question\n=1+1\n"}, tmp_path)
    running = {name for name in cells if formulas(cells[name])}
    assert running == {"unescaped.csv"}
    escaped = [f"'{formula}" for formula in FORMULAS]
    assert texts(cells["items.csv"]) >= {*WORDS, *escaped}
    assert texts(cells["ratings.csv"]) >= {f"'{COMMENT}", "'=2+2", "نظام", "geração"}
    assert texts(cells["systems.csv"]) >= {"'=2+2", "نظام", "geração", "3"}
    assert texts(cells["report.xlsx"]) >= {*SYSTEMS}
    for workbook in ("items.xlsx", "project-items.xlsx"):
        assert texts(cells[workbook]) >= {*WORDS, *FORMULAS, *NUMBER_LIKE, *SYSTEMS}
    assert texts(cells["ratings.xlsx"]) >= {COMMENT, *SYSTEMS}
    assert texts(cells["project-scores.xlsx"]) >= {*SYSTEMS}
