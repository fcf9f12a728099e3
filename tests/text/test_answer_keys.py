import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.allocation.answering import with_options_shuffled
from qgeval.responses.shown_task import ShownTask
from qgeval.text.answer_keys import option_named


@pytest.mark.parametrize(
    ("answer", "options", "option"),
    [
        ("porto.", ["Lisbon", "Porto"], "Porto"),
        ("B", ["Lisbon", "Porto"], "Porto"),
        ("A", ["B", "A"], "A"),
        ("B) Porto", ["A) Lisbon", "B) Porto"], "Porto"),
        ("ب", ["أ. عمان", "ب. بيروت"], "بيروت"),
        ("us", ["US", "us"], "us"),
        ("J. Smith", ["A. Lincoln", "J. Smith"], "J. Smith"),
        ("2.5", ["1.5", "2.5"], "2.5"),
        ("C", ["Lisbon", "Porto"], None),
        ("1", ["Lisbon", "Porto"], None),
        ("", ["Lisbon", "Porto"], None),
    ],
)
def test_an_answer_names_an_option_by_its_text_or_letter(answer, options, option):
    assert option_named(answer, options) == option


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.text("abc ", min_size=1), min_size=2, max_size=6, unique=True), st.randoms())
def test_the_shown_order_tells_nothing_of_the_key_or_the_files_order(options, rng):
    def shown(listed):
        output = {"question": "Which?", "fields": {"options": listed}}
        return with_options_shuffled(ShownTask("", listed[0], None, [output]), "seed").options

    assert shown(options) == shown(rng.sample(options, len(options)))
    assert sorted(shown(options)) == sorted(options)
