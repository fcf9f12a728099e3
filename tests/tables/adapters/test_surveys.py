import json

import pytest

from qgeval.tables.source import TableError

TAGS = ["StartDate", "Status", "IPAddress", "Finished", "ResponseId", "LocationLatitude"]
TEXTS = ["Start Date", "Response Type", "IP Address", "Finished", "Response ID", "Latitude"]


def qualtrics(columns, *responses):
    """`columns` holds each one's tag, text and import id."""
    tags, texts, ids = zip(*columns, strict=True)
    import_ids = [json.dumps({"ImportId": one}) for one in (*TAGS, *ids)]
    return [[*TAGS, *tags], [*TEXTS, *texts], import_ids, *responses]


def response(name, *cells, status=0, finished=1):
    return ["2026-03-02", status, "192.0.2.1", finished, name, 4, *cells]


@pytest.mark.parametrize(
    ("usual", "preview", "spam", "yes", "no"),
    [(0, 1, 8, 1, 0), ("IP Address", "Survey Preview", "Spam", "True", "False")],
)
def test_qualtrics_counts_only_real_finished_responses(read, usual, preview, spam, yes, no):
    embedded = [(name, name, name) for name in ("input_id", "system", "length")]
    columns = [("fluency", "Fluent?", "QID1"), ("Q2_Click Count", "Timing", "QID2"), *embedded]
    cells = [4, 2, "q1", "t5", 3]
    found = read(
        qualtrics(
            columns,
            response("R_1", *cells, status=usual, finished=yes),
            response("R_2", *cells, status=preview, finished=yes),
            response("R_3", *cells, status=spam, finished=yes),
            response("R_4", *cells, status=usual, finished=no),
        )
    )
    assert found.ratings == {("q1", "t5", "R_1", "fluency", 4)}
    for what in ("survey previews", "responses marked as spam", "unfinished responses"):
        assert found.notes[f"{what} left out"] == 1


def test_qualtrics_loop_and_merge(read):
    columns = [
        ("experience", "Years of teaching", "QID1"),
        ("1_fluency", "q1_t5 - How fluent is [Field-2]?", "1_QID2"),
        ("2_fluency", "q1_bart - How fluent is [Field-2]?", "2_QID2"),
    ]
    rows = qualtrics(columns, response("R_1", 3, 5, 2), response("R_2", 4, 4, -99))
    with pytest.raises(TableError, match="=loop"):
        read(rows)
    assert read(rows, "{input_id}_{system}=loop").ratings == {
        ("q1", "t5", "R_1", "fluency", 5),
        ("q1", "bart", "R_1", "fluency", 2),
        ("q1", "t5", "R_2", "fluency", 4),
    }


def test_qualtrics_loops_take_embedded_data_by_number(read):
    columns = [(f"{n}_fluency", "Fluent?", f"{n}_QID2") for n in (1, 2)]
    columns += [(name, name, name) for name in ("input_id", "system_1", "system_2", "rater")]
    found = read(qualtrics(columns, response("R_1", 5, 2, "q1", "t5", "bart", "ana")))
    assert found.ratings == {("q1", "t5", "ana", "fluency", 5), ("q1", "bart", "ana", "fluency", 2)}


@pytest.mark.parametrize(
    ("tag", "pattern"),
    [
        ("q1_t5_fluency", "{input_id}_{system}_{criterion}"),
        ("Q1_1", "{input_id} {system} - {criterion}"),
    ],
)
def test_qualtrics_patterns_fit_tags_or_texts(read, tag, pattern):
    rows = qualtrics([(tag, "q1 t5 - fluency", "QID1_1")], response("R_1", 4))
    assert read(rows, f"value={pattern}").ratings == {("q1", "t5", "R_1", "fluency", 4)}


@pytest.mark.parametrize(
    ("timestamp", "address"),
    [
        ("Timestamp", "Email Address"),
        ("Carimbo de data/hora", "Endereço de e-mail"),
        ("Marca temporal", "Dirección de correo electrónico"),
        ("时间戳记", "电子邮件地址"),
        ("طابع زمني", "عنوان البريد الإلكتروني"),
    ],
)
def test_a_google_forms_grid_keeps_no_address(read, timestamp, address):
    rows = [
        [timestamp, address, "q1 t5 [fluency]", "q1 bart [fluency]"],
        ["2/3/2026 9:00:00", "ana@example.org", 5, 2],
    ]
    with pytest.raises(TableError, match=r"export of Google Forms .* \[\{criterion\}\]"):
        read(rows)
    found = read(rows, "value={input_id} {system} [{criterion}]")
    [rater] = {rating[2] for rating in found.ratings}
    assert rater.startswith("rater-") and "ana" not in rater
    assert found.ratings == {("q1", "t5", rater, "fluency", 5), ("q1", "bart", rater, "fluency", 2)}


def test_an_anonymous_form_that_repeats_its_questions(read):
    section = ["System", "Rate it [Fluency]"]
    found = read(
        [["Timestamp", "Input ID", *section, *section], ["9:00", "q1", "t5", 5, "bart", 2]]
    )
    assert found.ratings == {
        ("q1", "t5", "export row 2", "fluency", 5),
        ("q1", "bart", "export row 2", "fluency", 2),
    }


def test_a_plain_table_may_begin_with_a_timestamp(read):
    found = read([["Timestamp", "input_id", "system", "fluency"], ["9:00", "q1", "t5", 4]])
    assert found.ratings == {("q1", "t5", "export", "fluency", 4)}
