"""Every refusal of a setting says what to do."""

import re

import pytest

from qgeval.specs.base import SpecError
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.pipeline import PipelineSettings
from qgeval.specs.plan import PlanSettings
from qgeval.specs.report import ReportSettings
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import QuizQuestion, Recruiting
from qgeval.specs.training import TrainingSettings

VALID = {
    GenerationSettings: {"model": "t5"},
    PipelineSettings: {},
    PlanSettings: {},
    QuizQuestion: {"question": "Ready?", "options": ["Yes", "No"], "correct": "Yes"},
    Recruiting: {},
    ReportSettings: {},
    StudySpec: {"name": "Study"},
    TrainingSettings: {"model": "t5"},
}
INSTRUCTION = re.compile(
    r"(^|[.,:;] )(give|use|choose|fill|shorten|remove|write|correct|type|add|set|leave|list)\b",
    re.IGNORECASE,
)
FAULTY = [None, "", "a b/c", "x" * 6000, "\0", -1, 0.5, 10**10, float("nan"), [], [[]], {"a": []}]


def problems(spec, **values):
    try:
        spec.parse(VALID[spec] | values)
    except SpecError as error:
        return error.problems
    return {}


def test_a_message_names_the_remedy():
    assert problems(QuizQuestion, options=["Yes"]) == {"options": "give 2 or more entries"}
    assert problems(GenerationSettings, top_p=2) == {"top_p": "give a number of at most 1"}
    assert "beginning with https://" in problems(Recruiting, exit_url="example.org")["exit_url"]
    assert "Write ratings_per_item" in problems(StudySpec, rating_per_item=2)["rating_per_item"]
    assert list(problems(ReportSettings, formats=["docx"])) == ["formats.0"]


def test_a_criterions_name_is_explained_with_an_example():
    criterion = {"name": "2nd try?", "definition": "", "labels": ["No", "Yes"]}
    (message,) = problems(StudySpec, criteria=[criterion]).values()
    assert "as in answer_fit" in message


@pytest.mark.parametrize("spec", VALID)
def test_any_faulty_value_of_any_setting_gets_an_instruction(spec):
    messages = {
        message
        for name in spec.model_fields
        for value in FAULTY
        for message in problems(spec, **{name: value}).values()
    }
    assert messages
    assert [message for message in messages if not INSTRUCTION.search(message)] == []
