import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from qgeval.tables.source import TableError

ITEM = {"input_id": "q1", "system": "t5"}
FIRST, SECOND = {"fluency": 4, "relevance": 5}, {"fluency": 3, "relevance": 2}


def expected(first="w1", second="w2"):
    given = ((first, FIRST), (second, SECOND))
    return {("q1", "t5", rater, *rating) for rater, ratings in given for rating in ratings.items()}


def as_cells(records, write):
    rows = [[one if isinstance(one, str) else write(one) for one in r.values()] for r in records]
    return [list(records[0]), *rows]


@pytest.mark.parametrize("write", [None, json.dumps, repr])
@pytest.mark.parametrize(
    "fields",
    [
        [{"rater": "w1", "ratings": FIRST}, {"rater": "w2", "ratings": SECOND}],
        [{"ratings": {"w1": FIRST, "w2": SECOND}}],
        [
            {"rater": "w1", "fluency": "4", "scores": {"relevance": 5}},
            {"rater": "w2", "fluency": "3", "scores": {"relevance": 2}},
        ],
        [{"w1": FIRST, "w2": SECOND}],
        [{"annotations": [{"rater": "w1", **FIRST}, {"rater": "w2", **SECOND}]}],
        [{"fluency": {"w1": 4, "w2": 3}, "relevance": {"w2": 2, "w1": 5}}],
        [{"ratings": {"fluency": {"w1": 4, "w2": 3}, "relevance": {"w1": 5, "w2": 2}}}],
        [{"raters": ["w1", "w2"], "fluency": [4, 3], "relevance": [5, 2]}],
    ],
)
def test_ratings_inside_a_record(read, fields, write):
    records = [ITEM | one for one in fields]
    assert read(as_cells(records, write) if write else records).ratings == expected()


@pytest.mark.parametrize(
    "fields", [{"fluency": [4, 3], "relevance": [5, 2]}, {"annotations": [FIRST, SECOND]}]
)
def test_raters_known_by_their_place_in_a_list(read, fields):
    assert read([ITEM | fields]).ratings == expected("rater 1", "rater 2")


@pytest.mark.parametrize(
    ("document", "meanings"),
    [
        ({"q1": {"t5": {"ana": FIRST, "bo": SECOND}}}, ["input_id", "system", "rater"]),
        (
            {"ana": {"q1": {"t5": FIRST}}, "bo": {"q1": {"t5": SECOND}}},
            ["rater", "input_id", "system"],
        ),
        ({"ana": [ITEM | FIRST], "bo": [ITEM | SECOND]}, ["rater"]),
        ({"q1_t5": {"ana": FIRST, "bo": SECOND}}, ["{input_id}_{system}", "rater"]),
        ([ITEM | {"ratings": {"ana": FIRST, "bo": SECOND}}], ["rater"]),
        (
            [ITEM | {"fluency": {"ana": 4, "bo": 3}, "relevance": {"ana": 5, "bo": 2}}],
            ["criterion", "rater"],
        ),
    ],
)
def test_keys_that_could_be_anything_are_asked_about(read, document, meanings):
    with pytest.raises(TableError, match=r"key_1 \(such as .* --column"):
        read(document)
    options = [f"{ours}=key_{level}" for level, ours in enumerate(meanings, 1)]
    assert read(document, *options).ratings == expected("ana", "bo")


def test_a_key_may_stand_in_a_nested_field(read):
    record = {"input_id": "q1", "meta": {"model": "t5"}, "ratings": {"w1": FIRST, "w2": SECOND}}
    assert read([record], "system=meta.model").ratings == expected()


def test_settings_in_a_cell_beside_plain_ratings_are_no_criteria(read):
    record = ITEM | {"rater": "w1", "fluency": "4", "decoding": {"beams": 4}}
    assert read(as_cells([record], json.dumps)).ratings == {("q1", "t5", "w1", "fluency", 4)}


TOOLS_FIELDS = (
    "w1 w2 ratings fluency raters system_1 system_2 data annotations result value responses fields "
    "status _server_id x.responses x.responses.users labels spans instance_id user_id item_i item "
    "annotation WorkerId Answer.taskAnswers Answer.x.1 ResponseId Finished Timestamp"
)
NAMES = st.sampled_from(TOOLS_FIELDS.split())
VALUES = st.recursive(
    st.sampled_from([None, True, 4, "4", "", "t5"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@settings(
    max_examples=150,
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=5), min_size=1, max_size=2))
def test_any_records_are_read_or_refused_with_a_reason(read, records):
    with suppress(QgevalError):
        found = read([ITEM | record for record in records])
        assert {rating[0] for rating in found.ratings} == {"q1"}
