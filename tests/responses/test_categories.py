"""Choices of one category or several, and free text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.responses.criterion import InvalidEntry
from qgeval.specs.base import SpecError
from qgeval.specs.manifest import Scale
from qgeval.specs.study import StudySpec

LABELS = ["Vague", "N/A", "01", "غامض"]


def criterion(kind, study=(), **settings):
    own = {"name": "c", "kind": kind, "definition": "", **settings}
    return StudySpec.parse({"name": "Study", "criteria": [own], **dict(study)}).criteria[0]


CHOICE = criterion("choice", labels=LABELS)
MULTIPLE = criterion("multiple", labels=LABELS)
TEXT = criterion("text")
SETS = st.sets(st.sampled_from(LABELS)).map(lambda some: [one for one in LABELS if one in some])
RESPONSES = st.one_of(
    st.tuples(st.just(CHOICE), st.sampled_from(LABELS)),
    st.tuples(st.just(MULTIPLE), SETS),
    st.tuples(st.just(TEXT), st.text().map(lambda text: TEXT.read({"c": f"a{text}"}))),
)


@given(RESPONSES)
def test_a_response_comes_back_from_its_form_and_from_its_cell(pair):
    asked, value = pair
    assert asked.read(asked.entries_for(value)) == value
    assert asked.read(asked.entries_for(None)) is None
    again = Scale.parse(asked.described()).criterion("c")
    assert again.imported(asked.exported(value)) == value


@pytest.mark.parametrize(
    ("asked", "entries", "problem"),
    [
        (CHOICE, {}, "missing"),
        (CHOICE, {"c": "5"}, "invalid"),
        (MULTIPLE, {"c-9": "9"}, "missing_categories"),
        (MULTIPLE, {"c-0": "0", "c-1": "1"}, "one_answer"),
        (MULTIPLE, {"c-x": "x", "c-0": "0"}, "one_answer"),
        (TEXT, {"c": " \r\n\0"}, "missing_text"),
        (TEXT, {"c": "x" * 2001}, "too_long"),
        (TEXT, {"c": "Vague", "c-abstain": "x"}, "one_answer"),
    ],
)
def test_an_unclear_entry_is_refused(asked, entries, problem):
    with pytest.raises(InvalidEntry) as refusal:
        asked.read(entries)
    assert refusal.value.problem == problem


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"labels": ["Vague", " vague"]}, "same name"),
        ({"labels": ["A|B", "C"]}, "without |"),
        ({"labels": ["A", "(none)"]}, "can always say"),
        ({"labels": ["A"]}, "2"),
        ({"labels": ["A", "B"], "descriptions": ["One"]}, "2 categories but 1"),
        ({"labels": ["A", "B"], "study": {"degraded_questions": 1}}, "needs a scale"),
        (
            {
                "labels": ["A", "B"],
                "study": {"gold": [{"question": "?", "expected": {"c": ["A"]}}]},
            },
            "by number: 1 for A, 2 for B, 0 for",
        ),
    ],
)
def test_unusable_settings_are_refused(settings, message):
    with pytest.raises(SpecError) as refusal:
        criterion("multiple", **settings)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("value", "expected", "passes"),
    [
        (["Vague"], [1, 2], True),
        (["Vague", "01"], [1, 2], False),
        ([], [1], False),
        ([], [0, 1], True),
        (None, [0], False),
    ],
)
def test_all_that_is_ticked_must_be_acceptable(value, expected, passes):
    assert MULTIPLE.is_expected(value, expected) is passes
