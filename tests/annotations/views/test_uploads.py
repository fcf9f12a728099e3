import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from lxml import html

from annotations.domain.items.importing import staging
from annotations.domain.results import reports
from annotations.models import Job, StagedUpload
from annotations.views.upload_limit import UploadTooLarge
from qgeval.specs.report import ReportSettings
from qgeval.tables import limits
from tests.cli.test_import import assert_expected_figures
from worker.tasks import run_job


class Uploading:
    """A researcher who uploads files, and works on the preview with no script."""

    def __init__(self, client, project, kind, files):
        self.client = client
        sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
        self.address = client.post(f"/projects/{project.pk}/upload/{kind}/", {"file": sent}).url
        self.look()

    def look(self):
        for job in Job.objects.filter(state__in=Job.ACTIVE):
            assert self.client.get(self.address)["Refresh"] == "1"
            run_job(job.pk)
        self.page = html.fromstring(self.client.get(self.address, follow=True).content)
        return self

    def select(self, header):
        return self.page.xpath("//select[@aria-label=$label]", label=f"Read {header} as")[0]

    def check(self, read_as=None, **entries):
        values = dict(self.page.xpath("//form[.//table]")[0].form_values()) | entries
        values |= {self.select(header).name: ours for header, ours in (read_as or {}).items()}
        response = self.client.post(self.address, values)
        if response.status_code == 400:
            self.page = html.fromstring(response.content)
            return self
        return self.look()

    def finish(self, read_as=None, **entries):
        return self.check(read_as, **entries, **{"import": "yes"}).text("*[@role='status']")

    def text(self, path="*[@role='alert']"):
        return self.page.xpath(f"normalize-space(//{path})")


@pytest.fixture
def uploading(signed_in, project):
    return lambda kind, files: Uploading(signed_in, project, kind, files)


def test_unknown_headers_are_mapped_on_the_preview_without_uploading_again(uploading, project):
    content = "Dados de 2026\nchave;lido\n007;Qual é a <b>população</b>?\n".encode("cp1252")
    page = uploading("inputs", {"mine.csv": content})
    assert page.text().endswith('no "context" column. You can correct this below.')
    assert "header in row 2" in page.text("main")
    assert "Qual é a <b>população</b>?" in page.text("table")
    page.check({"chave": "input_id", "lido": "context"})
    assert (page.text("*[@id='adds']"), project.inputs.count()) == ("New inputs: 1", 0)
    assert page.finish() == "Imported 1 input."
    assert project.inputs.get(key="007").passage.text == "Qual é a <b>população</b>?"


def test_a_wrong_guess_can_be_moved_undone_or_left_out(uploading, project):
    content = b"id,text,body,model,question,secret\n1,Note,Passage,t5,Why?,x\n"
    page = uploading("items", {"mine.csv": content})
    assert page.select("text").value == "context"
    assert "Only one column" in page.check({"body": "answer", "secret": "answer"}).text()
    page.look().check({"body": "context", "model": "", "secret": "skip"})
    chosen = [page.select(name).value for name in ("text", "body", "model", "secret")]
    assert chosen == ["", "context", "", "skip"]
    page.finish()
    item = project.systems.get(name="mine").items.get()
    assert (item.passage.text, item.extra) == ("Passage", {"text": "Note", "model": "t5"})


def test_the_user_says_which_of_two_columns_holds_the_questions(uploading):
    content = b"lido,question,prediction\nText,Gold?,Made?\n"
    page = uploading("items", {"mine.csv": content}).check({"lido": "context"})
    assert page.text().endswith("questions. You can correct this below.")
    assert "New questions: 1" in page.check().text("*[@id='adds']")


def test_one_sheet_of_several_can_be_chosen(uploading):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for title in ("draft", "final"):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, ["id", "passage"])
            sheet.write_row(1, 0, [1, title])
    page = uploading("inputs", {"book.xlsx": file.getvalue()})
    assert 'sheet "final", row 2: input_id "1" is already in' in page.text()
    assert "sheet “final”" in page.check(sheet="final").text("main")
    assert page.finish() == "Imported 1 input."


@pytest.mark.parametrize("small_bytes", [0, 1000])
def test_a_refused_import_names_the_row_and_can_be_corrected(
    uploading, add_items, project, monkeypatch, small_bytes
):
    monkeypatch.setitem(staging._SMALL_BYTES, "ratings", small_bytes)
    add_items()
    page = uploading("ratings", {"ana.csv": b"id;model;fluency;grade\nin0;alpha;4,5;7\n"})
    assert "Raters (1) ana Criteria (2) fluency grade" in page.text("*[@id='adds']")
    assert page.finish(lowest=1, highest=5) == ""
    assert "ana.csv, row 2: grade is 7, off its scale of 1 to 5." in page.text()
    assert not project.studies.exists()
    assert "both ends" in page.check(highest="").text()
    assert page.look().finish({"grade": "skip"}) == "Imported 1 rating."
    assert project.studies.get().imported_responses.get().value == 4.5
    assert Job.objects.exists() == (small_bytes == 0)


def test_a_file_that_is_no_table_is_explained_and_can_be_discarded(uploading, signed_in, project):
    page = uploading("items", {"old.xls": b"\xd0\xcf\x11\xe0 and so on"})
    assert "old.xls: is not a readable workbook" in page.text()
    form = f"/projects/{project.pk}/upload/items/"
    assert page.address in signed_in.get(form).text
    assert signed_in.post(f"{page.address}discard/").url == form
    assert signed_in.get(page.address).status_code == 404


def test_an_oversized_upload_is_refused_before_it_is_read(rf, owner):
    def files(length, user):
        request = rf.post("/", {"file": SimpleUploadedFile("a.csv", b"context\na\n")})
        request.META["CONTENT_LENGTH"], request.user = length, user
        return request.FILES

    with pytest.raises(UploadTooLarge, match="2 GB"):
        files(limits.FILE_BYTES + 1, owner)
    with pytest.raises(UploadTooLarge, match="Sign in"):
        files(10_000_000, None)
    with files(10_000_000, owner)["file"] as file:
        assert file.read() == b"context\na\n"


def test_items_and_scores_are_downloaded_without_a_study(uploading, add_items, signed_in, project):
    add_items()
    uploading("scores", {"s.csv": b"id,model,loss\nin0,beta,0.5\n"}).finish(lower_is_better="loss")
    address = f"/projects/{project.pk}/export/"
    assert Client().get(address).status_code == 302
    with zipfile.ZipFile(io.BytesIO(signed_in.get(address).getvalue())) as archive:
        assert len(pd.read_csv(archive.open("items.csv"))) == 10
        assert pd.read_csv(archive.open("scores.csv"))["loss"].dropna().to_dict() == {1: 0.5}
        assert b'"lower_is_better": true' in archive.read("scores.metrics.json")


@pytest.mark.slow
def test_the_benchmarks_original_files_give_its_expected_figures(
    uploading, project, public_data, tmp_path
):
    for kind, names, done in (
        ("items", ["instances.json"], "3,000 items"),
        ("scores", ["metric_result.xlsx"], "scores"),
        ("ratings", [f"annotator{n}.xlsx" for n in (1, 2, 3)], "63,000 ratings"),
    ):
        folder = public_data / "qgeval/original"
        page = uploading(kind, {name: (folder / name).read_bytes() for name in names})
        page.check(joined="source", pattern="{dataset}_{system}")
        assert "Systems (15)" in page.text("*[@id='adds']")
        assert done in page.finish()
    assert not StagedUpload.objects.filter(result__isnull=True).exists()
    metrics = ("BLEU-4", "BERTScore", "UniEval.overall")
    settings = ReportSettings(formats=("csv",), resamples=200, metrics=metrics)
    reports.write_report(project.studies.get(), settings, tmp_path)
    assert_expected_figures(tmp_path, public_data, metrics=3)


def test_the_preview_settles_what_ratings_hold_and_a_second_upload_adds_nothing(
    uploading, project, tmp_path
):
    keys = [(f"q{number}", system) for number in range(6) for system in ("a", "b")]
    items = "".join(f"{key},Text {key},{system},Why {system}?\n" for key, system in keys)
    uploading("items", {"items.csv": f"id,context,system,question\n{items}".encode()}).finish()
    cells = {"a": "1,Yes,none,0.9", "b": "3,No,vague,0.2"}
    rows = "".join(f"{key},{system},{cells[system]}\n" for key, system in keys[1:])
    content = f"id,system,errors,clear,type,mine\nq0,a,99,Yes,none,0.8\n{rows}".encode()
    named = {"metrics": "mine", "categories": "type", "lower_is_better": "errors"}

    upload = uploading("ratings", {"ratings.csv": content})
    assert '"mine" runs from 0.2 to 0.9 in fractions' in upload.text()
    assert "row 2: errors is 99" in upload.check(**named).text()
    understood = upload.check(missing="99").text("*[@id='adds']")
    assert "Values of errors: 1 to 3, lower is better." in understood
    assert "Values of clear: 0 to 1 (No, Yes)" in understood
    assert "Imported 35 ratings." in upload.finish()
    again = uploading("ratings", {"ratings (1).csv": content}).check(**named, missing="99")
    assert "Imported 0 ratings." in again.finish()

    settings = ReportSettings(formats=("csv",), resamples=200)
    report = reports.write_report(project.studies.get(), settings, tmp_path)
    assert report.main_table["System"].tolist() == ["a", "b"]
    assert report.category_shares["count"].sum() == 12
    assert set(report.correlations["metric"]) == {"mine"}


def test_the_preview_confirms_that_rank_numbers_the_questions(uploading):
    keys = [f"q{number},{system}" for number in range(3) for system in ("a,1", "b,2")]
    items = "".join(f"{key},Text,Why {key[3]}?\n" for key in keys)
    uploading("items", {"items.csv": f"id,system,rank,context,question\n{items}".encode()}).finish()
    rows = "".join(f"{key},ana,3\n" for key in keys)
    upload = uploading("ratings", {"r.csv": f"id,system,rank,rater,fluency\n{rows}".encode()})
    assert "rank may be the place that the rater gave" in upload.check().text()
    assert "Imported 6 ratings." in upload.check({"rank": "rank"}).finish()


def test_the_preview_takes_a_pattern_for_headers_that_name_the_items(uploading, project):
    uploading("items", {"t5.csv": b"id,context,question\nq1,Text,Why?\nq2,Text,Who?\n"}).finish()
    content = b"Name,q1 t5 [fluency],q2 t5 [fluency]\nAna,4,5\nRui,3,2\n"
    upload = uploading("ratings", {"form.csv": content})
    upload.check(headers="{input_id} {system} [{criterion}]")
    assert "Imported 4 ratings." in upload.finish()
    assert set(project.studies.get().imported_responses.values_list("rater")) == {
        ("Ana",),
        ("Rui",),
    }
