"""A form says what its page showed, so that it changes nothing that has changed since."""

import json

from django.http import HttpRequest

from annotations.domain.database import digest
from qgeval.errors import QgevalError

CHANGED_SINCE = (
    "Nothing was done, because this has been changed since you opened the page, in another tab "
    "or by someone else. Look at it as it is now, and then try again."
)


def fingerprint(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))


def is_stale(request: HttpRequest, current: object) -> bool:
    seen = request.POST.get("seen")
    return seen is not None and seen != fingerprint(current)


def require_unchanged(request: HttpRequest, current: object) -> None:
    if is_stale(request, current):
        raise QgevalError(CHANGED_SINCE)
