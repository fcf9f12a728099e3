import pandas as pd
import pytest

from annotations.domain.items.importing.imports import import_files
from annotations.domain.items.systems import add_model
from annotations.domain.jobs.job_control import cancel_job
from annotations.domain.studies import estimates, lifecycle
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


def test_a_draft_says_that_its_questions_are_on_their_way(owner, project, client):
    import_files(owner, project, [pd.DataFrame({"context": ["It rained."]})], {"kind": "inputs"})
    job = add_model(owner, project, name="new", values={"model": "google/flan-t5-small"})
    draft = lifecycle.create_study(owner, project, {"name": "Next"})
    client.force_login(owner)
    assert "still generating" in client.get(f"/studies/{draft.pk}/design/").text
    cancel_job(owner, job)
    assert "no questions to rate" in client.get(f"/studies/{draft.pk}/design/").text
