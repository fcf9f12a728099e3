"""What holds for every form on the researchers' pages, with scripts on or off.

A view that has acted on a form answers with a redirect. Any other answer means that it has not.
"""

from collections.abc import Callable
from typing import Any, cast
from urllib.parse import urlsplit, urlunsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages.storage.base import BaseStorage
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from annotations.domain.accounts import sent_forms
from annotations.models import SentForm

View = Callable[..., Any]

# Holds a button's question. The page's script asks it, and then leaves the field out.
CONFIRM_FIELD = "_confirm"
# Signing in must set its cookie each time, and a preview opens in a new tab from a page that stays.
_REPEATABLE_ROUTES = ("sign-in", "study-preview")
_KEY = "qgeval.sent_form"


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: View) -> HttpResponseRedirect:
        """A button's address is no page, so signing in leads back to the page that it was on."""
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        messages.error(request, "You were signed out, so nothing was done. Sign in and try again.")
        return redirect_to_login(page_of_form(request))


class AskFirst(MiddlewareMixin):
    """Puts a button's question on a page of its own, where no script has asked it."""

    def process_view(self, request: HttpRequest, view: View, *_: Any) -> HttpResponse | None:
        if not _is_form(request, view) or CONFIRM_FIELD not in request.POST:
            return None
        values = request.POST.dict()
        question = values.pop(CONFIRM_FIELD)
        context = {"question": question, "values": values, "back": page_of_form(request)}
        return render(request, "researcher/confirm.html", context)


class ActOnce(MiddlewareMixin):
    """A form that is sent again leads where it led the first time, and does nothing more."""

    def process_view(self, request: HttpRequest, view: View, *_: Any) -> HttpResponse | None:
        route = request.resolver_match.url_name if request.resolver_match else None
        if not _is_form(request, view) or route in _REPEATABLE_ROUTES:
            return None
        key = _key_of(request)
        earlier = sent_forms.claim(key)
        if earlier is not None:
            return _answer_again(request, earlier)
        request.META[_KEY] = key
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        key = request.META.get(_KEY)
        if key is None:
            return response
        if isinstance(response, HttpResponseRedirect):
            # A browser drops the answer to a first click, and these messages with it.
            sent_forms.record_outcome(key, response.url, _waiting_messages(request))
        else:
            sent_forms.release(key)
        return response


def _is_form(request: HttpRequest, view: View) -> bool:
    """The API and the raters' pages have no CSRF token, and guard against repeats themselves."""
    if request.method != "POST" or getattr(view, "csrf_exempt", False):
        return False
    return "csrfmiddlewaretoken" in request.POST


def _key_of(request: HttpRequest) -> str:
    """Django masks the CSRF token anew in each form that it renders, so no two are alike."""
    sent = request.FILES.lists()
    files = sorted((field, file.name, file.size) for field, own in sent for file in own)
    form = (request.path, sorted(request.POST.lists()), files)
    return salted_hmac(_KEY, repr(form), algorithm="sha256").hexdigest()


def _answer_again(request: HttpRequest, earlier: SentForm) -> HttpResponse:
    if not earlier.location:
        messages.info(request, "That step is still being carried out. Reload this page shortly.")
        return HttpResponseRedirect(page_of_form(request))
    waiting = _waiting_messages(request)
    for level, text in earlier.messages:
        if (level, text) not in waiting:
            messages.add_message(request, level, text)
    messages.info(request, "That form was sent twice. It was acted on only the first time.")
    return HttpResponseRedirect(earlier.location)


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str]]:
    storage = cast(BaseStorage, messages.get_messages(request))
    waiting = [(message.level, str(message)) for message in storage]
    # Reading them would otherwise count as showing them.
    storage.used = False
    return waiting


def page_of_form(request: HttpRequest, *, otherwise: str = "/") -> str:
    referrer = urlsplit(request.headers.get("Referer", ""))
    if referrer.netloc != request.get_host():
        return otherwise
    path = "/" + referrer.path.lstrip("/")
    return urlunsplit(("", "", path, referrer.query, ""))
