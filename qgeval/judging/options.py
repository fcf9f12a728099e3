"""The responses that a judge may give to a criterion. It always gives one by its number."""

from typing import NamedTuple

from qgeval.responses.choice import ChoiceCriterion
from qgeval.responses.comparing import LOSS, TIE, WIN
from qgeval.responses.criterion import Criterion
from qgeval.responses.pairwise import FIRST, NEITHER, SECOND, PairwiseCriterion
from qgeval.responses.scale import ScaleCriterion
from qgeval.responses.slider import SliderCriterion
from qgeval.tables.judge_answers import FIRST_WINS, NEITHER_WINS, SECOND_WINS

_NO_LABEL = "-"


class Option(NamedTuple):
    # As the prompt explains it. Empty for a point without a label.
    label: str
    # As the table of answers gives it.
    response: str
    # None for a category.
    value: float | None


def options_of(criterion: Criterion) -> dict[int, Option]:
    if isinstance(criterion, PairwiseCriterion):
        return {
            FIRST: Option("Question 1 is better", FIRST_WINS, WIN),
            SECOND: Option("Question 2 is better", SECOND_WINS, LOSS),
            NEITHER: Option("About the same", NEITHER_WINS, TIE),
        }
    if isinstance(criterion, ScaleCriterion):
        return _points(criterion.points, dict(enumerate(criterion.labels, criterion.low)))
    if isinstance(criterion, SliderCriterion):
        return _points(criterion.points, dict(criterion.anchors))
    assert isinstance(criterion, ChoiceCriterion)
    return {
        number: Option(f"{label} ({meaning})" if meaning else label, label, None)
        for number, label, meaning in criterion.categories
    }


def _points(points: range, labels: dict[int, str]) -> dict[int, Option]:
    named = {point: label for point, label in labels.items() if label != _NO_LABEL}
    return {point: Option(named.get(point, ""), str(point), point) for point in points}
