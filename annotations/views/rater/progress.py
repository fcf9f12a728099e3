"""A rater's own address, which always shows the page that they have reached."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from annotations.domain.rating import leaving, pages
from annotations.domain.rating.entries import Invalid
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.page_order import DONE, RATING, current_page
from annotations.domain.rating.rater_status import assignment_of, can_resume, outcome_of
from annotations.domain.rating.steps import OutOfReach
from annotations.models import Assignment, Rater
from annotations.panels.links import exit_for
from annotations.views.rater import browser
from annotations.views.rater.base import (
    entries_of,
    note_of,
    notice,
    own_page,
    page,
    see,
    verified_key,
)
from qgeval.allocation.shown import visible_part


@own_page
def home(request: HttpRequest, token: str) -> HttpResponse:
    rater, study = _find(token)
    entries, invalid = entries_of(request), None
    if request.method == "POST":
        earlier = browser.earlier_raters(request, study)
        try:
            pages.answer_page(rater, entries.get("_page", ""), entries, earlier)
            return see(request.path)
        except OutOfReach:
            return see(f"{request.path}?note=out_of_date")
        except Invalid as error:
            invalid = error
    assignment, note = assignment_of(rater), note_of(request)
    if assignment is None or assignment.page == DONE:
        return _last_page(study, rater, request.path, note)
    name = current_page(assignment)
    if name == RATING:
        address = reverse("step", args=[token, assignment.cursor])
        return see(f"{address}?note={note}" if note else address)
    template, context = page_context(study, assignment, name)
    context = {"entries": entries, "name": name, "note": note} | context
    return page(study, template, request.path, invalid, **context)


@own_page
def instructions(request: HttpRequest, token: str) -> HttpResponse:
    return page(_find(token)[1], "instructions", reverse("rater", args=[token]), name="")


@own_page
def leave(request: HttpRequest, token: str) -> HttpResponse:
    rater, study = _find(token)
    address = reverse("rater", args=[token])
    if "withdraw" in request.POST:
        leaving.withdraw(rater)
    elif "stop" in request.POST:
        leaving.quit_study(rater)
    elif "resume" in request.POST:
        leaving.resume_study(rater)
    elif assignment := assignment_of(rater):
        return page(study, "leave", address, working=assignment.page != DONE)
    return see(address)


def _find(token: str) -> tuple[Rater, LaunchedStudy]:
    rater = get_object_or_404(Rater.objects.select_related("assignment"), key=verified_key(token))
    return rater, launched_study(rater.study_id)


def _last_page(study: LaunchedStudy, rater: Rater, address: str, note: str) -> HttpResponse:
    outcome = outcome_of(rater, study.minutes)
    # Attention checks are for the researcher to weigh; the rater is thanked like any other.
    reason = "finished" if outcome == "failed_attention" else outcome
    way_out = exit_for(study, outcome, rater.panel_id, rater)
    assignment = assignment_of(rater)
    if assignment is None:
        return notice(study, reason, way_out, note=note)
    return notice(study, reason, way_out, address, note=note, can_resume=can_resume(assignment))


def page_context(
    study: LaunchedStudy, assignment: Assignment, name: str
) -> tuple[str, dict[str, Any]]:
    kind, _, number = name.partition("-")
    if kind in ("comprehension", "questionnaire"):
        return "questions", {"kind": kind, "questions": getattr(study.spec, kind)}
    if kind not in ("practice", "solution"):
        return kind, {"assignment": assignment}
    example = study.spec.practice[int(number) - 1]
    criteria = pages.practice_criteria(study.spec, example)
    hides = set.intersection(*(set(criterion.hides) for criterion in criteria))
    if any(criterion.name in study.spec.answering for criterion in criteria):
        hides.add("answer")
    task = pages.practice_task(study.spec, example)
    context = {
        "hides": hides,
        "number": number,
        "example": example,
        "task": visible_part(task, hides),
        "criteria": criteria,
        "solved": kind == "solution",
    }
    if kind == "solution":
        context["given"] = pages.practice_responses(assignment, int(number))
        context["right_answer"] = task.answer
    return "practice", context
