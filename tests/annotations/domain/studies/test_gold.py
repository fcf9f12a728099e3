import pytest

from annotations.domain.studies import launch, lifecycle
from annotations.models import Study
from qgeval.specs.base import SpecError

UNANSWERED = {"context": "It rained.", "question": "When?", "expected": {"coherence": [1]}}
REFUSAL = "nobody could pass the gold item 'When\\?'"


def test_a_gold_item_must_expect_something_that_raters_are_asked(owner, project):
    with pytest.raises(SpecError, match=REFUSAL):
        lifecycle.create_study(owner, project, {"name": "Study", "gold": [UNANSWERED]})
    passable = [
        UNANSWERED | {"answer": "rained"},
        UNANSWERED | {"expected": {"coherence": [1], "fluency": [5]}},
    ]
    draft = lifecycle.create_study(owner, project, {"name": "Study", "gold": passable})
    with pytest.raises(SpecError, match=REFUSAL):
        lifecycle.edit_study(owner, draft, {"gold": [UNANSWERED]})


def test_one_that_is_stored_already_can_be_cloned_and_edited_but_not_launched(owner, project):
    draft = lifecycle.create_study(owner, project, {"name": "Study"})
    Study.objects.update(settings=draft.settings | {"gold": [UNANSWERED]})
    copy = lifecycle.clone_study(owner, Study.objects.get())
    copy = lifecycle.edit_study(owner, copy, {"name": "Renamed"})
    with pytest.raises(SpecError, match=REFUSAL):
        launch.launch_study(owner, copy)
