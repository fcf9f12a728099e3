"""The questions. Without the script each is a page; with it, one request each."""

from functools import lru_cache
from math import ceil
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template import engines
from markupsafe import Markup

from annotations.domain.rating import submitting
from annotations.domain.rating.entries import Invalid, as_entries
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.submitting import OutOfReach, Position, Screen
from annotations.views.rater.base import entries_of, page, rater_view, see, verified_key

# Sent by the script: the last screen that it holds.
HAVE = "HTTP_X_HAVE_SCREEN"


@rater_view
def step(request: HttpRequest, token: str, number: int) -> HttpResponse:
    key, have = verified_key(token), request.META.get(HAVE, "")
    # Not `reverse`, which is slow enough to show here.
    home = request.path.rsplit("/", 2)[0] + "/"
    entries, invalid = entries_of(request), None
    try:
        if request.method == "POST":
            try:
                position, screens = submitting.rate(key, number, entries)
            except Invalid as error:
                invalid = error
            else:
                if not have.isdecimal():
                    return see(f"{home}{number + 1}/" if screens else home)
                lacking = (screen for screen in screens if screen.number > int(have[:9]))
                return HttpResponse("".join(_screen(home, position, one) for one in lacking))
        position, (screen, *ahead) = submitting.view_step(key, number)
    except OutOfReach:
        return HttpResponse(status=409) if have else see(home)
    return page(
        launched_study(position.study_id),
        "step",
        home,
        invalid,
        screen=_screen(home, position, screen, (entries, invalid.problems) if invalid else None),
        ahead=[_screen(home, position, one) for one in ahead],
    )


def _screen(
    home: str,
    position: Position,
    screen: Screen,
    refused: tuple[dict[str, str], dict[str, str]] | None = None,
) -> Markup:
    study = launched_study(position.study_id)
    stored = {"_comment": screen.comment} | ({"_broken": "on"} if screen.broken else {})
    entries, problems = refused or (stored | as_entries(screen.ratings or {}), {})
    criteria = [study.spec.by_name[name] for name in screen.criteria]
    if refused or screen.ratings:
        scales = _macros().scales(study, criteria, entries, problems)
    else:
        scales = _blank_scales(study, tuple(screen.criteria))
    minutes = ceil(study.minutes * (position.length - screen.number + 1) / position.length)
    hides = criteria[0].hides if criteria else ()
    return Markup(
        _macros().screen(study, home, position, screen, hides, scales, entries, problems, minutes)
    )


@lru_cache(maxsize=1024)
def _blank_scales(study: LaunchedStudy, names: tuple[str, ...]) -> Markup:
    return Markup(_macros().scales(study, [study.spec.by_name[name] for name in names], {}, {}))


@lru_cache(maxsize=1)
def _macros() -> Any:
    return engines["jinja2"].env.get_template("rater/macros.html").module  # type: ignore[attr-defined]
