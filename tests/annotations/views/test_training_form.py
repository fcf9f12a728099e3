from typing import get_args

import pytest
from lxml import html

from qgeval.specs.formats import FormatName
from qgeval.specs.training import ClassifierObjective, GeneratorObjective
from qgeval.specs.training_presets import Preset


@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("preset", get_args(Preset)),
        ("objective", get_args(GeneratorObjective) + get_args(ClassifierObjective)),
        ("format", ("auto", *get_args(FormatName))),
    ],
)
def test_every_choice_has_a_title(signed_in, project, field, names):
    page = html.fromstring(signed_in.get(f"/projects/{project.pk}/trainings/new/").text)
    options = page.xpath("//select[@name=$field]/option[@value!='']", field=field)
    assert tuple(option.get("value") for option in options) == names
    assert [option.text for option in options if option.text in names] == []
