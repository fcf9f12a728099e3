"""What the raters' views share. They use no session, and need no cookie."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.domain.rating.entries import Invalid
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.tokens import key_of
from annotations.models import Rater
from annotations.panels.links import Exit
from annotations.views.rater import browser

V = TypeVar("V", bound=Callable[..., HttpResponse])


def rater_view(view: V) -> V:
    # The secret is in the address, so another site cannot forge a request.
    return login_not_required(csrf_exempt(require_http_methods(["GET", "HEAD", "POST"])(view)))


def own_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A page under a rater's own address, unless someone else has joined in this browser since."""

    @wraps(view)
    def unless_barred(request: HttpRequest, token: str, **arguments: int) -> HttpResponse:
        if not browser.is_barred(request, token):
            return view(request, token, **arguments)
        rater = get_object_or_404(Rater, key=verified_key(token))
        response = page(launched_study(rater.study_id), "barred")
        # As the script expects of a refusal.
        response.status_code = 409
        response["Location"] = reverse("rater", args=[token])
        return response

    return rater_view(unless_barred)


def verified_key(token: str) -> str:
    if (key := key_of(token)) is None:
        raise Http404
    return key


def entries_of(request: HttpRequest) -> dict[str, str]:
    """A field sent with several values holds none that is valid."""
    posted: QueryDict = request.POST
    return {name: ",".join(dict.fromkeys(values)) for name, values in posted.lists()}


def note_of(request: HttpRequest) -> str:
    """The key of the wording that says why the rater was sent to this page, if any."""
    note = request.GET.get("note", "")
    return note if note in ("rated_elsewhere", "out_of_date") else ""


def see(address: str) -> HttpResponse:
    return HttpResponseRedirect(address, status=303)


def page(
    study: LaunchedStudy,
    template: str,
    home: str = "",
    invalid: Invalid | None = None,
    **context: Any,
) -> HttpResponse:
    """`home` is the rater's own address, once they have one."""
    shared = {"study": study, "t": study.wording, "home": home, "note": ""}
    problems = {"problems": invalid.problems if invalid else {}}
    html = render_to_string(f"rater/{template}.html", shared | problems | context)
    return HttpResponse(html, status=400 if invalid else 200)


def notice(
    study: LaunchedStudy, reason: str, way_out: Exit, home: str = "", **context: Any
) -> HttpResponse:
    response = page(study, "notice", home, reason=reason, exit=way_out, **context)
    response.status_code = {"refused": 403, "too_many": 429}.get(reason, 200)
    return response
