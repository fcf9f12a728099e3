"""The OpenAPI document. It describes the program, and holds nothing of this installation."""

import json
from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator


@login_not_required
@require_safe
def openapi_json(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_document(), "application/json")


@cache
def _document() -> str:
    """Made once. drf-spectacular's own view makes it for each request, which anyone may send."""
    return json.dumps(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]
