"""What holds for every kind of criterion."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.responses.criterion import InvalidEntry
from qgeval.responses.kinds import KINDS
from qgeval.specs.base import SpecError
from qgeval.specs.manifest import Scale
from qgeval.specs.study import StudySpec


def spec_with(criterion):
    return StudySpec.parse({"name": "Study", "criteria": [criterion]})


NUMERIC = ("scale", "slider")
FLUENCY = {kind: spec_with({"name": "fluency", "kind": kind}).criteria[0] for kind in NUMERIC}


@pytest.mark.parametrize("kind", NUMERIC)
def test_a_stored_response_is_read_back_from_its_form(kind):
    criterion = FLUENCY[kind]
    values = [None, *criterion.points]
    assert [criterion.read(criterion.entries_for(value)) for value in values] == values


@pytest.mark.parametrize("kind", NUMERIC)
@given(entry=st.text(max_size=5) | st.integers(-5, 200).map(str))
def test_any_entry_is_refused_or_is_a_rating(kind, entry):
    try:
        value = FLUENCY[kind].read({"fluency": entry})
    except InvalidEntry as error:
        assert error.problem == "invalid" or not entry.strip()
    else:
        assert value is None or value in FLUENCY[kind].points


@pytest.mark.parametrize("kind", NUMERIC)
def test_settings_and_study_json_keep_the_kind(kind):
    spec = spec_with({"name": "fluency", "kind": kind})
    assert StudySpec.parse(spec.model_dump(mode="json")).criteria == spec.criteria
    scale = Scale.parse(spec.criteria[0].described())
    assert Scale.parse(scale.model_dump(mode="json")).level == KINDS[kind].level


def test_an_unknown_kind_is_named():
    with pytest.raises(SpecError, match="'dial' is not a kind of criterion"):
        spec_with({"name": "fluency", "kind": "dial"})
