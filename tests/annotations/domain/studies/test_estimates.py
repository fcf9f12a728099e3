import pytest

from annotations.domain.studies import estimates
from annotations.domain.studies.selection import allocate_study
from harness.crowd import questions_table
from qgeval.specs.study import StudySpec


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    monkeypatch.setattr(estimates, "MOST_ITEMS_READ", 300)
    monkeypatch.setattr(estimates, "MOST_PAIRED_ITEMS_READ", 300)
    monkeypatch.setattr(estimates, "MOST_ITEMS_LISTED", 300)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"sample_inputs": 12},
        {"sample_inputs": 90},
        {"systems": ["system1", "system2", "system3"]},
    ],
)
def test_a_large_drafts_estimate_is_close_to_its_plan(project, add_items, settings):
    add_items(questions_table(1200))
    spec = StudySpec.parse({"name": "Large", **settings})
    estimate = estimates.estimate_study(project, spec)
    assert estimate.scale
    assert estimate.summary() == pytest.approx(allocate_study(project, spec).summary(), rel=0.1)


def test_a_large_pairwise_drafts_raters_and_time_are_close_to_its_plan(project, add_items):
    add_items(questions_table(1200))
    spec = StudySpec.parse({"name": "Large", "task": "pairwise"})
    estimate = estimates.estimate_study(project, spec)
    assert estimate.scale
    planned = allocate_study(project, spec).summary()
    for key in ("ratings", "places", "minutes"):
        assert estimate.summary()[key] == pytest.approx(planned[key], rel=0.1)


def test_a_draft_is_not_refused_for_what_only_its_first_inputs_lack(project, add_items):
    items = questions_table(1200)
    add_items(items[(items.system != "system0") | (items.index >= 1000)])
    spec = StudySpec.parse({"name": "Large", "shared_inputs": True})
    estimate = estimates.estimate_study(project, spec)
    assert (estimate.scale, estimate.summary()["items"]) == (None, 200)
