import json

import numpy as np
import pytest
import yaml
from click.testing import CliRunner

import qgeval
from harness.plan_worlds import World
from qgeval.cli import main
from qgeval.errors import QgevalError
from qgeval.power import basis
from qgeval.specs.study import StudySpec
from tests.bot import items_table

pytestmark = pytest.mark.usefixtures("few_studies")


@pytest.fixture(scope="module")
def pilot():
    rng = np.random.default_rng(0)
    ratings = World("", 5, (0.5, 0.0, 0.2)).pilot(30, rng)
    wide = ratings.drop(columns="criterion").rename(columns={"value": "syntax"})
    return wide.assign(fluency=4 + (wide["syntax"] > 2))


def test_the_cheapest_design_with_enough_power_is_recommended():
    plan = qgeval.plan(difference=0.5)
    assert [option.cost for option in plan.options] == sorted(one.cost for one in plan.options)
    assert {option.keys["ratings_per_item"] for option in plan.options} == {1, 2, 3}
    assert all(option.power >= 0.8 and option.raters >= 3 for option in plan.options)
    assert "defaults" in plan.assumptions[0]


def test_correcting_for_more_systems_costs_power():
    two, twelve = (qgeval.plan(difference=0.3, inputs=120, systems=n) for n in (2, 12))
    assert twelve.recommended.power < two.recommended.power - 0.2
    assert "66 pairs" in str(twelve)


@pytest.mark.parametrize(("settings", "fee"), [({}, 1.333), ({"fee": 50}, 1.5)])
def test_a_budget_is_kept_with_the_panels_fee(settings, fee):
    study = {"recruiting": {"panel": "prolific", "pay_per_hour": 15, "currency": "GBP"}}
    plan = qgeval.plan(budget=100, study=study, **settings)
    for option in plan.options:
        assert option.cost == pytest.approx(option.raters * option.minutes / 4 * fee, abs=0.01)
        assert 70 < option.cost <= 100
    assert plan.recommended.precision == min(option.precision for option in plan.options)
    assert "GBP" in plan.answer


def test_a_budget_that_is_too_small_says_what_is_needed():
    plan = qgeval.plan(difference=0.4, budget=25)
    assert plan.recommended.cost <= 25
    assert plan.recommended.power < 0.8
    assert {option.lacks for option in plan.options[1:]} == {"money"}
    assert f"{plan.options[1].cost:.2f} USD" in plan.notes[0]


def test_too_few_inputs_are_all_used_and_named():
    plan = qgeval.plan(difference=0.5, items=items_table(20))
    assert (plan.recommended.inputs, plan.recommended.lacks) == (20, "")
    assert "too few inputs: only 20" in plan.notes[0]
    assert "only for a difference of" in plan.notes[1]


def test_success_is_never_called_certain():
    plan = qgeval.plan(difference=2, inputs=200)
    assert plan.recommended.power == 1
    assert "100%" not in str(plan)


def test_a_panel_is_never_exceeded():
    plan = qgeval.plan(inputs=150, raters=2, difference=0.5)
    assert [option.raters for option in plan.options] == [2, 2]


def test_a_search_gives_keys_that_a_study_takes():
    plan = qgeval.plan(margin=0.5, systems=4, criterion="syntax")
    spec = StudySpec.parse({"name": "Study", **yaml.safe_load(plan.study_keys())})
    assert (spec.goal, spec.margin, spec.deciding_criteria) == ("best", 0.5, ("syntax",))
    assert plan.recommended.cost < plan.recommended.highest_cost


def test_a_pilot_gives_the_systems_and_its_most_varied_criterion(pilot):
    text = str(qgeval.plan(pilot=pilot, inputs=50, difference=0.5))
    assert "(30 inputs, 3 systems and 9 raters), for syntax" in text
    assert "3 pairs" in text
    assert "for 2 criteria" in text


def test_a_search_is_planned_on_the_mean_of_the_criteria(pilot):
    plan = qgeval.plan(pilot=pilot, inputs=50, margin=0.5)
    assert f"a mean of {pilot[['syntax', 'fluency']].mean().mean():.2f}" in plan.assumptions[1]


def test_a_named_pair_is_planned_with_a_range_of_power(pilot):
    plan = qgeval.plan(pilot=pilot, inputs=80, difference=0.5, pair=("2", "1"))
    low, high = plan.recommended.power_range
    assert "between 2 and 1" in plan.answer
    assert f"from {low:.0%} to {min(high, 0.99):.0%}" in plan.notes[-1]
    with pytest.raises(QgevalError, match="no system in the pilot named"):
        qgeval.plan(pilot=pilot, difference=0.5, pair=("1", "9"))


def test_a_search_on_systems_that_share_no_passages_is_refused():
    items = items_table(20)
    items["input_id"] += items["system"]
    items["context"] += items["system"]
    with pytest.raises(QgevalError, match="too few passages in common"):
        qgeval.plan(margin=0.5, items=items)


def test_the_limit_on_a_studys_size_is_named_where_it_binds(monkeypatch):
    monkeypatch.setattr(basis, "_MOST_ITEMS", 160)
    assert "would pay for more" in qgeval.plan(budget=1e6).notes[0]
    assert "more than 80 inputs cannot be planned" in qgeval.plan(difference=0.45).notes[0]


def test_a_pilot_on_another_scale_is_refused(pilot):
    with pytest.raises(QgevalError, match="scale has 3 points"):
        qgeval.plan(pilot=pilot, difference=0.5, study={"protocol": "qgeval"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Say what to plan for"),
        ({"difference": 4}, "span 4 points"),
        ({"difference": 0}, "above 0"),
        ({"difference": 1, "margin": 1}, "one goal"),
        ({"difference": 1, "systems": 1}, "at least two"),
        ({"difference": 1, "criterion": "beauty"}, "no criterion"),
        ({"difference": 1, "pair": ("a", "b")}, "takes a pilot"),
        ({"difference": 1, "pair": ("a", "a")}, "two different systems"),
        ({"budget": 0.5}, "does not pay"),
        ({"inputs": 10**9}, "At most 25,000"),
        ({"margin": 1, "raters": 3}, "new raters"),
    ],
)
def test_what_cannot_be_planned_is_explained(settings, message):
    with pytest.raises(QgevalError, match=message):
        qgeval.plan(**settings)


def test_the_command_reads_a_study_file_and_never_overwrites_it(tmp_path):
    items_table(40).to_csv(tmp_path / "items.csv", index=False)
    study, keys = tmp_path / "study.yaml", tmp_path / "keys.yaml"
    study.write_text(text := "name: Pilot\nitems: items.csv\ncriteria: [fluency]\n")
    command = ["plan", "--study", str(study), "--goal", "correlations", "--json", "--out"]
    result = CliRunner().invoke(main, [*command, str(keys)])
    recommended = json.loads(result.stdout)["options"][0]
    assert yaml.safe_load(keys.read_text()) == recommended["keys"]
    assert (recommended["inputs"], recommended["power"]) == (40, None)
    assert "exists already" in CliRunner().invoke(main, [*command, str(study)]).output
    assert study.read_text() == text


def test_the_options_that_a_pilots_refusal_names_settle_it(pilot, tmp_path):
    coded = pilot.assign(words=np.arange(len(pilot)) % 7 + 30)
    coded.loc[3, "syntax"] = 99
    coded.to_csv(tmp_path / "pilot.csv", index=False)
    command = ["plan", "--difference", "0.5", "--inputs", "50", "--pilot", f"{tmp_path}/pilot.csv"]
    assert "--criteria" in CliRunner().invoke(main, command).output
    command += ["--criteria", "syntax"]
    assert "--missing 99" in CliRunner().invoke(main, command).output
    assert CliRunner().invoke(main, [*command, "--missing", "99"]).exit_code == 0
