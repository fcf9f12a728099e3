import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.specs.base import SpecError
from qgeval.specs.formats import fill, known_format
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.pipeline import PipelineSettings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"beams": 0}, "beams: give a number of at least 1"),
        ({"beams": 5, "top_p": 0.9}, "beam search or sampling"),
        ({"beams": 2, "questions": 3}, "need as many beams"),
        ({"temperature": 0.7}, "temperature needs sampling"),
        ({"top_k": 5, "precision": "int8"}, "float32 only"),
        ({"top_p": float("nan")}, "top_p"),
        ({"format": "tokens", "template": "{context}"}, "not both"),
        ({"template": "Ask about {answer}"}, "needs the passage"),
        ({"template": "{before} {answer}"}, "needs the passage"),
        ({"system_message": "Ask about {answer}"}, "in the template"),
        ({"reply": "list"}, "needs its length"),
        ({"reply": "json", "style": "why"}, "replies of one question"),
        ({"reply": "json", "pipeline": {}}, "cannot have options"),
        ({"examples": [{"context": "Rome fell."}]}, "question"),
        ({"model": "endpoint:lab", "beams": 5}, "no beams or top_k"),
        ({"model": "endpoint:lab", "precision": "int8"}, "its own precision"),
        ({"pipeline": {"keyphrases_per_document": 0}}, "pipeline.keyphrases_per_document"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(values, message):
    with pytest.raises(SpecError) as raised:
        GenerationSettings.parse({"model": "m"} | values)
    assert message in str(raised.value)


@pytest.mark.parametrize("spec", [GenerationSettings, PipelineSettings])
def test_every_field_can_be_shown_in_a_form(spec):
    assert [n for n, f in spec.model_fields.items() if not (f.title and f.description)] == []


def test_model_names_follow_the_stages_that_are_on():
    pipeline = {"toxicity_filter": False, "summarizer": "s", "reader_model": "r"}
    assert GenerationSettings(model="m", pipeline=pipeline).model_names() == [
        "m",
        "s",
        "r",
        "sentence-transformers/all-MiniLM-L6-v2",
    ]
    bare = pipeline | {"reader": False, "keyphrases": False, "deduplicate": False}
    assert GenerationSettings(model="m", pipeline=bare).model_names("en") == ["m", "s", "r"]
    assert GenerationSettings(model="m", pipeline=bare).model_names("ar") == ["m", "s"]


def test_a_template_is_text_and_not_code():
    template = '{context.__class__} {{ 1 + 1 }} {0} {"a": 1} {context}'
    assert GenerationSettings(model="m", template=template).template == template
    assert fill(template, {"context": "X"}) == '{context.__class__} {{ 1 + 1 }} {0} {"a": 1} X'


@given(st.text(alphabet="{}\\1 answercontx"), st.sampled_from(["{context}", r"\1", "a"]))
def test_values_are_never_substituted_again(context, answer):
    values = {"context": context + "{answer}", "answer": answer}
    assert fill("{context}|{answer}", values) == f"{context}{{answer}}|{answer}"


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("valhalla/t5-base-qg-hl", "highlight"),
        ("lmqg/t5-large-squad-qg", "highlight"),
        ("lmqg/bart-base-squad-qg", "highlight_plain"),
        ("iarfmoose/t5-base-question-generator", "tokens"),
        ("google/flan-t5-small", None),
    ],
)
def test_public_generators_are_known(model, name):
    assert known_format(model) == name
