import tracemalloc
from collections import Counter, deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.tables import limits
from qgeval.tables.items import ITEM_COLUMNS, items_frame, read_items, write_items
from qgeval.tables.options import options_in
from qgeval.tables.records import Input, Item
from qgeval.tables.source import TableError

SUFFIXES = ["csv", "tsv", "jsonl", "json", "xlsx"]
AWKWARD = [
    "=1+1",
    "'=1+1",
    "''-x",
    " @SUM(A1)",
    "-5",
    "'-5",
    "\ta",
    'a;=cmd, "b"\r\nc\rd',
    "Is </form> a <b>tag & is 2<3? <hl>",
    "<r><t>x</t></r>",
    r"$\frac{1}{2}$ 100%",
    "_x000D_",
    "NASA متى تأسست في 1958؟",
    "https://example.org",
    "007",
    "NA",
    "",
]


def item(question, rank=1, **fields):
    record = Input("1", "The dog ran.", "dog", 4, ("Who?", "What?"), "p", "d")
    return Item(record, "t5", question, rank, **fields)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_questions_survive_export_and_import(tmp_path, suffix):
    items = [item(question, rank) for rank, question in enumerate(AWKWARD, 1)]
    items.append(item("", 99, status="failed", reason="timeout", raw="x", extra={"late": "=y"}))
    path = tmp_path / f"items.{suffix}"
    assert write_items(iter(items), path) == len(items)
    assert list(read_items(path)) == items


@settings(max_examples=30)
@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl"])
@given(questions=st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1))
def test_any_question_survives_export_and_import(tmp_path_factory, suffix, questions):
    items = [item(question, rank) for rank, question in enumerate(questions, 1)]
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    write_items(items, path)
    assert list(read_items(path)) == items


def test_the_frame_has_the_files_columns_and_reads_back(tmp_path):
    items = [item("a"), item("b", 2, extra={"topic": "x"})]
    write_items(items, tmp_path / "items.csv")
    frame = items_frame(items)
    assert ",".join(frame.columns) == (tmp_path / "items.csv").read_text().splitlines()[0]
    assert list(read_items(frame)) == items
    assert tuple(items_frame([]).columns) == ITEM_COLUMNS


def test_the_extras_of_input_and_item_are_merged():
    record = Input("1", "a", extra={"topic": "x", "kind": "old", "system": "theirs"})
    row = items_frame([Item(record, "t5", "Q?", extra={"kind": "new"})]).iloc[0]
    assert list(row[["topic", "kind", "system", "system_original"]]) == ["x", "new", "t5", "theirs"]


def test_without_a_system_column_the_file_or_sheet_names_the_system(upload, workbook):
    [only] = read_items(upload("passage,prediction\na,Q?\n", "runs/my-t5.csv"))
    assert (only.system, only.question) == ("my-t5", "Q?")
    rows = [["passage", "prediction"], ["a", "Q?"]]
    first, second = read_items(workbook({"t5": rows, "bart": rows}))
    assert (first.system, second.system, first.input) == ("t5", "bart", second.input)


def test_items_of_one_input_may_have_their_own_answers(upload):
    source = upload("id,model,context,answer,question\n1,a,x y,x,Q?\n1,b,x y,y,\n")
    assert [(i.input.answer_start, i.question) for i in read_items(source)] == [(0, "Q?"), (2, "")]


def test_items_of_one_input_may_differ_in_context_only_by_naming_their_passages(upload):
    content = "id,rank,passage_id,context,question\n1,1,p1,a,Q?\n1,2,p2,b,Q?\n"
    assert [i.input.context for i in read_items(upload(content))] == ["a", "b"]
    with pytest.raises(TableError, match="has another context in row 2"):
        list(read_items(upload(content.replace("p2", "p1"))))


def test_a_question_beside_a_prediction_needs_a_mapping(upload):
    source = upload("context,question,prediction\na,Gold?,Made?\n")
    with pytest.raises(TableError, match="--column question=prediction"):
        list(read_items(source))
    [read] = read_items(source, columns={"question": "prediction", "reference": "question"})
    assert (read.question, read.input.references) == ("Made?", ("Gold?",))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,t5,a,Q?,1,", 'row 3: input_id "1", system "t5" and rank 1 are already in row 2'),
        ("1,bart,b,Q?,,", 'row 3: input_id "1" has another context in row 2'),
        ("2,,a,Q?,,", "row 3: system is empty"),
        ("2,t5,a,Q?,0,", 'row 3: rank is "0"'),
        ("2,t5,a,Q?,,ok", 'row 3: status is "ok"'),
    ],
)
def test_faults_are_named_by_row(upload, row, message):
    source = upload(f"input_id,system,context,question,rank,status\n1,t5,a,Q?,,\n{row}\n")
    with pytest.raises(TableError, match=message):
        list(read_items(source))


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_reading_and_writing_hold_far_less_than_the_file(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(limits, "ENCODING_BYTES", 100_000)
    path = tmp_path / f"items.{suffix}"
    items = [Item(Input(str(n), f"{n} " * 8000), "t5", "Q?") for n in range(300)]
    # The detectors load their tables on first use, whatever the file's size.
    write_items(items[:20], path)
    deque(read_items(path), maxlen=0)
    tracemalloc.start()
    try:
        write_items(iter(items), path)
        deque(read_items(path), maxlen=0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3


def test_the_public_items_and_their_original_agree(public_data):
    folder, notes = public_data / "qgeval", Counter()
    items = list(read_items(folder / "items.csv", notes=notes))
    original = read_items(folder / "original/instances.json", columns={"system": "source"})
    assert notes == {"answers not found in their passage": 5}
    assert len(items) == 3000
    questions = {(i.input.input_id, f"{i.extra['dataset']}_{i.system}"): i.question for i in items}
    same = [questions[i.input.input_id, i.system] == i.question for i in original]
    # In the release itself, one question starts with "Answer: " only in instances.json.
    assert Counter(same) == {True: 2999, False: 1}


@pytest.mark.parametrize(
    "table",
    [
        "question,correct_answer,distractor1,distractor2\nQ?,Rome,Porto,Tunis",
        "question,answer,distractors\nQ?,Rome,\"['Tunis', 'Porto']\"",
        "Pergunta,Gabarito,Opção C,Opção A,Opção B\nQ?,Rome,Tunis,Porto,Rome",
        "السؤال,الإجابة الصحيحة,الخيار ج,الخيار أ,الخيار ب\nQ?,Rome,Tunis,Porto,Rome",
        "question,answer,options,distractors\nQ?,Rome,\"['Porto', 'Rome', 'Tunis']\",Oslo",
    ],
)
def test_options_are_found_as_people_list_them_and_survive_an_export(tmp_path, table):
    (tmp_path / "quiz.csv").write_text(table, encoding="utf-8")
    write_items(read_items(tmp_path / "quiz.csv"), tmp_path / "export.csv")
    for name in ("quiz.csv", "export.csv"):
        (item,) = read_items(tmp_path / name)
        assert item.input.answer == "Rome"
        assert options_in(item.extra) == ["Porto", "Rome", "Tunis"]
