import pytest

from qgeval.tables.source import TableError

ITEM = {"input_id": "q1", "system": "t5", "length": 2}


def annotation(annotator, rating, **more):
    result = [
        {"from_name": "fluency", "type": "rating", "value": {"rating": rating}},
        {"from_name": "relevance", "type": "choices", "value": {"choices": ["5"]}},
        {"from_name": "errors", "type": "labels", "value": {"start": 1, "end": 3, "labels": ["x"]}},
    ]
    return {"completed_by": annotator, "result": result, **more}


def test_label_studio_leaves_out_cancelled_work_drafts_and_predictions(read):
    task = {
        "id": 7,
        "data": ITEM,
        "annotations": [annotation(1, 4), annotation(2, 1, was_cancelled=True)],
        "drafts": [annotation(3, 1)],
        "predictions": [12],
    }
    found = read([task])
    assert found.ratings == {("q1", "t5", "1", "fluency", 4), ("q1", "t5", "1", "relevance", 5)}
    for what in ("cancelled annotations", "drafts", "predictions of models"):
        assert found.notes[f"{what} left out"] == 1


def test_label_studios_task_number_is_not_taken_for_the_input(read):
    task = {"id": 7, "data": {"system": "t5"}, "annotations": [annotation(1, 4)]}
    with pytest.raises(TableError, match=r"which input .* --column input_id="):
        read([task])
    assert ("7", "t5", "1", "fluency", 4) in read([task], "input_id=task").ratings


def test_label_studios_csv(read):
    header = ["annotation_id", "annotator", "fluency", "id", "lead_time", *ITEM]
    rows = [[n, n, f'[{{"rating": {n + 2}}}]', 7, 3, *ITEM.values()] for n in (1, 2)]
    found = read([header, *rows])
    assert found.ratings == {("q1", "t5", "1", "fluency", 3), ("q1", "t5", "2", "fluency", 4)}


def test_label_studios_csv_with_one_annotator_takes_no_data_for_a_criterion(read):
    header = [
        "annotation_id",
        "annotator",
        "fluency",
        "id",
        "input_id",
        "lead_time",
        "length",
        "system",
    ]
    found = read([header, [1, 1, '[{"rating": 4}]', 7, "q1", 3, 2, "t5"]])
    assert found.ratings == {("q1", "t5", "1", "fluency", 4)}


@pytest.mark.parametrize("as_csv", [False, True])
def test_argilla_counts_only_submitted_responses(read, as_csv):
    record = {
        "id": "r1",
        **ITEM,
        "fluency.responses": [4, 1, 2],
        "fluency.responses.users": ["a", "b", "c"],
        "fluency.responses.status": ["submitted", "draft", "discarded"],
        "fluency.suggestion": 3,
    }
    found = read([list(record), list(record.values())] if as_csv else [record])
    assert found.ratings == {("q1", "t5", "a", "fluency", 4)}
    assert found.notes["drafts left out"] == found.notes["discarded responses left out"] == 1


def test_argillas_nested_records_count_only_when_completed(read):
    records = [
        {
            "fields": {"question": "Why?"},
            "metadata": ITEM | {"system": system},
            "responses": {"fluency": [{"value": 4, "user_id": "a"}]},
            "status": status,
        }
        for system, status in (("t5", "completed"), ("bart", "pending"))
    ]
    assert read(records).ratings == {("q1", "t5", "a", "fluency", 4)}


@pytest.mark.parametrize(
    "content",
    [
        [["instance_id", "user_id", "fluency.3", "fluency.4"], ["q1_t5", "a", "", 4]],
        [["instance_id", "user_id", "quality.fluency"], ["q1_t5", "a", 4]],
        [["user", "instance_id", "fluency:::scale_4"], ["a", "q1_t5", 4]],
        [
            {
                "instance_id": "q1_t5",
                "user_id": "a",
                "labels": {"fluency": {"slider": 4}},
                "spans": {},
            }
        ],
        [{"instance_id": "q1_t5", "user_id": "a", "label_annotations": {"fluency": {"4": "true"}}}],
    ],
)
def test_potato(read, content):
    with pytest.raises(TableError, match="=instance_id"):
        read(content)
    found = read(content, "{input_id}_{system}=instance_id")
    assert found.ratings == {("q1", "t5", "a", "fluency", 4)}


def test_columns_joined_to_potatos_export_are_kept(read):
    rows = [
        ["instance_id", "user_id", "fluency.3", "fluency.4", "system"],
        ["q1", "a", "", 4, "t5"],
    ]
    assert read(rows).ratings == {("q1", "t5", "a", "fluency", 4)}


def test_potato_with_a_matrix_for_each_system(read):
    rows = [["instance_id", "user_id", "t5.fluency", "bart.fluency"], ["q1", "a", 4, 2]]
    found = read(rows, "value={system}.{criterion}")
    assert found.ratings == {("q1", "t5", "a", "fluency", 4), ("q1", "bart", "a", "fluency", 2)}


def page(user, fluency, place=0, **more):
    return {
        "user_id": user,
        "item_i": place,
        "item": [{"item_id": "q1", "src": "A passage.", "tgt": {"t5": "Why?"}, **more}],
        "annotation": [{"t5": {"score": None, "sliders": {"fluency": fluency}}}],
    }


@pytest.mark.parametrize("downloaded", [False, True])
def test_pearmut_counts_each_raters_last_word(read, downloaded):
    log = [
        page("a", 1),
        page("b", 1),
        {"user_id": "b", "annotation": "__RESET__"},
        page("a", 4),
        page("a", 1, place=1, validation={"t5": [{"score": [0, 2]}]}),
    ]
    found = read({"campaign": log}) if downloaded else read(log, name="campaign.jsonl")
    assert found.ratings == {("q1", "t5", "a", "fluency", 4)}
    assert found.notes["annotations before a reset left out"] == 1
    assert found.notes["annotations that were revised left out"] == 1
