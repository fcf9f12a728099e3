import codecs
import json
from hashlib import sha256

import pytest

from qgeval.errors import QgevalError
from qgeval.reports.analyze import analyze
from qgeval.reports.folder import LISTING


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_an_earlier_reports_files_go(study, tmp_path):
    analyze(**study, out=tmp_path / "old", formats=["csv", "latex", "json", "bundle"])
    for folder in ("old", "new"):
        analyze(study["ratings"], out=tmp_path / folder, formats=["csv"])
    assert names(tmp_path / "old") == names(tmp_path / "new")


def test_the_users_own_and_edited_files_stay(study, tmp_path):
    analyze(**study, out=tmp_path, formats=["latex"])
    own = {"report.pdf", "slices.csv", "latex/paper.tex", "latex/methods.tex"}
    for name in own:
        (tmp_path / name).write_text("mine")
    analyze(study["ratings"], out=tmp_path, formats=["csv"])
    assert {(tmp_path / name).read_text() for name in own} == {"mine"}
    assert names(tmp_path / "latex") == {"paper.tex", "methods.tex"}


def test_a_report_in_an_exports_folder_overwrites_none_of_it(study, export, tmp_path):
    files = export(tmp_path, study)
    (tmp_path / "raters.csv").write_text("rater,status")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    analyze(**files, out=tmp_path, formats=["csv"])
    assert {path: path.read_bytes() for path in before} == before


def test_a_datasheet_that_was_finished_by_hand_is_not_replaced(study, tmp_path):
    analyze(**study, out=tmp_path, formats=["json"])
    (sheet := tmp_path / "datasheet" / "heds.md").write_text("Finished", "utf-8")
    analyze(**study, out=tmp_path, formats=["json"], exclude_raters=["ana"])
    assert sheet.read_text("utf-8") == "Finished"
    assert "Number of evaluators.} 3" in sheet.with_suffix(".tex").read_text("utf-8")


def test_another_format_of_the_same_report_is_added(study, tmp_path):
    for name in ("json", "bundle"):
        analyze(**study, out=tmp_path, formats=[name])
    written = {name.partition("/")[0] for name in names(tmp_path)}
    assert written == {"report.json", "bundle.zip", "datasheet", LISTING}


def test_nothing_outside_the_folder_is_removed(study, tmp_path):
    (tmp_path / "notes").write_bytes(b"mine")
    (tmp_path / "out").mkdir()
    files = {"../notes": sha256(b"mine").hexdigest()}
    (tmp_path / "out" / LISTING).write_text(json.dumps({"files": files}))
    analyze(study["ratings"], out=tmp_path / "out", formats=["json"])
    assert (tmp_path / "notes").exists()


@pytest.mark.parametrize("name", ["systems.csv", "latex/methods.tex", "report.json"])
@pytest.mark.parametrize("was_a_reports", [True, False])
def test_a_file_that_the_user_wrote_is_never_replaced(study, tmp_path, name, was_a_reports):
    report = analyze(**study, formats=["csv", "latex", "json"])
    if was_a_reports:
        report.write(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(QgevalError, match=f"{name} would be replaced"):
        report.write(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before

    (tmp_path / name).unlink()
    report.write(tmp_path)
    assert (tmp_path / name).read_text("utf-8") != "mine"


def test_only_the_printed_tables_are_marked_as_utf8_for_excel(study, tmp_path):
    analyze(**study, out=tmp_path, formats=["csv"])
    tables = tmp_path.glob("*.csv")
    marked = {path.name for path in tables if path.read_bytes().startswith(codecs.BOM_UTF8)}
    assert marked == {"main_table.csv", "at_a_glance.csv"}


def test_a_refused_report_leaves_the_earlier_one_whole(study, tmp_path):
    analyze(**study, out=tmp_path, formats=["csv", "json"])
    (tmp_path / "report.json").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(QgevalError, match="would be replaced"):
        analyze(study["ratings"], out=tmp_path, formats=["csv", "json"])
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
