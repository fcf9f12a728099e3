"""What the researchers' views share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotations.domain.accounts.access import find, has_role, require
from annotations.models import Project, Role, Study
from annotations.views.researcher.stale_forms import fingerprint
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError

ROWS_PER_PAGE = 50


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def project_for(request: HttpRequest, pk: int, role: Role = Role.VIEWER) -> Project:
    project = find(user_of(request), Project, pk)
    require(user_of(request), project, role)
    return project


def study_for(request: HttpRequest, pk: int, role: Role = Role.VIEWER) -> Study:
    study = find(user_of(request), Study, pk)
    require(user_of(request), study.project, role)
    return study


def show(
    request: HttpRequest, template: str, place: Project | Study | None, **context: Any
) -> HttpResponse:
    """Render a page within a project or a study, which decides its navigation."""
    study = place if isinstance(place, Study) else None
    project = place.project if isinstance(place, Study) else place
    can_edit = project is not None and has_role(user_of(request), project, Role.EDITOR)
    refused = any(isinstance(one, BaseForm) and one.errors for one in context.values())
    context |= {
        "project": project,
        "study": study,
        "can_edit": can_edit,
        "fingerprint": fingerprint,
    }
    return render(request, f"researcher/{template}.html", context, status=400 if refused else 200)


def paged(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    """Only ids are sorted and skipped, so that a late page is as quick as the first."""
    ids: Any = rows.values_list("pk", flat=True)
    page = Paginator(ids, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    page.object_list = rows.filter(pk__in=list(page.object_list))
    return page


def posted(request: HttpRequest) -> Any:
    """A form's data; None leaves the form unbound."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a domain error beside the field that it concerns, or else beside `field`."""
    try:
        yield
    except SpecError as error:
        for key, text in error.problems.items():
            names = [part for part in reversed(key.split(".")) if part in form.fields]
            sentence = text[:1].upper() + text[1:] + "." * (not text.endswith("."))
            form.add_error(names[0] if names else None, sentence)
    except QgevalError as error:
        form.add_error(field, str(error))


def act(request: HttpRequest, action: Callable[[], object], *back_to: Any) -> HttpResponseBase:
    """Run a button's action, then go where it says, or back with the reason for a refusal."""
    try:
        result = action()
        if isinstance(result, HttpResponseBase):
            return result
    except QgevalError as error:
        messages.error(request, str(error))
    return redirect(*back_to)
