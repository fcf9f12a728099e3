"""Storing what a rater gave on one screen.

A first answer is stored by one statement, outside any transaction. A transaction would keep
SQLite locked while this thread waits for other threads.
"""

import json
from math import isfinite
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from annotations.domain.database import run_statement
from annotations.domain.rating import places
from annotations.domain.rating.entries import read_text, read_values
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.page_order import RATING
from annotations.domain.rating.pages import answer_page
from annotations.domain.rating.passes import lock_pass
from annotations.domain.rating.steps import (
    OutOfReach,
    Position,
    Screen,
    read_screens,
    sendable,
)
from annotations.models import Assignment, Rater, Release
from qgeval.allocation.answering import with_answers_scored
from qgeval.responses.criterion import Entries

# The most earlier versions that a step keeps. The second oldest goes first, so the first stays.
LONGEST_HISTORY = 40
_STORE = """
    UPDATE annotations_step
    SET responses = %s, comment = %s, broken = %s, seconds = %s, answered_at = %s
    WHERE assignment_id = %s AND number = %s AND answered_at IS NULL
"""


class RatedElsewhere(Exception):
    """The form is out of date, and would replace responses that its rater has not seen."""


class Rated(NamedTuple):
    position: Position
    # The screens that follow.
    screens: list[Screen]
    # Of the screen that was stored.
    version: str


def rate(key: str, number: int, entries: Entries) -> Rated:
    """Durably store the responses of one screen, and return what follows it."""
    position, screens = read_screens(key, number, number + 2)
    study = launched_study(position.study_id)
    screen = screens[0]
    if screen.task is None:
        with transaction.atomic():
            lock_pass(study, _locked_at(position, number), number)
        position, following = read_screens(key, number + 1, number + 2, may_end=True)
    else:
        screen = store_screen(study, position, screen, entries)
        following = screens[1:]
    if not following or position.finished:
        rater = Rater.objects.get(key=key)
        places.finish(rater)
        if not study.spec.feedback:
            answer_page(rater, "feedback", {})
    elif position.released == Release.EXPIRED:
        places.reclaim(Rater.objects.get(key=key))
    return Rated(position, sendable(following), screen.version)


def store_screen(
    study: LaunchedStudy, position: Position, screen: Screen, entries: Entries
) -> Screen:
    """Returns the screen as it is then stored."""
    screen = _filled_in(study, screen, entries)
    if not _store_first(position, screen, _seconds(study, position, entries)):
        _revise(position, screen, entries.get("_version"))
    return screen


def _filled_in(study: LaunchedStudy, screen: Screen, entries: Entries) -> Screen:
    criteria = screen.asked(study.spec)
    values = read_values(study.spec, criteria, entries)
    assert screen.task
    return screen._replace(
        responses=with_answers_scored(values, screen.task, study.spec),
        comment=read_text(entries, "_comment"),
        broken="_broken" in entries,
    )


def _seconds(study: LaunchedStudy, position: Position, entries: Entries) -> float:
    """The script's own timing, which a slow connection does not distort; else the server's."""
    try:
        seconds = float(entries.get("_seconds", ""))
    except ValueError:
        seconds = (timezone.now() - places.last_activity(position.assignment_id)).total_seconds()
    if not isfinite(seconds) or seconds < 0:
        return 0
    return round(min(seconds, study.lease.total_seconds()), 2)


def _store_first(position: Position, screen: Screen, seconds: float) -> bool:
    """False if the step was answered before."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    values = [json.dumps(screen.responses), screen.comment, screen.broken, seconds, now]
    step = [position.assignment_id, screen.number]
    cursor = run_statement(_STORE, values + step)
    return bool(cursor.rowcount)


@transaction.atomic
def _revise(position: Position, screen: Screen, version_shown: str | None) -> None:
    """Replace the responses, unless they changed since `version_shown`. None skips that check."""
    step = _locked_at(position, screen.number).steps.get(number=screen.number)
    stored = screen._replace(responses=step.responses, comment=step.comment, broken=step.broken)
    if stored == screen:
        return
    if version_shown not in (None, stored.version):
        raise RatedElsewhere
    if step.responses != screen.responses:
        step.history.append(step.responses)
    if len(step.history) > LONGEST_HISTORY:
        del step.history[1]
    step.responses = screen.responses
    step.comment = screen.comment
    step.broken = screen.broken
    step.save()


def _locked_at(position: Position, number: int) -> Assignment:
    """The assignment, locked and marked as active, if the step is still within its reach."""
    within_reach = Assignment.objects.filter(page=RATING, floor__lte=number)
    assignment = within_reach.select_for_update().filter(pk=position.assignment_id).first()
    if assignment is None:
        raise OutOfReach
    assignment.active_at = timezone.now()
    assignment.save(update_fields=["active_at"])
    return assignment
