import numpy as np
import pandas as pd
import pytest

from harness.simulated_judgements import JudgedStudy
from qgeval import plan
from qgeval.analysis.preferences.strengths import Strengths
from qgeval.errors import QgevalError

PAIRWISE = {"task": "pairwise", "criteria": ["quality"]}


def test_the_planned_power_is_reached_by_raters_who_are_simulated_otherwise():
    planned = plan(study=PAIRWISE, difference=0.2, inputs=100)
    option = next(one for one in planned.options if one.keys["ratings_per_item"] == 3)
    # The planner's stated variances and ties, on the scale of Gumbel noise.
    study = JudgedStudy(
        systems=2,
        passages=100,
        tasks=1,
        raters=option.raters,
        spread=0.66,
        passage_by_system=1.3,
        rater_by_system=0.22,
        tie_margin=0.49,
    )
    rng = np.random.default_rng(0)
    fits = [Strengths(study.draw(rng)) for _ in range(400)]
    wins = sum(fit.wins for fit in fits)
    assert wins[1, 0] / wins.sum() == pytest.approx(0.6, abs=0.01)
    achieved = np.mean([fit.tests(raters_fixed=False).p[0] < 0.05 for fit in fits])
    assert option.power == pytest.approx(achieved, abs=0.08)


def test_identical_questions_are_not_paid_for():
    items = pd.DataFrame(
        [
            (at, f"Text {at}.", system, "Same?" if at % 2 else f"{system}?")
            for at in range(20)
            for system in "ab"
        ],
        columns=["input_id", "context", "system", "question"],
    )
    planned = plan(study=PAIRWISE, items=items, difference=0.8, inputs=20, raters=2)
    assert max(option.ratings for option in planned.options) == 2 * 10


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"study": PAIRWISE, "difference": 1.5}, "win rate below 1"),
        ({"study": PAIRWISE, "half_width": 0.1}, "Other goals need ratings"),
        ({"study": {"task": "ranking"}, "difference": 0.2}, "several questions at once"),
    ],
)
def test_what_cannot_be_planned_is_refused(asked, message):
    with pytest.raises(QgevalError, match=message):
        plan(**asked)


def test_a_team_is_offered_no_more_judgements_each_than_it_has_annotators():
    def plan_for(*names):
        team = {"recruiting": {"panel": "team", "annotators": list(names)}}
        return plan(study=PAIRWISE | team, difference=0.8, inputs=20)

    assert {one.keys["ratings_per_item"] for one in plan_for("Ana", "Omar").options} == {1, 2}
    with pytest.raises(QgevalError, match="two or more annotators"):
        plan_for("Ana")
