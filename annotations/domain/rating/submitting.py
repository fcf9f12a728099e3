"""Showing a rater's questions and storing their ratings: the path that must be quick.

It is one read and one write in plain SQL, because building a query through the ORM takes longer
than running it, and a transaction would hold the database while Python waits for its turn.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from math import isfinite
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from annotations.domain.database import run_prepared
from annotations.domain.rating import places
from annotations.domain.rating.entries import read_ratings, read_text
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.pages import answer_page
from annotations.domain.rating.raters import RATING
from annotations.models import Assignment, Rater, Release, Step

_READ = """
    SELECT r.study_id, a.id, a.released, r.finished_at IS NOT NULL, a.floor, a.length,
           s.number, s.criteria, s.ratings, s.comment, s.broken,
           q.text, q.answer, q.answer_start, p.text
    FROM annotations_rater r
    JOIN annotations_assignment a ON a.rater_id = r.id
    JOIN annotations_step s ON s.assignment_id = a.id
    LEFT JOIN annotations_question q ON q.id = s.question_id
    LEFT JOIN annotations_passage p ON p.id = q.passage_id
    WHERE r.key = %s AND a.page = %s AND s.number BETWEEN %s AND %s
    ORDER BY s.number
"""
_STORE = """
    UPDATE annotations_step
    SET ratings = %s, comment = %s, broken = %s, seconds = %s, answered_at = %s
    WHERE assignment_id = %s AND number = %s AND answered_at IS NULL
"""


class OutOfReach(Exception):
    """The step is locked or not yet reached, or the rater is not at the questions."""


class Position(NamedTuple):
    study_id: int
    assignment_id: int
    released: str
    finished: bool
    floor: int
    length: int


class Screen(NamedTuple):
    number: int
    # Empty on the screen that locks a pass.
    criteria: list[str]
    ratings: dict[str, int | None] | None
    comment: str
    broken: bool
    question: str
    answer: str
    answer_start: int | None
    passage: str


class View(NamedTuple):
    """Where a rater stands, with a screen and the one after it if that may be sent ahead."""

    position: Position
    screens: list[Screen]


def view_step(key: str, number: int) -> View:
    position, screens = _read(key, number, number + 1)
    return View(position, _sendable(screens))


def rate(key: str, number: int, entries: Mapping[str, str]) -> View:
    """Durably store the ratings of one screen, and return what follows it."""
    position, (screen, *following) = _read(key, number, number + 2)
    study = launched_study(position.study_id)
    if not screen.criteria:
        _reveal(study, position, number)
        position, following = _read(key, number + 1, number + 2, may_end=True)
    else:
        criteria = [study.spec.by_name[name] for name in screen.criteria]
        ratings = read_ratings(study.spec, criteria, entries)
        comment, broken = read_text(entries, "_comment"), "_broken" in entries
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        values = [json.dumps(ratings), comment, broken, _seconds(study, position, entries), now]
        if not run_prepared(_STORE, [*values, position.assignment_id, number]).rowcount:
            _revise(position, number, ratings, comment, broken)
    if not following or position.finished:
        rater = Rater.objects.get(key=key)
        places.finish(rater)
        if not study.spec.feedback:
            answer_page(rater, "feedback", {})
    elif position.released == Release.EXPIRED:
        places.reclaim(Rater.objects.get(key=key))
    return View(position, _sendable(following))


def _read(
    key: str, first: int, last: int, *, may_end: bool = False
) -> tuple[Position, list[Screen]]:
    """Screens `first` to `last`, if the one before them is answered and they are not locked."""
    rows = run_prepared(_READ, [key, RATING, first - 1, last]).fetchall()
    screens = [
        Screen(row[6], json.loads(row[7]), json.loads(row[8] or "null"), *row[9:]) for row in rows
    ]
    if not rows or (first > 1 and screens.pop(0).ratings is None):
        raise OutOfReach
    if first < (position := Position._make(rows[0][:6])).floor or not (screens or may_end):
        raise OutOfReach
    return position, screens


def _sendable(screens: list[Screen]) -> list[Screen]:
    """Nothing past a locking screen leaves the server before the lock."""
    return screens[: len(list(takewhile(lambda screen: screen.criteria, screens))) + 1]


def _seconds(study: LaunchedStudy, position: Position, entries: Mapping[str, str]) -> float:
    """The script's own timing, which a slow connection does not distort; else the server's."""
    try:
        seconds = float(entries.get("_seconds", ""))
    except ValueError:
        seconds = (timezone.now() - places.last_activity(position.assignment_id)).total_seconds()
    return round(min(max(seconds, 0), study.lease.total_seconds()), 2) if isfinite(seconds) else 0


def _locked_at(position: Position, number: int) -> Assignment:
    reach = Assignment.objects.filter(page=RATING, floor__lte=number)
    if (assignment := reach.select_for_update().filter(pk=position.assignment_id).first()) is None:
        raise OutOfReach
    assignment.active_at = timezone.now()
    return assignment


@transaction.atomic
def _revise(
    position: Position, number: int, ratings: dict[str, int | None], comment: str, broken: bool
) -> None:
    assignment = _locked_at(position, number)
    assignment.save(update_fields=["active_at"])
    step = assignment.steps.get(number=number)
    if step.ratings != ratings:
        step.history.append(step.ratings)
    step.ratings, step.comment, step.broken = ratings, comment, broken
    step.save()


@transaction.atomic
def _reveal(study: LaunchedStudy, position: Position, number: int) -> None:
    """Lock the ratings so far, and take out of the next passes what they have ruled out."""
    assignment = _locked_at(position, number)
    assignment.floor = number + 1
    assignment.steps.filter(number=number).update(ratings={}, answered_at=assignment.active_at)
    if any(criterion.requires for criterion in study.spec.criteria):
        assignment.length -= _drop_unasked(study, assignment, number)
    assignment.save(update_fields=["floor", "length", "active_at"])


def _drop_unasked(study: LaunchedStudy, assignment: Assignment, number: int) -> int:
    spec = study.spec
    given: dict[tuple[int | None, bool], dict[str, int | None]] = defaultdict(dict)
    for step in assignment.steps.filter(number__lt=number):
        given[step.question_id, step.is_repeat] |= step.ratings or {}
    pending: dict[tuple[int | None, bool], set[str]] = defaultdict(set)
    emptied: list[Step] = []
    for step in assignment.steps.filter(number__gt=number, question__isnull=False).order_by(
        "number"
    ):
        key, kept = (step.question_id, step.is_repeat), []
        for name in step.criteria:
            criterion = spec.by_name[name]
            if criterion.requires in pending[key] or spec.is_asked(criterion, given[key]):
                kept.append(name)
                pending[key].add(name)
        if not kept:
            emptied.append(step)
        elif kept != step.criteria:
            assignment.steps.filter(pk=step.pk).update(criteria=kept)
    for step in reversed(emptied):
        step.delete()
        assignment.steps.filter(number__gt=step.number).update(number=F("number") - 1)
    return len(emptied)
