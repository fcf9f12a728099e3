"""What the pages that take a password share."""

import secrets
from datetime import timedelta

from django import forms
from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotations.domain.accounts.throttling import Visitor
from annotations.domain.accounts.users import folded, hashed
from annotations.views.researcher.base import user_of
from qgeval.specs.base import SpecError

_KNOWN_FOR = timedelta(days=365)


def username() -> forms.Field:
    return UsernameField(label="Username", max_length=150)


def password(label: str, purpose: str = "current-password", help_text: str = "") -> forms.Field:
    widget = forms.PasswordInput({"autocomplete": purpose})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


def new_password_fields() -> dict[str, forms.Field]:
    return {
        "new_password1": password("New password", "new-password", "At least 8 characters."),
        "new_password2": password("The same again", "new-password"),
    }


def new_password(form: forms.Form) -> str:
    if form.cleaned_data["new_password1"] != form.cleaned_data["new_password2"]:
        raise SpecError({"new_password2": "the two passwords differ. Type the same one twice"})
    return str(form.cleaned_data["new_password1"])


def visitor_of(request: HttpRequest, name: str = "") -> Visitor:
    """Only as much of X-Forwarded-For is believed as the operator's proxies wrote."""
    address = BaseThrottle().get_ident(Request(request))
    name = folded(name)
    browser = request.get_signed_cookie(_cookie(name), "", salt=name, max_age=_KNOWN_FOR)
    return Visitor(address, browser or "")


def remembering(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Mark this browser as one that the account has used. The mark opens nothing."""
    name = folded(user_of(request).username)
    response.set_signed_cookie(
        _cookie(name),
        secrets.token_hex(12),
        salt=name,
        max_age=_KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _cookie(name: str) -> str:
    return f"qgeval_known_{hashed(name)[:8]}"
