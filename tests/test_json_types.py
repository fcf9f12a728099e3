import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from qgeval.json_types import mark_strings
from qgeval.specs.base import Spec, SpecError


class Inner(Spec):
    counts: list[int] = []


class Outer(Spec):
    count: int = 0
    share: float | None = None
    flag: bool = False
    text: str = ""
    inner: Inner = Inner()


SCALARS = st.sampled_from([None, True, False, 0, 1, 7, 0.5, "1", "0.5", "no", "true", ""])
BODIES = st.one_of(
    st.dictionaries(st.sampled_from(["count", "share", "flag", "text"]), SCALARS, max_size=2),
    st.lists(SCALARS, max_size=2).map(lambda counts: {"inner": {"counts": counts}}),
)


@settings(derandomize=True, max_examples=200)
@given(BODIES)
def test_json_is_taken_exactly_where_pydantics_strict_mode_takes_it(body):
    try:
        expected = Outer.model_validate(body, strict=True)
    except ValidationError:
        with pytest.raises(SpecError):
            Outer.parse(mark_strings(body))
    else:
        assert Outer.parse(mark_strings(body)) == expected


def test_a_forms_text_may_stand_for_a_number_beside_json_that_may_not():
    values = {"count": "3"} | mark_strings({"inner": {"counts": [1, "2"]}})
    with pytest.raises(SpecError) as refusal:
        Outer.parse(values)
    assert refusal.value.problems == {"inner.counts.1": "give a number, without quotation marks"}
