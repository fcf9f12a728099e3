import numpy as np
import pytest

from annotations.domain import power_plans
from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating.pay import planned_reward
from annotations.domain.studies import lifecycle
from annotations.domain.studies.launch import launch_study
from annotations.domain.studies.selection import allocate_study
from annotations.models import Job
from qgeval.errors import QgevalError
from qgeval.power.candidate import STUDIES
from tests.annotations.panels.people import Researcher
from tests.bot import items_table
from worker.tasks import run_job


@pytest.fixture
def draft(owner, project, add_items, monkeypatch):
    """Some inputs share a passage, and some systems a question."""
    for goal in STUDIES:
        monkeypatch.setitem(STUDIES, goal, 20)
    items = items_table(120, ("alpha", "beta", "gamma"))
    items["context"] = [f"Passage {at // 6}." + " More." * (at // 6) for at in range(len(items))]
    items.loc[::5, "question"] = items.loc[1::5, "question"].to_numpy()
    add_items(items)
    return lifecycle.create_study(owner, project, {"name": "Draft"})


def ask(client, draft, **values):
    response = client.post(f"/studies/{draft.pk}/plan/", {"goal": "ranking", **values}, follow=True)
    assert b"<progress" in response.content
    run_job(Job.objects.get(kind="plan").pk)
    return client.get(f"/studies/{draft.pk}/plan/").content.decode()


def test_the_draft_that_a_plan_fills_in_costs_what_was_planned(signed_in, owner, draft):
    assert "Fill in the design" in ask(signed_in, draft, precision=0.8)
    option = power_plans.result_of(power_plans.last_plan(owner, draft)).recommended
    assert signed_in.post(f"/studies/{draft.pk}/plan/0/").url.endswith("/design/")
    assert b"have changed" not in signed_in.get(f"/studies/{draft.pk}/plan/").content
    assert f"{option.cost:,.2f} USD" in signed_in.get(f"/studies/{draft.pk}/design/").text
    draft.refresh_from_db()
    study = launch_study(owner, draft)
    assert study.spec.sample_inputs == option.inputs < 120
    assert (study.workloads.count(), study.minutes) == (option.raters, option.minutes)
    assert option.cost == planned_reward(study) * option.raters / 100


def test_a_searchs_workloads_are_as_long_as_planned(signed_in, owner, draft):
    ask(signed_in, draft, goal="best", precision=0.6, inputs=100)
    option = power_plans.result_of(power_plans.last_plan(owner, draft)).recommended
    study = power_plans.apply_plan(owner, draft)
    assert allocate_study(study.project, study.spec).minutes == option.minutes


def test_too_few_inputs_are_named_and_cannot_be_filled_in(signed_in, owner, draft):
    assert "too few inputs: only 120" in ask(signed_in, draft, precision=0.25)
    with pytest.raises(QgevalError, match="Add more"):
        power_plans.apply_plan(owner, draft, 1)
    lifecycle.edit_study(owner, draft, {"attention_checks": 9})
    assert b"have changed" in signed_in.get(f"/studies/{draft.pk}/plan/").content
    lifecycle.delete_study(owner, draft)
    assert not Job.objects.filter(kind="plan").exists()


def test_imported_ratings_serve_as_a_pilot_in_their_own_project_only(signed_in, owner, draft):
    rng, rated = np.random.default_rng(0), items_table(20)[["input_id", "system"]]
    tables = [rated.assign(rater=one, fluency=rng.integers(1, 6, len(rated))) for one in "abc"]
    import_files(owner, draft.project, tables, {"kind": "ratings"})
    pilot = power_plans.pilots_for(draft).get()
    page = ask(signed_in, draft, precision=0.5, inputs=50, pilot=pilot.pk)
    assert "(10 passages, 2 systems and 3 raters), for fluency" in page
    other = lifecycle.create_study(
        owner, create_project(owner, {"name": "Other"}), {"name": "Other"}
    )
    with pytest.raises(QgevalError, match="of this project"):
        power_plans.start_plan(owner, other, {}, pilot.pk)


@pytest.mark.parametrize("change", ["the design", "the items", "the plan"])
def test_a_plan_is_not_applied_after_a_change_of(signed_in, owner, draft, add_items, change):
    ask(signed_in, draft, precision=0.8)
    lifecycle.edit_study(owner, draft, {"name": "A new name changes nothing"})
    tab = Researcher(signed_in, f"/studies/{draft.pk}/plan/")
    if change == "the design":
        lifecycle.edit_study(owner, draft, {"attention_checks": 9})
    elif change == "the items":
        add_items(items_table(2, ["delta"]).assign(input_id=["new1", "new2"]))
    else:
        ask(signed_in, draft, precision=0.9)
    page = tab.press("Fill in the design").text
    assert "changed since" in page
    assert ("Fill in the design" in page) == (change == "the plan")
    draft.refresh_from_db()
    assert draft.spec.sample_inputs is None


def test_a_pairwise_draft_is_planned_in_win_rates(signed_in, owner, project, add_items):
    add_items(items_table(12))
    draft = lifecycle.create_study(owner, project, {"name": "Pairs", "task": "pairwise"})
    address = f"/studies/{draft.pk}/plan/"
    assert address in signed_in.get(f"/studies/{draft.pk}/design/").text
    signed_in.post(address, {"precision": 0.8, "inputs": 10, "raters": 2, "power": 0.8, "seed": 0})
    run_job(draft.project.jobs.get(plan__study=draft).pk)
    page = signed_in.get(address).text
    assert "(90% against 10%)" in page
    assert "Pilot" not in page
    signed_in.post(f"{address}0/")
    assert project.studies.get().spec.sample_inputs == 10
