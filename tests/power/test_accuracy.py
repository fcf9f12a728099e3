"""A small, seeded run of `benchmarks.plan_accuracy`."""

from dataclasses import replace

import numpy as np
import pytest

from harness import plan_checks as check
from qgeval.analysis.systems import system_differences
from qgeval.power.candidate import STUDIES, Candidate
from qgeval.power.noise import Simulator

pytestmark = pytest.mark.slow

TOP_TWO, BINARY = check.WORLDS[7], check.WORLDS[4]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("world", "inputs"), [(check.WORLDS[1], 250), (BINARY, 200)])
def test_independent_studies_have_the_predicted_power(world, inputs, rng):
    means, design = world.truth[0], Candidate(check.informed(world, rng, (0, 1)), **check.CHEAP)
    option = design.option(inputs, means[0] - means[1])
    achieved = check.achieved_power(world, option.keys, 1000, rng)[0, 1]
    assert 0.5 < option.power < 0.95
    assert option.power == pytest.approx(achieved, abs=0.05)


def test_simulating_only_the_pair_agrees_with_a_report_on_all_systems(rng):
    design = Candidate(check.informed(TOP_TWO, rng, (0, 1)), **check.CHEAP)
    noise, rows = design.basis.noise, design.layout(200).rows((1, 5))
    field = np.r_[noise.apart(noise.named, 0.27), noise.thresholds(5)[:3]]
    simulator = Simulator(noise, rows)
    studies = (replace(rows, value=simulator.draw(field, rng)[0]) for _ in range(1500))
    shown = np.mean([system_differences(study)[0].p_adjusted < 0.05 for study in studies])
    assert design.option(200, 0.27).power == pytest.approx(shown, abs=0.035)


def test_independent_searches_end_as_predicted(rng, monkeypatch):
    monkeypatch.setitem(STUDIES, "best", 1500)
    design = Candidate(check.informed(BINARY, rng, goal="best"), **check.CHEAP)
    option = design.option(200, 0.08)
    achieved, raters = check.achieved_search(BINARY, BINARY.truth[0], option.keys, 1500, rng)
    assert 0.5 < option.power < 0.95
    assert option.power == pytest.approx(achieved, abs=0.05)
    assert option.raters == pytest.approx(raters, abs=1)


def test_a_smaller_pilot_leaves_a_wider_range_of_power(rng):
    widths = []
    for passages in (20, 1000):
        design = check.candidate(BINARY, BINARY.pilot(passages, rng), check.CHEAP)
        option = design.option(200, 0.14)
        low, high = design.power_range(option)
        assert low < option.power < high
        widths.append(high - low)
    assert widths[0] > 2 * widths[1]


def test_independent_studies_have_the_predicted_intervals(rng):
    world = check.WORLDS[3]
    for row in check.half_widths(world, *world.scored_pilot(1000, rng), 400, 200, rng):
        assert row["Predicted"] == pytest.approx(row["Achieved"], rel=0.15)
