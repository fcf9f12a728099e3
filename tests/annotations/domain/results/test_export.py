import csv
import io
import json
import zipfile

import pandas as pd
import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from annotations.domain.accounts.projects import create_project
from annotations.domain.items import item_storage
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import export, rating_rows
from annotations.domain.results.downloads import Download
from annotations.views.transfers import export_download, project_download
from qgeval.tables.items import write_items
from qgeval.tables.source import Upload
from tests.annotations.domain.items.importing.test_staging import in_another_connection
from tests.bot import Bot, exported

PIECES = [*"=+-@'\"\t\r\n,; ", "<b>", "</td>", "&amp;", r"\input{x}", "$x^2$", "%", "A1", "متى"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", min_codepoint=1)).map(
    "".join
)


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stored(project):
    return [
        item for _, item in item_storage.item_records(item_storage.items_of(project).order_by("pk"))
    ]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(questions=st.lists(TEXTS, min_size=1, max_size=8))
@example(questions=['=HYPERLINK("a","b")', "'=1", "<script>x</script>", r"$\frac{1}{2}$", "-5"])
def test_any_question_stays_text_and_survives_download_and_upload(owner, questions):
    with transaction.atomic():
        first, second = (create_project(owner, {"name": name}) for name in "ab")
        table = {"context": "=A1", "question": questions, "rank": range(1, len(questions) + 1)}
        import_files(owner, first, [pd.DataFrame(table).assign(topic=questions)], {"kind": "items"})
        content = unzipped(project_download(owner, first, Download()))["items.csv"]
        import_files(owner, second, [Upload("items.csv", io.BytesIO(content))], {"kind": "items"})
        assert [item.question for item in stored(second)] == questions
        assert stored(second) == stored(first)
        transaction.set_rollback(True)
    for cell in (
        cell for row in csv.reader(io.StringIO(content.decode(), newline="")) for cell in row
    ):
        assert not cell.lstrip().startswith(tuple("=+-@")) or pd.notna(pd.to_numeric(cell))


def test_the_stream_holds_the_files_that_are_written(launched, owner, tmp_path, monkeypatch):
    rows = {"context": "Text", "system": "a", "question": ["Why?", "Who?"], "rank": [1, 2]}
    study = launched(rows | {"reference": "A?", "reference_2": ["", "B?"], "topic": ["", "x"]})
    Bot(study).start().finish()
    export.write_export(study, tmp_path / "files")
    monkeypatch.setattr(rating_rows, "_BATCH", 1)
    streamed = unzipped(export_download(owner, study, Download()))
    assert streamed == {path.name: path.read_bytes() for path in (tmp_path / "files").iterdir()}
    write_items(stored(study.project), tmp_path / "items.csv")
    assert streamed["items.csv"] == (tmp_path / "items.csv").read_bytes()


@pytest.mark.django_db(transaction=True)
def test_an_export_is_one_snapshot_and_holds_up_no_rater(launched, owner, tmp_path):
    study = launched(ratings_per_item=2)
    Bot(study).start().finish()
    late = Bot(study).start()
    before = unzipped(export_download(owner, study, Download()))
    files = export.study_files(owner, study)
    during = {name: b"".join(chunks) for name, chunks in [next(files)]}
    in_another_connection(late.finish)
    during |= {name: b"".join(chunks) for name, chunks in files}
    assert during == before
    assert json.loads(during["study.json"])["design"]["ratings_counting"] == 50
    assert sum(row["counts"] == "true" for row in exported(study, tmp_path)) == 100


@pytest.mark.django_db(transaction=True)
def test_a_download_that_is_broken_off_ends_its_snapshot(launched, owner, tmp_path):
    study = launched()
    bot = Bot(study).start()
    response = export_download(owner, study, Download())
    next(response.streaming_content)
    in_another_connection(bot.finish)
    connection.close_at = None
    response.close()
    assert export.has_ratings(study)
