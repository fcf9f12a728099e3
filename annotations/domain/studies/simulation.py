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
from annotations.domain.studies.lifecycle import edit_study, locked_draft, move_study
from annotations.models import Rater, Study
from qgeval.errors import QgevalError
from qgeval.responses.comparing import ComparingCriterion
from qgeval.responses.criterion import Criterion, Value
from qgeval.responses.numeric import NumericCriterion
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Recruiting
from qgeval.text.tokens import words

# A question's "true" quality on a criterion, from 0 to 1.
Opinion = Callable[[ShownTask, str], float]


# Simulated raters have no way to pass a check or to answer these pages.
_ONLY_QUESTIONS = {
    "attention_checks": 0,
    "degraded_questions": 0,
    "repeats": 0,
    "gold": [],
    "practice": [],
    "comprehension": [],
    "questionnaire": [],
}


@transaction.atomic
def rehearse_study(user: User, draft: Study) -> Study:
    """Simulate a researcher's own design, without its checks and further pages."""
    if draft.spec.recruiting != Recruiting():
        raise QgevalError("Simulated raters are not recruited. Leave out `recruiting`.")
    for criterion in draft.spec.criteria:
        if not isinstance(criterion, NumericCriterion | ComparingCriterion):
            raise QgevalError(
                f"Simulated raters only rate and compare, so they cannot answer {criterion.name}."
            )
    return simulate_study(user, edit_study(user, draft, _ONLY_QUESTIONS), rule_of_thumb)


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


def rule_of_thumb(task: ShownTask, criterion: str) -> float:
    """It stands in for a person, and says nothing about real systems."""
    asked, passage = words(task.question, "en"), set(words(task.passage, "en"))
    if not asked:
        return 0
    grounded = sum(word in passage for word in asked) / len(asked)
    formed = 0.5 * task.question.endswith(("?", "؟", "？")) + 0.5 * len(set(asked)) / len(asked)
    gives_away = task.answer.lower() in task.question.lower()
    if criterion in ("fluency", "syntax", "quality"):
        return 0.75 * formed + 0.2 * grounded - 0.02 * max(len(asked) - 12, 0)
    if criterion == "relevance":
        return 0.15 + grounded
    return grounded * formed + 0.15 - 0.5 * (gives_away and criterion == "coherence")
