"""The tasks. Without the script each is a page; with it, one request each."""

from functools import cache, lru_cache
from math import ceil
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template import engines
from markupsafe import Markup

from annotations.domain.rating import submitting
from annotations.domain.rating.entries import Invalid, as_entries
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.steps import OutOfReach, Position, Screen, View, view_step
from annotations.views.rater.base import entries_of, note_of, own_page, page, see, verified_key
from qgeval.allocation.shown import visible_part
from qgeval.responses.criterion import Criterion, Entries

# Sent by the script: the last screen that it holds.
HAVE = "HTTP_X_HAVE_SCREEN"


@own_page
def step(request: HttpRequest, token: str, number: int) -> HttpResponse:
    key = verified_key(token)
    from_script = HAVE in request.META
    # Not `reverse`, which is slow enough to show here.
    home = request.path.rsplit("/", 2)[0] + "/"
    try:
        if request.method != "POST":
            return step_page(home, view_step(key, number), note=note_of(request))
        entries = entries_of(request)
        try:
            rated = submitting.rate(key, number, entries)
        except Invalid as invalid:
            return step_page(home, view_step(key, number), entries, invalid)
    except submitting.RatedElsewhere:
        return refusal(f"{request.path}?note=rated_elsewhere", to_script=from_script)
    except OutOfReach:
        had_ratings = "_version" in request.POST
        return refusal(f"{home}?note=out_of_date" if had_ratings else home, to_script=from_script)
    return what_follows(request, home, View(rated.position, rated.screens), rated.version)


def what_follows(request: HttpRequest, home: str, following: View, version: str) -> HttpResponse:
    """The answer to a screen that was sent, and is now stored as this `version`."""
    have = request.META.get(HAVE, "")
    if not have.isdecimal():
        return see(f"{home}{following.screens[0].number}/" if following.screens else home)
    position, screens = following
    lacking = [screen for screen in screens if screen.number > int(have[:9])]
    html = "".join(_screen(home, position, screen) for screen in lacking)
    return HttpResponse(html, headers={"X-Version": version, "X-Answered": position.answered})


def refusal(address: str, *, to_script: bool) -> HttpResponse:
    return HttpResponse(status=409, headers={"Location": address}) if to_script else see(address)


def step_page(
    home: str,
    view: View,
    refused: Entries | None = None,
    invalid: Invalid | None = None,
    note: str = "",
) -> HttpResponse:
    position, screens = view
    problems = invalid.problems if invalid else None
    return page(
        launched_study(position.study_id),
        "step",
        home,
        invalid,
        note=note,
        floor=position.floor,
        screen=_screen(home, position, screens[0], refused, problems),
        ahead=[_screen(home, position, screen) for screen in screens[1:]],
    )


def _screen(
    home: str,
    position: Position,
    screen: Screen,
    refused: Entries | None = None,
    problems: dict[str, str] | None = None,
) -> Markup:
    study = launched_study(position.study_id)
    criteria = screen.asked(study.spec)
    entries = _stored_entries(criteria, screen) if refused is None else refused
    hides = criteria[0].hides if criteria else ()
    task = visible_part(screen.task, hides) if screen.task else None
    is_blank = refused is None and not screen.responses
    if is_blank and not any(criterion.uses_task for criterion in criteria):
        fields = _blank_fields(study, tuple(screen.criteria), screen.questions)
    else:
        fields = _macros().criteria_fields(study, criteria, entries, problems or {})
    steps_left = position.length - screen.number + 1
    minutes = ceil(study.minutes * steps_left / position.length)
    html = _macros().screen(
        study, home, position, screen, task, hides, fields, entries, problems or {}, minutes
    )
    return Markup(html)


@lru_cache(maxsize=1024)
def _blank_fields(study: LaunchedStudy, names: tuple[str, ...], questions: int) -> Markup:
    """They are the same for every task, and slow to render."""
    criteria = study.spec.on_screen(names, questions)
    return Markup(_macros().criteria_fields(study, criteria, {}, {}))


def _stored_entries(criteria: list[Criterion], screen: Screen) -> Entries:
    entries = as_entries(criteria, screen.responses or {})
    entries["_version"] = screen.version
    entries["_comment"] = screen.comment
    if screen.broken:
        entries["_broken"] = "on"
    return entries


@cache
def _macros() -> Any:
    return engines["jinja2"].env.get_template("rater/macros.html").module  # type: ignore[attr-defined]
