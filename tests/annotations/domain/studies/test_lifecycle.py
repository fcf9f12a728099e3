import pytest

from annotations.domain.studies import lifecycle
from qgeval.errors import QgevalError
from qgeval.specs.criteria import PROTOCOLS, presets
from qgeval.specs.study import StudySpec


def test_changing_one_recruiting_setting_keeps_the_others(owner, project):
    recruiting = {"panel": "prolific", "currency": "GBP", "first_places": 2}
    draft = lifecycle.create_study(owner, project, {"name": "x", "recruiting": recruiting})
    changed = lifecycle.edit_study(owner, draft, {"recruiting": {"pay_per_hour": 15}})
    assert (recruiting | {"pay_per_hour": 15}).items() <= changed.settings["recruiting"].items()


def test_a_clone_in_another_language_translates_all_but_the_researchers_own_words(launched, owner):
    criteria = ["syntax", {"name": "fluency", "title": "Flow"}]
    clone = lifecycle.clone_study(owner, launched(criteria=criteria, wording={"title": "Mine"}))
    spec = lifecycle.edit_study(owner, clone, {"language": "AR"}).spec
    assert spec.wording == {"title": "Mine"}
    arabic = presets("ar")
    assert spec.criteria == (
        arabic["syntax"],
        arabic["fluency"].model_copy(update={"title": "Flow"}),
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wording": {"attention_check": "Choose 2."}}, "add {value}"),
        ({"wording": {"titel": "x"}}, "wording.titel: choose one of"),
        ({"criteria": ["wit"]}, "'wit' is not a preset"),
        ({"criteria": ["syntax", "Syntax"]}, "listed twice"),
        ({"criteria": [{"name": "syntax", "points": 12}]}, "2 to 11 points"),
        ({"criteria": ["syntax", {"name": "fluency", "requires": "syntax"}]}, "needs a pass mark"),
        ({"criteria": [{"name": "coherence", "hides": "answer"}]}, "cannot hide it"),
        ({"gold": [{"context": "a", "question": "b", "expected": {"syntax": [6]}}]}, "do not have"),
        ({"recruiting": {"panel": "prolific", "currency": "BRL"}}, "USD or GBP"),
    ],
)
def test_a_design_that_cannot_work_is_refused(owner, project, settings, message):
    with pytest.raises(QgevalError, match=message):
        lifecycle.create_study(owner, project, {"name": "x", **settings})


@pytest.mark.parametrize("language", ["en", "pt", "ar"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_labels_every_point_and_survives_storage(protocol, language):
    spec = StudySpec.parse({"name": "x", "protocol": protocol, "language": language})
    assert all("-" not in criterion.labels for criterion in spec.numeric.values())
    assert StudySpec.parse(spec.model_dump(mode="json")) == spec
