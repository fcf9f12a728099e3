"""A form says what its page showed, so that it changes nothing that has changed since."""

import json

from django.http import HttpRequest

from annotations.domain.database import digest
from qgeval.errors import QgevalError


def fingerprint(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))


def require_unchanged(request: HttpRequest, current: object) -> None:
    seen = request.POST.get("seen")
    if seen is not None and seen != fingerprint(current):
        raise QgevalError(
            "Nothing was done, because this has been changed since you opened the page, in "
            "another tab or by someone else. Look at it as it is now, and then try again."
        )
