"""The domain's refusals as answers."""

from typing import Any, NotRequired

from django.http import Http404
from rest_framework import views
from rest_framework.response import Response
from typing_extensions import TypedDict

from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError


class Refusal(TypedDict):
    """`fields` maps each faulty setting to its problem."""

    detail: str
    fields: NotRequired[dict[str, str]]


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, SpecError):
        # A setting has one name, whether it is the body's own or is within its `settings`.
        fields = {key.removeprefix("settings."): text for key, text in error.problems.items()}
        return Response(Refusal(detail=str(SpecError(fields)), fields=fields), status=400)
    if isinstance(error, QgevalError) and not isinstance(error, Http404):
        return Response(Refusal(detail=str(error)), status=400)
    return views.exception_handler(error, context)
