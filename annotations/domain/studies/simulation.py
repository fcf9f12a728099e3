"""Simulated raters, for trying the product. They go through the same functions as people."""

from collections.abc import Callable
from random import Random

from django.contrib.auth.models import User
from django.db import transaction

from annotations.domain.accounts.access import require
from annotations.domain.rating import joining, pages, submitting
from annotations.domain.rating.joining import Entrant, TurnedAway
from annotations.domain.rating.page_order import FIRST_PAGE
from annotations.domain.rating.steps import view_step
from annotations.domain.studies import searches
from annotations.domain.studies.launch import launch_study
from annotations.domain.studies.lifecycle import locked_draft, move_study
from annotations.models import Rater, Study
from qgeval.responses.comparing import ComparingCriterion
from qgeval.responses.criterion import Criterion, Value
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.study import StudySpec

# A question's "true" quality on a criterion, from 0 to 1.
Opinion = Callable[[ShownTask, str], float]


@transaction.atomic
def simulate_study(user: User, draft: Study, opinion: Opinion) -> Study:
    """Launch a draft that has only questions, mark it as simulated, and fill all its places."""
    require(user, draft.project)
    Study.objects.filter(pk=locked_draft(draft).pk).update(source=Study.Source.SIMULATED)
    study = launch_study(user, draft)
    rng = Random(study.spec.seed)
    while True:
        try:
            rater = joining.consent(study, Entrant(is_simulated=True))
        except TurnedAway:
            if searches.advance(study):
                continue
            return move_study(user, study, "close")
        pages.answer_page(rater, FIRST_PAGE, {})
        _rate_workload(rater, study.spec, opinion, rng)
        pages.answer_page(rater, "feedback", {})


def _rate_workload(rater: Rater, spec: StudySpec, opinion: Opinion, rng: Random) -> None:
    severity = rng.gauss(0, 0.06)
    screens = view_step(rater.key, 1).screens
    while screens:
        screen = screens[0]
        entries = {"_seconds": str(rng.uniform(12, 30))}
        for criterion in screen.asked(spec):
            assert screen.task
            merits = []
            for output in screen.task.outputs:
                alone = screen.task._replace(outputs=[output])
                merits.append(opinion(alone, criterion.name) - severity + rng.gauss(0, 0.13))
            entries |= criterion.entries_for(_response(criterion, merits))
        screens = submitting.rate(rater.key, screen.number, entries).screens


def _response(criterion: Criterion, merits: list[float]) -> Value:
    if isinstance(criterion, ComparingCriterion):
        # Rounded, so that close questions sometimes tie.
        return criterion.response_for([round(merit, 1) for merit in merits])
    assert isinstance(criterion, NumericCriterion)
    return criterion.points[round(min(max(merits[0], 0), 1) * criterion.span)]
