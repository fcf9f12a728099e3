from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from qgeval.responses.criterion import InvalidEntry
from qgeval.responses.marking import find_words, mark_entries, read_marks
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.criteria import presets

TAGS = {"category": ["Grammar", "Fact"]}
PIECES = ["a", "the", " ", "\r\n", "😀", "👨‍👩‍👧", "كَتَبَ", "في", "é", "e\u0301", "\ufeff", "ß", "?"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


@settings(derandomize=True, max_examples=200)
@given(texts, st.data())
def test_any_mark_comes_back_from_its_form(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    assume(text[start:end].strip())
    marks = [{"start": start, "end": end, "text": text[start:end], "category": "Fact"}]
    assert read_marks(mark_entries("m", marks, TAGS), "m", text, TAGS) == marks


@settings(derandomize=True, max_examples=100)
@given(texts, texts)
def test_typed_words_are_found_at_their_code_points(before, after):
    [mark] = read_marks({"m-1": "مدينة 🏛️"}, "m", f"{before} مَدِينَة 🏛️ {after}")
    assert (mark["start"], mark["text"]) == (len(before) + 1, "مَدِينَة 🏛️")


@pytest.mark.parametrize(
    ("words", "text", "spans"),
    [
        ("the", "The other bathe", [(0, 3)]),
        ("é", "Quem é e foi", [(5, 6)]),
        ("sao  paulo", "Em São\nPaulo", [(3, 12)]),
        ("it's", "Is it’s", [(3, 7)]),
        ("كتاب", "بالكتاب", [(3, 7)]),
        ("\u200f", "Any", []),
    ],
)
def test_finding_words(words, text, spans):
    assert find_words(words, text) == spans


def test_words_that_occur_twice_need_a_number_and_old_offsets_give_way():
    entries = {"m-1": "did", "m-1-at": "0-3", "m-1-occurrence": "٢"}
    assert read_marks(entries, "m", "Who did did it?") == [{"start": 8, "end": 11, "text": "did"}]


@pytest.mark.parametrize(
    ("entries", "problem"),
    [
        ({}, "mark_missing"),
        ({"m": "0,x"}, "one_answer"),
        ({"m": "0", "m-1": "Who"}, "one_answer"),
        ({"m-1": "When", "m-1-at": "0-999"}, "mark_not_found"),
        ({"m-1": "did", "m-1-occurrence": "3"}, "mark_ambiguous"),
        ({"m-1": "Who", "m-1-category": "3"}, "mark_untagged"),
    ],
)
def test_what_is_refused(entries, problem):
    with pytest.raises(InvalidEntry) as refused:
        read_marks(entries, "m", "Who did did it?", TAGS)
    assert refused.value.problem == problem


@pytest.mark.parametrize(
    ("passage", "word"),
    [("《红楼梦》是清代的小说，作者是曹雪芹。", "红"), ('"Tomorrow," he said.', "Tomorrow")],
)
def test_an_attention_check_asks_for_one_word_without_its_punctuation(passage, word):
    evidence = presets("en")["evidence"]
    task = ShownTask(passage, "", None, [{"question": "?", "fields": {}}])
    assert evidence.about(task).attention_check(Random(0))[1] == word
