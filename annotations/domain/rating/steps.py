"""Reading the steps around a rater's position, for the path that must be quick.

It is one query in plain SQL, because building it through the ORM takes longer than running it.
"""

import json
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from annotations.domain.database import run_statement
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import RATING
from qgeval.allocation.answering import with_options_shuffled
from qgeval.allocation.shown import criteria_about
from qgeval.responses.criterion import Criterion, Value
from qgeval.responses.shown_task import ShownTask
from qgeval.specs.study import StudySpec

_READ = """
    SELECT r.study_id, a.id, a.released, r.finished_at IS NOT NULL, a.floor, a.length,
           s.number, s.criteria, s.responses, s.comment, s.broken,
           p.text, t.answer, t.answer_start, t.outputs
    FROM annotations_rater r
    JOIN annotations_assignment a ON a.rater_id = r.id
    JOIN annotations_step s ON s.assignment_id = a.id
    LEFT JOIN annotations_task t ON t.id = s.task_id
    LEFT JOIN annotations_passage p ON p.id = t.passage_id
    WHERE r.key = %s AND a.page = %s AND s.number BETWEEN %s AND %s
    ORDER BY s.number
"""


class _Row(NamedTuple):
    study_id: int
    assignment_id: int
    released: str
    finished: bool
    floor: int
    length: int
    number: int
    criteria: str
    responses: str | None
    comment: str
    broken: bool
    passage: str
    answer: str
    answer_start: int | None
    outputs: str | None


class OutOfReach(Exception):
    """The step or page is locked, left behind or not yet reached."""


class Position(NamedTuple):
    study_id: int
    assignment_id: int
    released: str
    finished: bool
    floor: int
    length: int
    # The number of steps that an annotator in a team has answered.
    answered: int = 0


class Screen(NamedTuple):
    number: int
    # None, with no criteria, on the screen that locks a pass.
    task: ShownTask | None
    criteria: list[str]
    responses: dict[str, Value] | None
    comment: str
    broken: bool
    # In a team, such a screen can still be looked at.
    is_locked: bool = False

    @property
    def questions(self) -> int:
        return len(self.task.outputs) if self.task else 0

    def asked(self, spec: StudySpec) -> list[Criterion]:
        return criteria_about(self.task, self.criteria, spec) if self.task else []

    @property
    def version(self) -> str:
        """Stands for what is stored, so that a form can say what it means to replace."""
        if self.responses is None:
            return ""
        if self.is_locked:
            # No draft or form from before the lock has this version.
            return "locked"
        stored = json.dumps([self.responses, self.comment, self.broken], sort_keys=True)
        # Keyed, since a plain digest would let a rater find out whether an answer was right.
        return salted_hmac("step version", stored, algorithm="sha256").hexdigest()[:32]


class View(NamedTuple):
    """Where a rater stands, with a screen and the one after it if that may be sent ahead."""

    position: Position
    screens: list[Screen]


def view_step(key: str, number: int) -> View:
    position, screens = read_screens(key, number, number + 1)
    return View(position, sendable(screens))


def read_screens(key: str, first: int, last: int, *, may_end: bool = False) -> View:
    """Screens `first` to `last`, if the one before them is answered and they are not locked."""
    cursor = run_statement(_READ, [key, RATING, first - 1, last])
    rows = [_Row._make(values) for values in cursor.fetchall()]
    if not rows:
        raise OutOfReach
    position = _position(rows[0])
    screens = [_screen(row, key) for row in rows if row.number >= first]
    is_reached = first == 1 or (rows[0].number < first and rows[0].responses is not None)
    if not is_reached or first < position.floor or not (screens or may_end):
        raise OutOfReach
    return View(position, screens)


def read_screen(key: str, number: int) -> Screen:
    """For a caller who knows that the rater may see it."""
    values = run_statement(_READ, [key, RATING, number, number]).fetchone()
    if values is None:
        raise OutOfReach
    return _screen(_Row._make(values), key)


def sendable(screens: list[Screen]) -> list[Screen]:
    """Nothing past a locking screen leaves the server before the lock."""
    for index, screen in enumerate(screens):
        if screen.task is None:
            return screens[: index + 1]
    return screens


def _position(row: _Row) -> Position:
    return Position(
        row.study_id, row.assignment_id, row.released, row.finished, row.floor, row.length
    )


def _screen(row: _Row, key: str) -> Screen:
    task = None
    if row.outputs is not None:
        task = ShownTask(row.passage, row.answer, row.answer_start, json.loads(row.outputs))
        if launched_study(row.study_id).spec.answering:
            task = with_options_shuffled(task, seed=key)
    responses = None if row.responses is None else json.loads(row.responses)
    return Screen(row.number, task, json.loads(row.criteria), responses, row.comment, row.broken)
