"""Simulated raters, for trying the product. They go through the same functions as people."""

from collections.abc import Callable
from random import Random

from django.contrib.auth.models import User
from django.db import transaction

from annotations.domain.accounts.access import require
from annotations.domain.rating import pages, raters, submitting
from annotations.domain.rating.raters import Entrant, TurnedAway
from annotations.domain.studies import searches
from annotations.domain.studies.launch import launch_study
from annotations.domain.studies.lifecycle import locked_draft, move_study
from annotations.models import Study

# A question's "true" quality on a criterion, from 0 to 1.
Opinion = Callable[[submitting.Screen, str], float]


@transaction.atomic
def simulate_study(user: User, draft: Study, opinion: Opinion) -> Study:
    """Launch a draft that has only questions, mark it as simulated, and fill all its places."""
    require(user, draft.project)
    Study.objects.filter(pk=locked_draft(draft).pk).update(source=Study.Source.SIMULATED)
    study = launch_study(user, draft)
    rng = Random(study.spec.seed)
    while True:
        try:
            rater = raters.consent(study, Entrant(is_simulated=True))
        except TurnedAway:
            if searches.advance(study):
                continue
            return move_study(user, study, "close")
        pages.answer_page(rater, raters.FIRST_PAGE, {})
        severity = rng.gauss(0, 0.06)
        screens = submitting.view_step(rater.key, 1).screens
        while screens:
            screen, entries = screens[0], {"_seconds": str(rng.uniform(12, 30))}
            for name in screen.criteria:
                points = study.spec.by_name[name].points
                felt = min(max(opinion(screen, name) - severity + rng.gauss(0, 0.13), 0), 1)
                entries[name] = str(points[round(felt * (len(points) - 1))])
            screens = submitting.rate(rater.key, screen.number, entries).screens
        pages.answer_page(rater, "feedback", {})
