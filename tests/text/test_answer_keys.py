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


def orders_of(options):
    task = ShownTask("", options[0], None, [{"question": "Which?", "fields": {"options": options}}])
    return {tuple(with_options_shuffled(task, str(seed)).options) for seed in range(60)}


@pytest.mark.parametrize(
    "last",
    [
        "All of the above",
        "None of these.",
        "Nenhuma das anteriores",
        "Todas as alternativas acima",
        "Todas las anteriores",
        "جميع ما سبق",
        "لا شيء مما سبق",
        "以上都不是",
    ],
)
def test_an_option_about_those_above_it_stays_last(last):
    orders = orders_of([last, "Bread", "Flour", "Oats"])
    assert {order[-1] for order in orders} == {last}
    assert len(orders) == 6


@pytest.mark.parametrize(
    "option", ["Both A and B", "(a) and (c) only", "A, B, and C", "Apenas A e B", "أ و ب", "A和B"]
)
def test_options_keep_their_places_if_one_names_others_by_letter(option):
    assert orders_of(["Oats", "Bread", option, "Flour"]) == {("Oats", "Bread", option, "Flour")}


@pytest.mark.parametrize("option", ["Vitamins A and B", "Above the clouds", "A", "Bead", "A bee"])
def test_other_options_take_every_place(option):
    assert {order.index(option) for order in orders_of(["Oats", "Rye", option])} == {0, 1, 2}
