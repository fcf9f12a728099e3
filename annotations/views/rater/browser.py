"""What a browser remembers of a plain link. A study can be done without either cookie."""

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotations.domain.rating import tokens
from annotations.models import Rater, Study

# Leads back to work in progress.
_LATEST_RATER = "qgeval_rater"
# The numbers of all who joined in this browser. They open nothing.
_EARLIER_RATERS = "qgeval_earlier"
_MOST_REMEMBERED = 200
_SECONDS = 30 * 24 * 3600


def latest_rater(request: HttpRequest, study: Study) -> Rater | None:
    key = tokens.key_of(request.COOKIES.get(_LATEST_RATER, ""))
    return study.raters.filter(key=key).first() if key else None


def earlier_raters(request: HttpRequest, study: Study) -> list[int]:
    try:
        return list(signing.loads(request.COOKIES.get(_EARLIER_RATERS, ""), salt=_salt(study)))
    except signing.BadSignature:
        return []


def remember(request: HttpRequest, response: HttpResponse, study: Study, rater: Rater) -> None:
    numbers = sorted({*earlier_raters(request, study), rater.number})[-_MOST_REMEMBERED:]
    cookies = {
        _LATEST_RATER: tokens.token_of(rater.key),
        _EARLIER_RATERS: signing.dumps(numbers, salt=_salt(study)),
    }
    for name, value in cookies.items():
        response.set_cookie(
            name,
            value,
            max_age=_SECONDS,
            path=reverse("enter", args=[study.slug]),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )


def _salt(study: Study) -> str:
    return f"{_EARLIER_RATERS} {study.slug}"
