"""The study's link: opening it creates nothing, consenting does."""

from dataclasses import astuple

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from annotations.domain.rating import raters
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.raters import Entrant, TurnedAway
from annotations.models import Rater, Study
from annotations.models.studies import new_key
from annotations.panels.links import exit_for, identify
from annotations.views.rater.base import notice, page, rater_view, see

# Only lets the plain link lead back to work in progress. Nothing else depends on it.
COOKIE = "qgeval_rater"
_COOKIE_SECONDS = 30 * 24 * 3600


@rater_view
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    launched = Study.objects.defer("settings").filter(launched_at__isnull=False)
    study = get_object_or_404(launched, slug=slug)
    frozen, entrant = launched_study(study.pk), Entrant()
    try:
        if request.method == "POST":
            key, entrant = _read_ticket(study, request.POST.get("ticket", ""))
        else:
            key, entrant = new_key(), identify(study, request.GET.dict())
        if rater := _remembered(request, study, entrant):
            if rater.panel_id or not rater.finished_at:
                return _resume(study, rater)
            own = reverse("rater", args=[raters.token_of(rater.key)])
            return page(frozen, "returning", own_address=own)
        if "decline" in request.POST:
            return notice(frozen, "no_consent", exit_for(frozen, "no_consent", entrant.panel_id))
        if request.method == "POST":
            return _resume(study, raters.consent(study, entrant, key=key))
        raters.check_door(study, entrant)
    except TurnedAway as away:
        outcome = "refused" if away.reason == "refused" else "no_work"
        return notice(frozen, away.reason, exit_for(frozen, outcome, entrant.panel_id))
    # The ticket carries what the panel vouched for, and makes a double click one consent.
    ticket = signing.dumps([key, *astuple(entrant)], salt=study.slug)
    return page(frozen, "consent", ticket=ticket)


def _read_ticket(study: Study, ticket: str) -> tuple[str, Entrant]:
    try:
        key, *entrant = signing.loads(ticket, salt=study.slug)
    except signing.BadSignature:
        raise TurnedAway("refused") from None
    return key, Entrant(*entrant)


def _remembered(request: HttpRequest, study: Study, entrant: Entrant) -> Rater | None:
    if entrant.panel_id:
        return raters.returning_rater(study, entrant)
    if "new" in request.GET:
        return None
    key = raters.key_of(request.COOKIES.get(COOKIE, ""))
    return study.raters.filter(key=key).first() if key else None


def _resume(study: Study, rater: Rater) -> HttpResponse:
    token = raters.token_of(rater.key)
    response = see(reverse("rater", args=[token]))
    if not rater.panel_id:
        response.set_cookie(
            COOKIE,
            token,
            max_age=_COOKIE_SECONDS,
            path=reverse("enter", args=[study.slug]),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response
