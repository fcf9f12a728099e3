"""What every reader shares, seen through the reader of inputs."""

import io
import shutil
import subprocess
import zipfile
from collections import Counter

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from qgeval.tables import limits
from qgeval.tables.inputs import read_inputs
from qgeval.tables.source import TableError
from qgeval.tables.workbook_sizes import size_to_read

PORTUGUESE = "Qual é a população?"
ARABIC = "متى تأسست ناسا؟"


def pairs(source, **options):
    return [(record.input_id, record.context) for record in read_inputs(source, **options)]


def refusal(source, **options):
    with pytest.raises(TableError) as caught:
        list(read_inputs(source, **options))
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(PORTUGUESE, "cp1252"), (ARABIC, "cp1256"), (f"\u200f{ARABIC}", "cp1256"), ("ن2 + 1", "utf-8")]
    + [(t, e) for t in (PORTUGUESE, ARABIC) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")],
)
def test_short_files_read_the_same_in_every_encoding(upload, text, encoding):
    assert pairs(upload(f"input_id,context\n1,{text}\n", encoding=encoding)) == [("1", text)]


@pytest.mark.parametrize(
    ("text", "encoding"), [(PORTUGUESE, "cp1252"), (ARABIC, "cp1256"), (ARABIC, "utf-8")]
)
def test_the_encoding_may_show_only_late_in_a_file(upload, text, encoding):
    content = f"input_id,context\n1,{'plain ' * 30_000}\n2,{text}\n"
    language = "pt" if text == PORTUGUESE else "ar"
    assert pairs(upload(content, encoding=encoding), language=language)[1] == ("2", text)


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_for_the_encoding_never_cuts_a_character(upload, shift, encoding):
    text = "a" * shift + f"{ARABIC} 🙂." * 4000
    assert pairs(upload(f"id,context\n1,{text}", encoding=encoding)) == [("1", text)]


def test_mixed_encodings_are_refused(upload):
    content = f"context\n{ARABIC * 5000}\n".encode() + PORTUGUESE.encode("cp1252")
    assert "encoding" in refusal(upload(content))


@pytest.mark.parametrize(
    "content",
    [
        'input_id,context\n7,"a, b"\n',
        "input_id;context\r\n7;a, b\r\n",
        "input_id\tcontext\r7\ta, b",
        "input_id|context\n7|a, b\n",
        "sep=;\ninput_id;context\n7;a, b\n",
        'input_id, context\n7, "a, b"\n',
        ' Input ID ;CONTEXT\n 7 ;" a, b "\n',
        "id;passage\n7;a, b\n",
        "My study, 2026;\n\ninput_id;context;;\n;;;\n7;a, b;;\n\n",
        "input_id;context\ninput_id;context\n7;a, b\n",
        ";input_id;context\n0;7;a, b\n",
        '{"id": 7, "context": "a, b"}',
        '[{"inputId": "7", "context": "a, b"}]',
        '{"data": [{"id": "7", "context": "a, b"}]}',
    ],
)
def test_one_table_in_the_forms_that_people_bring(upload, content):
    assert pairs(upload(content)) == [("7", "a, b")]


@pytest.mark.parametrize("text", ["1587", "007", "NA", "None", "1e5", "1.10", "true"])
def test_text_and_ids_stay_text(upload, workbook, text):
    assert pairs(upload(f"id,context\n{text},{text}\n")) == [(text, text)]
    assert pairs(workbook({"a": [["id", "context"], [text, text]]})) == [(text, text)]


def test_numbers_in_json_workbooks_and_frames_read_as_they_were_typed(upload, workbook):
    assert pairs(upload('[{"id": 1.10, "context": 1e5}]')) == [("1.10", "1e5")]
    assert pairs(workbook({"a": [["id", "context"], [1587, 2.5]]})) == [("1587", "2.5")]
    frame = pd.DataFrame({"id": [1587.0], "context": ["a"], "answer": [None]}).set_index("id")
    assert pairs(frame) == [("1587", "a")]


def test_a_tsv_file_may_quote_its_cells_or_not(upload):
    assert pairs(upload('id\tcontext\n1\t"Big" dogs\n')) == [("1", '"Big" dogs')]
    assert pairs(upload('id\tcontext\n1\t"""Big""\ndogs"\n')) == [("1", '"Big"\ndogs')]


def test_json_lines_may_differ_in_their_keys(upload):
    content = '{"context": "a"}\n\n{"meta": {"topic": "x"}, "context": "b"}\n'
    assert [record.extra for record in read_inputs(upload(content))] == [{}, {"meta.topic": "x"}]


def test_a_row_of_data_is_not_taken_for_the_header(upload):
    assert 'row 1: has no "context" column' in refusal(upload("body,kind\na,text\nb,table\n"))


def test_a_mapping_wins_and_the_displaced_column_is_kept(upload):
    [record] = read_inputs(upload("context,Full Text\na,b\n"), columns={"context": "full_text"})
    assert (record.context, record.extra) == ("b", {"context_original": "a"})


def test_a_name_mapped_to_nothing_is_not_read(upload):
    [record] = read_inputs(upload("context,title\na,b\n"), columns={"document_id": ""})
    assert (record.document_id, record.extra) == ("", {"title": "b"})


def test_a_mistyped_mapping_is_refused(upload):
    assert 'no column "x" to read as answer' in refusal(
        upload("context\na"), columns={"answer": "x"}
    )
    assert 'names "anser"' in refusal(upload("context\na"), columns={"anser": "x"})


def test_sheets_are_joined_and_those_left_out_are_noted(workbook):
    sheets = {
        "About": [["Read me"]],
        "One": [["Pilot"], [], ["id", "context"], [1, "a"]],
        "Two": [["context", "id"], ["b", 2]],
        "Empty": [],
    }
    notes = Counter()
    assert pairs(workbook(sheets), notes=notes) == [("1", "a"), ("2", "b")]
    assert notes == {"sheets without inputs left out (About)": 1}


def test_a_merged_passage_belongs_to_each_of_its_rows(workbook):
    def merge(book):
        book.worksheets()[0].merge_range("B2:B3", "shared")

    assert pairs(workbook({"a": [["id", "context"], [1], [2]]}, merge)) == [
        ("1", "shared"),
        ("2", "shared"),
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_merged_cells_of_ods_fill_their_rows_too(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C4", ["id", "context"])
        sheet.write_column("C5", [1, 2, 3])
        sheet.merge_range("D5:D6", "shared")
        sheet.write("D7", "own")
    libreoffice = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    subprocess.run([*libreoffice, "--convert-to", "ods", "book.xlsx"], cwd=tmp_path, check=True)
    assert pairs(tmp_path / "book.ods") == [("1", "shared"), ("2", "shared"), ("3", "own")]


def test_errors_in_a_workbook_name_the_sheet_and_its_own_row(workbook):
    rows = [[], [None, "id", "context"], [None, 1, "a"]]
    assert refusal(workbook({"A": rows, "B": rows})) == (
        'book.xlsx, sheet "B", row 3: input_id "1" is already in book.xlsx, sheet "A", row 3.'
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "file.csv: is empty."),
        ("id,context\n", "has a header but no rows"),
        ('Title\n\nid,context\n1,"a\nb"\n2,\n', "row 5: context is empty"),
        ("id,context\n,a\n", "row 2: input_id is empty"),
        ("id,context\n1,a, b\n", "row 2: has 3 cells, but the header has 2"),
        ('id,context\n1,a\n2,"b\n3,c\n', "row 3: a quoted cell is not closed"),
        ("context,Context\na,b\n", 'row 1: has 2 columns named "context"'),
        ("id,context\n1,a\0b\n", "row 2: holds a NUL"),
        ('{"context": "a"}\n{"context": "\\u0000"}\n', "row 2: holds a NUL"),
        ('[{"context": "a", "\\u0000": "b"}]', "holds a NUL"),
        ('[{"context": "\\ud83d"}]', "row 1: holds half of a Unicode surrogate pair"),
        ('{"context": "a"}\n\n{"context": }\n', "row 3: is not valid JSON"),
        ('[{"context": "a"},\n{"context"}]', "is not valid JSON at line 2"),
        ('[{"context": "a"}, 5]', "row 2: is not a record"),
        ('{"data": [{"paragraphs": 3}]}', 'article 1 needs "paragraphs"'),
        (b"PK\x03\x04 and no more", "is not a readable workbook"),
        (b"\xd0\xcf\x11\xe0", "protected by a password"),
        pytest.param('{"a":' * 20 + "1" + "}" * 20, "nested more than 10", id="deep"),
        pytest.param('{"a":' * 100_000, "nested more than 10", id="very deep"),
        pytest.param(f"context\n{'a' * 1_000_001}", "row 2: a cell is longer", id="long cell"),
        pytest.param(f"id,context\n{'1' * 201},a", "row 2: input_id is longer", id="long id"),
        pytest.param("context" + ",a" * 20_000, "more than 2,000 columns", id="wide"),
    ],
)
def test_a_fault_is_named_with_its_row(upload, content, message):
    assert message in refusal(upload(content))


def test_a_missing_file_is_named(tmp_path):
    assert "absent.csv: cannot be opened" in refusal(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("FILE_BYTES", "context\na\n"),
        ("ROWS", "context\n" + "a\n" * 9),
        ("LINE_CHARACTERS", "context\na\n"),
        ("DOCUMENT_BYTES", [{"context": "a"}]),
        ("DOCUMENT_CELLS", [{"context": "a"}] * 9),
    ],
)
def test_limits_refuse_a_file_that_is_otherwise_read(upload, monkeypatch, limit, content):
    assert pairs(upload(content))
    monkeypatch.setattr(limits, limit, 5)
    refusal(upload(content))


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(workbook):
    book = workbook({"a": [["context"], ["a"]]}, lambda b: b.worksheets()[0].write("XFD1048576", 1))
    assert "spans 1,048,576 rows and 16,384 columns" in refusal(book)


def test_a_text_shared_by_many_cells_is_counted_for_each(workbook):
    book = workbook({"a": [["context"], *[["a" * 32_000] * 100] * 200]})
    assert "the limit for the text of a workbook is 500 MB" in refusal(book)


def test_a_workbook_is_measured_unpacked(workbook, upload, monkeypatch):
    file = io.BytesIO(workbook({"a": [["context"], ["a"]]}).file.getvalue())
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 3_000_000)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000_000)
    assert "the limit for an unpacked workbook is 1 MB" in refusal(upload(file.getvalue()))


def test_an_upload_stays_open_and_can_be_read_again(upload):
    source = upload("id,context\n1,a\n")
    assert pairs(source) == pairs(source) == [("1", "a")]


@given(
    start=st.sampled_from([b"", b"id,context\n", b'{"context":', b'[{"context":"a","answers":']),
    rest=st.binary(max_size=40) | st.text('a1,;\t\n"{}[]:\0', max_size=40).map(str.encode),
)
def test_any_bytes_are_read_or_refused_and_never_give_a_nul(upload, start, rest):
    try:
        records = list(read_inputs(upload(start + rest)))
    except TableError as error:
        assert str(error).startswith("file.csv")
    else:
        assert all(record.context and "\0" not in record.context for record in records)


def test_stray_cells_count_over_all_sheets_and_make_a_small_workbook_large(workbook):
    def stray(book):
        for sheet in book.worksheets():
            sheet.write(999_999, 11, "x")

    rows = [["context"], ["a"]]
    assert size_to_read(workbook({"a": rows}).file, 10**6) < 10**5
    assert size_to_read(workbook({"a": rows}, stray).file, 10**6) > 10**7
    with pytest.raises(TableError, match="20,000,000 cells in all"):
        list(read_inputs(workbook({"a": rows, "b": rows}, stray)))
