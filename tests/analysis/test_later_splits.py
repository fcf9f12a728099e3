"""Official splits, and the splits of a model that is trained further."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from qgeval.splits.inputs import split_inputs
from qgeval.splits.memory import passage_digest, read_memory, write_memory
from qgeval.tables.inputs import read_inputs
from tests.analysis.test_splits import made, parts

PLACES = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 60)), min_size=3, max_size=60)
THIRTY = made((n // 3, n) for n in range(30))


def passages(inputs):
    return {source.context for source in inputs}


@settings(derandomize=True)
@given(st.lists(st.tuples(PLACES, st.integers(0, 3)), min_size=2, max_size=3))
def test_no_stage_tests_on_what_an_earlier_one_saw(stages):
    memory, learned, validated = None, set(), set()
    for places, seed in stages:
        try:
            splits = split_inputs(made(places), seed, earlier=memory)
        except QgevalError as error:
            assert "too few to test it on" in str(error)
            assert len(passages(made(places)) - learned - validated) < 3
            continue
        assert all(parts(splits))
        assert sum(map(len, parts(splits))) == len(places)
        assert passages(splits.test).isdisjoint(learned | validated)
        assert passages(splits.validation).isdisjoint(learned)
        memory = splits.memory
        learned |= passages(splits.train)
        validated |= passages(splits.validation)


@settings(derandomize=True)
@given(PLACES)
def test_the_same_data_are_split_as_before(places):
    first = split_inputs(made(places), 1)
    if first.unit != "input":
        assert parts(split_inputs(made(places), 1, earlier=first.memory)) == parts(first)


def test_rows_without_their_titles_are_tested_on_the_first_stages_test(public_data):
    inputs = list(read_inputs(public_data / "squad-format" / "xquad.en.json"))
    first = split_inputs(inputs)
    bare = [replace(source, document_id="") for source in inputs]
    assert passages(split_inputs(bare).test) & passages(first.train)
    assert passages(split_inputs(bare, earlier=first.memory).test) <= passages(first.test)


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("São Paulo's port, in 1900.", "SAO  paulo 's port , in 1900 ."),
        ("وُلِدَ أحمـــد في مصر.", "ولد احمد في مصر"),
    ],
)
def test_a_passage_is_known_by_its_letters_and_digits(text, copy):
    assert passage_digest(text) == passage_digest(copy) != passage_digest(f"{text} 2")


def test_a_memory_is_stored_without_its_texts(tmp_path):
    memory = split_inputs(THIRTY).memory
    write_memory(memory, tmp_path)
    assert read_memory(tmp_path) == memory
    assert "Passage" not in (tmp_path / "passages.json").read_text()


def test_official_splits_are_kept_whole_and_a_missing_one_comes_from_the_data():
    data, validation, test = THIRTY[:18], THIRTY[18:24], THIRTY[24:]
    both = split_inputs(data, validation=validation, test=test)
    assert (len(both.train), both.validation, both.test) == (18, validation, test)
    assert both.unit == "article"
    one = split_inputs(data, test=test)
    assert (len(one.train), len(one.validation), one.test) == (15, 3, test)
    sharing_an_article = split_inputs(THIRTY[:25], test=THIRTY[25:])
    assert sharing_an_article.summary.endswith("with no passage in two splits.")


@pytest.mark.parametrize(
    ("official", "message"),
    [
        ({"test": [replace(THIRTY[0], context="passage 0.")]}, "training data also have, in 1 of"),
        ({"validation": THIRTY[8:12]}, "validation file has passages that the training data"),
        ({"validation": THIRTY[10:14], "test": THIRTY[13:16]}, "the validation file also has"),
        ({"validation": THIRTY[20:]}, "the model has learned from"),
        ({"test": THIRTY[20:]}, "the model was trained or validated on, in 9 of"),
        ({"test": []}, "no input"),
    ],
)
def test_overlap_is_refused(official, message):
    earlier = split_inputs(made((n, n) for n in range(20, 30))).memory
    with pytest.raises(QgevalError, match=message):
        split_inputs(THIRTY[:10], earlier=earlier, **official)


@pytest.mark.parametrize("titled", [True, False])
def test_two_spellings_of_a_passage_stay_in_one_split(titled):
    copies = [
        replace(one, input_id=f"copy {one.input_id}", context=f"“{one.context}”", document_id="")
        for one in THIRTY
    ]
    given = [*(one if titled else replace(one, document_id="") for one in THIRTY), *copies]
    splits = split_inputs(given)
    assert not any(map(splits.memory.has_seen, splits.test))
