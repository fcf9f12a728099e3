"""What a browser remembers of those who joined in it. A study can be done without cookies."""

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotations.domain.database import digest
from annotations.domain.rating import tokens
from annotations.domain.rating.launched import LaunchedStudy
from annotations.models import Rater, Study

# Leads back to work in progress.
_LATEST_RATER = "qgeval_rater"
# The numbers of all who joined in this browser. They open nothing.
_EARLIER_RATERS = "qgeval_earlier"
# The same numbers, for a rater who needs another place. A response holds one cookie of a name.
_EARLIER_RATERS_AT_OWN_ADDRESS = "qgeval_earlier_here"
_MOST_REMEMBERED = 200
_SECONDS = 30 * 24 * 3600


def latest_rater(request: HttpRequest, study: Study) -> Rater | None:
    key = tokens.key_of(request.COOKIES.get(_LATEST_RATER, ""))
    return study.raters.filter(key=key).first() if key else None


def earlier_raters(request: HttpRequest, study: Study | LaunchedStudy) -> list[int]:
    cookies = request.COOKIES
    signed = cookies.get(_EARLIER_RATERS) or cookies.get(_EARLIER_RATERS_AT_OWN_ADDRESS, "")
    try:
        return list(signing.loads(signed, salt=_salt(study)))
    except signing.BadSignature:
        return []


def remember(request: HttpRequest, response: HttpResponse, study: Study, rater: Rater) -> None:
    """The browser is now this rater's, and no longer that of the one before."""
    previous = latest_rater(request, study)
    if previous and previous != rater:
        bar(response, previous)
    token = tokens.token_of(rater.key)
    own_address = reverse("rater", args=[token])
    if is_barred(request, token):
        response.delete_cookie(_barring_cookie(token), path=own_address)
    link = reverse("enter", args=[study.slug])
    _set_cookie(response, _LATEST_RATER, token, link)
    if not rater.panel_id:
        numbers = sorted({*earlier_raters(request, study), rater.number})[-_MOST_REMEMBERED:]
        signed = signing.dumps(numbers, salt=_salt(study))
        _set_cookie(response, _EARLIER_RATERS, signed, link)
        _set_cookie(response, _EARLIER_RATERS_AT_OWN_ADDRESS, signed, own_address)


def bar(response: HttpResponse, rater: Rater) -> None:
    """Keep the next person out of this rater's pages, which are in the browser's history."""
    token = tokens.token_of(rater.key)
    _set_cookie(response, _barring_cookie(token), "yes", reverse("rater", args=[token]))


def is_barred(request: HttpRequest, token: str) -> bool:
    return bool(request.COOKIES.get(_barring_cookie(token)))


def _barring_cookie(token: str) -> str:
    return f"qgeval_barred_{digest(token)[:8]}"


def _set_cookie(response: HttpResponse, name: str, value: str, path: str) -> None:
    response.set_cookie(
        name,
        value,
        max_age=_SECONDS,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _salt(study: Study | LaunchedStudy) -> str:
    return f"{_EARLIER_RATERS} {study.slug}"
