"""Workbooks on the upload's preview."""

import io
from copy import copy

import xlsxwriter

from tests.annotations.views.test_uploads import Uploading


def workbook(sheets):
    """Every number is formatted as a percentage."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        percentage = book.add_format({"num_format": "0%"})
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row, percentage)
    return {"run.xlsx": content.getvalue()}


def test_each_systems_sheet_can_be_mapped_though_its_headers_differ(signed_in, project):
    names = ["T5", "Regras", "BART"]
    sheets = {
        name: [["id", "Trecho lido", f"Saída {name}"], ["q1", "Abriu em 1966.", f"Quando, {name}?"]]
        for name in names
    }
    sheets["Notas"] = [["Autor", "Data"], ["Ana", "ontem"]]
    page = Uploading(signed_in, project, "items", workbook(sheets))
    assert "Autor" not in page.text("main")
    page.check({"Trecho lido": "context", "Saída T5": "question"})
    page.check({"Saída Regras": "question", "Saída BART": "question"})
    assert page.finish().startswith("Imported 3 items.")
    questions = project.systems.values_list("name", "items__question")
    assert dict(questions) == {name: f"Quando, {name}?" for name in names}


def test_the_preview_shows_a_formatted_cell_as_it_will_be_imported(signed_in, project):
    rows = [["context", "answer"], ["Turnout rose to 45%.", 0.45]]
    page = Uploading(signed_in, project, "inputs", workbook({"Sheet1": rows}))
    assert page.text("tr[td//bdi='answer']/td[3]") == "45%"
    page.finish()
    assert project.inputs.get().answer == "45%"


def test_a_stale_preview_imports_nothing_under_a_mapping_that_it_did_not_show(signed_in, project):
    rows = [["context", "question", "dupla"], ["Abriu em 1966.", "Quando?", "sq_t5"]]
    first_tab = Uploading(signed_in, project, "items", workbook({"Sheet1": rows}))
    second_tab = copy(first_tab)
    first_tab.check(joined="dupla", pattern="{dataset}_{system}")
    assert "has been changed since" in second_tab.finish()
    assert not project.systems.exists()
    second_tab.finish()
    assert project.systems.get().name == "t5"


def test_the_preview_asks_what_the_sheets_are_named_after(signed_in, project):
    header, foot = ["id", "context", "question", "fluency"], ["Mean", "", "", 4]
    sheets = {
        name: [header, *([f"q{n}", f"Text {n}", f"{name}?", n] for n in (3, 4, 5)), foot]
        for name in ("Alpha", "Beta")
    }
    upload = Uploading(signed_in, project, "ratings", workbook(sheets))
    assert 'has no "system" column' in upload.text()
    upload.check({"sheet": "system"})
    assert "Systems (2) Alpha Beta" in upload.text("*[@id='adds']")
    assert "Imported 6 ratings" in upload.finish()
