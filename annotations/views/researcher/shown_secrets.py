"""Showing a new token or link after a redirect, so that reloading the page does not replace it.

The secret travels in the address, encrypted with this browser's CSRF cookie. The server keeps
neither that cookie nor the secret.
"""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.http import HttpRequest, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.urls import reverse
from django.utils.crypto import salted_hmac

_SHOWN_FOR_SECONDS = 600


def redirect_showing(
    request: HttpRequest, secret: str, page: str, *arguments: int
) -> HttpResponseRedirect:
    encrypted = _cipher(request).encrypt(secret.encode()).decode()
    return HttpResponseRedirect(reverse(page, args=arguments, query={"new": encrypted}))


def secret_to_show(request: HttpRequest) -> str | None:
    encrypted = request.GET.get("new", "").encode()
    try:
        return _cipher(request).decrypt(encrypted, ttl=_SHOWN_FOR_SECONDS).decode()
    except InvalidToken:
        return None


def _cipher(request: HttpRequest) -> Fernet:
    # Sets the cookie, if the browser has none yet.
    get_token(request)
    key = salted_hmac("qgeval.shown_secret", request.META["CSRF_COOKIE"], algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))
