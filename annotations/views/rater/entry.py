"""The study's link: opening it creates nothing, consenting does."""

from dataclasses import astuple

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotations.domain.accounts.throttling import Visitor
from annotations.domain.rating import joining, tokens
from annotations.domain.rating.joining import Entrant, TurnedAway
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.rater_status import has_left, status_of
from annotations.models import Rater, Study
from annotations.models.studies import new_key
from annotations.panels.links import completion_code, exit_for, identify
from annotations.views.rater import browser
from annotations.views.rater.base import notice, page, rater_view, see


@rater_view
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    studies = Study.objects.defer("settings").filter(launched_at__isnull=False)
    study = get_object_or_404(studies, slug=slug)
    if study.preview_of_id and launched_study(study.pk).spec.is_team:
        token = tokens.token_of(study.raters.get().key, tokens.ANNOTATOR)
        return see(reverse("annotator", args=[token]))
    response = _answer_visitor(request, study)
    if "new" in request.GET:
        previous = browser.latest_rater(request, study)
        # One who is still at work may have clicked by mistake, and is barred only by a consent.
        if previous and has_left(previous) and not previous.panel_id:
            browser.bar(response, previous)
    return response


def _answer_visitor(request: HttpRequest, study: Study) -> HttpResponse:
    launched, entrant = launched_study(study.pk), Entrant()
    try:
        if request.method == "POST":
            key, entrant = _read_ticket(study, request.POST.get("ticket", ""))
            return _welcome_back(request, study, entrant) or _admit(request, study, entrant, key)
        entrant = identify(study, request.GET.dict())
        return _welcome_back(request, study, entrant) or _ask_for_consent(request, study, entrant)
    except TurnedAway as away:
        outcome = "refused" if away.reason == "refused" else "no_work"
        return notice(launched, away.reason, exit_for(launched, outcome, entrant.panel_id))


def _read_ticket(study: Study, ticket: str) -> tuple[str, Entrant]:
    try:
        key, *entrant = signing.loads(ticket, salt=study.slug)
    except signing.BadSignature:
        raise TurnedAway("refused") from None
    return key, Entrant(*entrant)


def _welcome_back(request: HttpRequest, study: Study, entrant: Entrant) -> HttpResponse | None:
    """None for someone who is to be treated as a newcomer."""
    if entrant.panel_id:
        rater = joining.returning_rater(study, entrant)
        return _go_to_work(request, study, rater) if rater else None
    rater = browser.latest_rater(request, study)
    if rater is None or "new" in request.GET:
        return None
    if not has_left(rater):
        return _go_to_work(request, study, rater)
    # The computer may be shared, so the address of someone who has left is not given out again.
    if rater.finished_at or status_of(rater) == "failed comprehension":
        return page(launched_study(study.pk), "returning", code=completion_code(rater))
    return None


def _ask_for_consent(request: HttpRequest, study: Study, entrant: Entrant) -> HttpResponse:
    joining.check_admission(study, entrant, browser.earlier_raters(request, study))
    # The ticket carries what the panel vouched for, and makes a double click one consent.
    ticket = signing.dumps([new_key(), *astuple(entrant)], salt=study.slug)
    return page(launched_study(study.pk), "consent", ticket=ticket)


def _admit(request: HttpRequest, study: Study, entrant: Entrant, key: str) -> HttpResponse:
    earlier = browser.earlier_raters(request, study)
    known = study.raters.filter(key=key).first()
    if known and (has_left(known) or known.number in earlier[:-1]):
        # This consent page was an earlier person's, and came from the browser's history.
        return see(f"{request.path}?new")
    # To decline on a page that was already agreed to would not undo the consent.
    if "decline" in request.POST and not known:
        launched = launched_study(study.pk)
        return notice(launched, "no_consent", exit_for(launched, "no_consent", entrant.panel_id))
    network = Visitor(BaseThrottle().get_ident(Request(request))).network
    rater = joining.consent(study, entrant, key=key, network=network, earlier_raters=earlier)
    return _go_to_work(request, study, rater)


def _go_to_work(request: HttpRequest, study: Study, rater: Rater) -> HttpResponse:
    response = see(reverse("rater", args=[tokens.token_of(rater.key)]))
    browser.remember(request, response, study, rater)
    return response
