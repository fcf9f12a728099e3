from hypothesis import given
from hypothesis import strategies as st

from qgeval.tables.references import reference_systems

REFERENCES = [f"Who didn't build tower {number}?" for number in range(20)]
MODEL = [("t5", f"Who built it, {text[-3:]}", [text]) for text in REFERENCES]


def found(questions, references=REFERENCES):
    rows = [("x", question, [text]) for question, text in zip(questions, references, strict=True)]
    return reference_systems([*rows, *MODEL])


@given(
    st.sampled_from([str.upper, str.lower, lambda text: " " + text.replace("n't", " n ' t ")]),
    st.sets(st.integers(0, 19), max_size=6),
)
def test_case_spacing_and_a_few_edits_do_not_hide_the_references(respell, edited):
    questions = ["Why?" if row in edited else respell(text) for row, text in enumerate(REFERENCES)]
    assert found(questions) == {"x"}


def test_arabic_vowels_and_decomposed_accents_do_not_count():
    assert found(["مَتَى تأسـست؟", "Qual e\u0301?", "A?"], ["متى تأسست ؟", "Qual é?", "a"]) == {"x"}


def test_any_of_several_references_may_be_the_one():
    rows = [("x", text, ["Another?", text]) for text in REFERENCES]
    assert reference_systems([*rows, *MODEL]) == {"x"}


def test_a_generator_that_copies_half_of_the_references_is_not_named():
    assert found(REFERENCES[:10] + ["Why?"] * 10) == set()


def test_two_matches_empty_texts_or_a_lone_system_name_nothing():
    assert found(REFERENCES[:2], REFERENCES[:2]) == set()
    assert found([""] * 5, [""] * 5) == set()
    assert reference_systems(("x", text, [text]) for text in REFERENCES) == set()
