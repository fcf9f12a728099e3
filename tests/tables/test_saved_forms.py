"""Files as spreadsheets, R and pandas save them."""

import csv
import io
import shutil
import subprocess
from datetime import datetime, time

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qgeval.tables.cell_formats import shown
from qgeval.tables.inputs import read_inputs
from qgeval.tables.items import read_items
from qgeval.tables.source import TableError

PORTUGUESE = "A população da região cresceu após a construção da ponte, mas não muito."
ARABIC = "تأسست الجامعة في بغداد بعد الحرب وكان عدد طلابها قليلا."
PASSAGE = "Em 25/04/1974, às 14:30, a taxa era de 45% e custava R$ 1.500,50 por 3,5 km."


@pytest.fixture
def cases(public_data):
    return public_data.parent / "cases" / "items"


def contexts(source, **reading):
    return [record.context for record in read_inputs(source, **reading)]


def refusal(source, **reading):
    with pytest.raises(TableError) as caught:
        list(read_items(source, **reading))
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PORTUGUESE, "macintosh"),
        (PORTUGUESE, "cp850"),
        (ARABIC, "cp720"),
        ("It’s “so”", "mac-roman"),
    ],
)
def test_macintosh_and_dos_files_are_refused_until_their_encoding_is_named(upload, text, encoding):
    file = upload(f'context\n"{text}"\n', encoding=encoding)
    assert "--encoding" in refusal(file)
    assert contexts(file, encoding=encoding) == [text]


def test_a_lone_accented_word_is_read_by_the_language(cases):
    items = list(read_items(cases / "windows-1252.csv", language="pt"))
    assert items[-1].input.answer == "ação"


@pytest.mark.parametrize(
    "name", ["unknown-headers-semicolon.csv", "unknown-headers-comma.csv", "marginal-note.xlsx"]
)
def test_unknown_headers_are_found_ready_to_map(cases, name):
    assert 'Its columns are "Nº", "Trecho lido", "Resp. esperada"' in refusal(cases / name)
    columns = {"context": "Trecho lido", "system": "Motor", "question": "Saída do motor"}
    items = list(read_items(cases / name, columns=columns | {"input_id": "Nº"}))
    assert items[0].input.input_id in ("0", "003")
    assert all(item.system and item.question for item in items)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from(["sim,", "não;", "3,5", "água"]), min_size=1), min_size=3),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_the_separator_and_header_are_found_whatever_the_text(upload, rows, separator, titled):
    passages = [" ".join(words) for words in rows]
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator)
    writer.writerows([["Avaliação de 2026"], []] if titled else [])
    writer.writerow(["Nº", "Lido", "Motor"])
    writer.writerows([number, passage, "t5"] for number, passage in enumerate(passages))
    assert 'Its columns are "Nº", "Lido", "Motor".' in refusal(upload(content.getvalue()))
    assert contexts(upload(content.getvalue()), columns={"context": "Lido"}) == passages


def test_the_separator_and_the_header_row_can_be_given(upload):
    file = upload("context#id\nold#1\ncontext#id\na, b; c#2\n")
    assert contexts(file, separator="#", header_row=3) == ["a, b; c"]
    assert "has no header in row 9" in refusal(file, header_row=9)


def test_a_column_for_each_system(cases):
    named = {"question": "Pergunta PTT5", "question_2": "Pergunta mT5"}
    items = read_items(cases / "column-per-system.csv", columns=named)
    assert {item.system for item in items} == {"Pergunta PTT5", "Pergunta mT5"}
    items = read_items(cases / "column-per-system.csv", columns={"question": "Pergunta {system}"})
    pairs = [(item.system, item.question) for item in items]
    assert pairs[:3] == [("PTT5", "PTT5 0?"), ("mT5", "mT5 0?"), ("PTT5", "PTT5 1?")]


@pytest.mark.parametrize(
    "questions",
    [
        {"question": "Saída {system}"},
        {
            "question": "Saída Regras",
            "question_2": "Saída PTT5-ação",
            "question_3": "Saída mT5 grande",
        },
    ],
)
def test_a_sheet_for_each_system(cases, questions):
    columns = {"input_id": "Nº", "context": "Trecho lido", **questions}
    items = read_items(cases / "sheet-per-system.xlsx", columns=columns)
    assert {item.system for item in items} == {"PTT5-ação", "Regras", "mT5 grande"}


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("formatted-cells.xlsx", ["45%", "4 July 1976", "1,200", "$5.50", "9:30"]),
        ("formatted-cells-pt.xlsx", ["25/04/1974", "45%", "R$ 1.500,50", "14:30", "3,5", "1500"]),
    ],
)
def test_text_columns_hold_what_the_sheet_shows(cases, name, answers):
    inputs = [item.input for item in read_items(cases / name)]
    assert [record.answer for record in inputs] == answers
    assert inputs[0].input_id == "001"


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.125, "0.0%", "12.5%"),
        (2.5, "0", "3"),
        (-1234.5, "#,##0.00;(#,##0.00)", "-1,234.50"),
        (1200, "[$€-816]\\ #,##0", "€ 1,200"),
        (3.5, '0.0#" km"', "3.5 km"),
        (datetime(1976, 7, 4), "mmm\\-yy", "Jul-76"),
        (time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (0.5, "# ?/?", None),
        (1200, "0.00E+00", None),
    ],
)
def test_number_formats(value, number_format, text):
    assert shown(value, number_format) == text


def write_book(path, answer):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["context", "question", "answer"])
        sheet.write_row(1, 0, [PASSAGE, "Quanto?", answer])
    return path


def test_a_number_that_cannot_be_the_answer_names_its_row(tmp_path):
    message = refusal(write_book(tmp_path / "book.xlsx", 0.45))
    assert "row 2: answer is the number 0.45, which its passage does not hold" in message


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_ods_and_xls_as_libreoffice_saves_them(tmp_path):
    libreoffice = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    book = write_book(tmp_path / "book.xlsx", 3.5)
    for suffix in ("ods", "xls"):
        subprocess.run([*libreoffice, "--convert-to", suffix, book], cwd=tmp_path, check=True)
        [item] = read_items(book.with_suffix(f".{suffix}"))
        assert (item.input.context, item.input.answer) == (PASSAGE, "3,5")


def test_a_bare_na_is_no_value_where_all_text_is_quoted(upload, cases):
    assert next(read_items(cases / "r-na.csv")).input.references == ()
    file = upload('"context"\t"reference"\n"1"\t"a\n\tNA\t"\tNA\n"2"\t"b"\t"NA"\n', name="r.tsv")
    assert [(one.context, one.references) for one in read_inputs(file)] == [
        ("a\n\tNA", ()),
        ("b", ("NA",)),
    ]


def test_answers_that_numpy_printed(cases):
    inputs = list(read_inputs(cases / "squad-int64.csv"))
    assert (len(inputs), inputs[0].answer, inputs[0].answer_start) == (6, "1966", 27)


def test_an_answer_is_found_in_either_kind_of_digits(cases):
    record = next(read_items(cases / "arabic-digits.csv")).input
    assert record.context[record.answer_start :].startswith("١٩٥٨")


def test_parquet_with_hugging_faces_nested_answers(tmp_path, cases):
    row = {"id": 7, "context": "ab ab", "answers": {"text": ["ab"], "answer_start": [3]}}
    pd.DataFrame([row]).to_parquet(tmp_path / "inputs.parquet")
    [record] = read_inputs(tmp_path / "inputs.parquet")
    assert (record.input_id, record.answer, record.answer_start) == ("7", "ab", 3)
    assert next(read_items(cases / "items.parquet")).input.answer == "1966"


@pytest.mark.parametrize(
    ("start", "named"), [(b"%PDF-1.7", "PDF"), (b"$FL2@(#)", "SPSS"), (b"PAR1x", "Parquet")]
)
def test_other_formats_are_named_in_their_refusal(upload, start, named):
    assert named in refusal(upload(start + bytes(40)))


def test_a_file_that_begins_in_ascii_is_read_as_utf_8(upload, monkeypatch):
    monkeypatch.setattr("qgeval.tables.limits.ENCODING_BYTES", 100)
    text = "context,question\n" + "".join(f"Text {n},Why?\n" for n in range(20)) + "ação,Qual?\n"
    assert list(read_items(upload(text.encode())))[-1].input.context == "ação"
    with pytest.raises(TableError, match="--encoding"):
        list(read_items(upload(text.encode("cp1252"))))
