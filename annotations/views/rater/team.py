"""The pages under a team annotator's personal link. They need no cookie, so any device will do."""

from collections.abc import Callable
from functools import wraps

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from annotations.domain.rating import leaving, pages, tokens
from annotations.domain.rating.entries import Invalid
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import RATING
from annotations.domain.rating.rater_status import assignment_of
from annotations.domain.rating.steps import OutOfReach, View
from annotations.domain.rating.submitting import RatedElsewhere
from annotations.domain.team import navigation, working
from annotations.domain.team.own_tasks import LISTINGS, own_tasks
from annotations.models import Assignment, Rater, Release, Step, Study
from annotations.panels.links import Exit
from annotations.views.rater import progress, steps
from annotations.views.rater.base import entries_of, note_of, notice, page, rater_view, see

_TASKS_PER_PAGE = 50


def _annotator_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Calls the view with the annotator and their own address."""

    @wraps(view)
    def with_annotator(request: HttpRequest, token: str, **arguments: int) -> HttpResponse:
        key = tokens.key_of(token, tokens.ANNOTATOR)
        if key is None:
            raise Http404
        raters = Rater.objects.select_related("assignment", "study").defer("study__settings")
        rater = get_object_or_404(raters, key=key)
        return view(request, rater, reverse("annotator", args=[token]), **arguments)

    return rater_view(with_annotator)


@_annotator_view
def home(request: HttpRequest, rater: Rater, address: str) -> HttpResponse:
    """Always shows what comes next."""
    study, assignment, note = launched_study(rater.study_id), assignment_of(rater), note_of(request)
    if reason := _why_barred(rater):
        return notice(study, reason, Exit(), address if assignment else "", note=note)
    assert assignment
    entries, invalid = entries_of(request), None
    if "decline" in entries and assignment.page == "consent":
        return notice(study, "no_consent", Exit())
    if request.method == "POST":
        try:
            pages.answer_page(rater, entries.get("_page", ""), entries)
            return see(address)
        except OutOfReach:
            return see(f"{address}?note=out_of_date")
        except Invalid as error:
            invalid = error
    if assignment.page == RATING:
        number = navigation.step_to_resume(assignment)
        return see(f"{address}{number or 'tasks'}/{f'?note={note}' if note else ''}")
    template, context = progress.page_context(study, assignment, assignment.page)
    context = {"entries": entries, "name": assignment.page, "note": note, "ticket": ""} | context
    return page(study, template, address, invalid, **context)


@_annotator_view
def step(request: HttpRequest, rater: Rater, address: str, number: int) -> HttpResponse:
    from_script = steps.HAVE in request.META
    try:
        assignment = _at_work(rater)
        if request.method != "POST":
            return _show_step(request, assignment, address, number)
        entries = entries_of(request)
        try:
            worked = working.work_on(rater, number, entries)
        except Invalid as invalid:
            return steps.step_page(address, _view(assignment, number), entries, invalid)
    except RatedElsewhere:
        return steps.refusal(f"{request.path}?note=rated_elsewhere", to_script=from_script)
    except OutOfReach:
        note = "?note=out_of_date" if "_version" in request.POST else ""
        return steps.refusal(address + note, to_script=from_script)
    following = View(working.position_of(worked.assignment), worked.screens)
    return steps.what_follows(request, address, following, worked.version)


@_annotator_view
def task_list(request: HttpRequest, rater: Rater, address: str) -> HttpResponse:
    try:
        assignment = _at_work(rater)
    except OutOfReach:
        return see(address)
    wanted = request.GET.get("go", "")
    if wanted.isdecimal():
        return see(f"{address}{int(wanted[:9])}/")
    pagers: dict[str, Paginator[Step]] = {
        name: Paginator(own_tasks(assignment, name), _TASKS_PER_PAGE) for name in LISTINGS
    }
    chosen = request.GET["show"] if request.GET.get("show") in pagers else "done"
    return page(
        launched_study(rater.study_id),
        "tasks",
        address,
        note=note_of(request),
        assignment=assignment,
        counts={name: pager.count for name, pager in pagers.items()},
        chosen=chosen,
        tasks=pagers[chosen].get_page(request.GET.get("page")),
        resume=navigation.step_to_resume(assignment) or navigation.first_skipped(assignment),
        feedback=[answer for name, _, answer in assignment.answers if name == "feedback"],
    )


@_annotator_view
def instructions(request: HttpRequest, rater: Rater, address: str) -> HttpResponse:
    return page(launched_study(rater.study_id), "instructions", address, name="")


@_annotator_view
def leave(request: HttpRequest, rater: Rater, address: str) -> HttpResponse:
    if "withdraw" in request.POST:
        leaving.withdraw(rater)
    elif assignment_of(rater):
        return page(launched_study(rater.study_id), "leave", address, working=False)
    return see(address)


def _why_barred(rater: Rater) -> str:
    """The key of the wording that says why they cannot work now, if they cannot."""
    assignment = assignment_of(rater)
    if assignment is None:
        return "withdrawn"
    if assignment.released:
        return "removed" if assignment.released == Release.EXCLUDED else assignment.released
    return "" if rater.study.state == Study.State.OPEN else rater.study.state


def _at_work(rater: Rater) -> Assignment:
    if _why_barred(rater) or rater.assignment.page != RATING:
        raise OutOfReach
    return rater.assignment


def _show_step(
    request: HttpRequest, assignment: Assignment, address: str, number: int
) -> HttpResponse:
    """The link that leads back may name a step that is gone, or not to be seen yet."""
    nearest = navigation.step_at_or_before(assignment, number)
    if nearest is None:
        raise OutOfReach
    if nearest != number:
        return see(f"{address}{nearest}/")
    return steps.step_page(address, _view(assignment, number), note=note_of(request))


def _view(assignment: Assignment, number: int) -> View:
    return View(working.position_of(assignment), navigation.screens_from(assignment, number))
