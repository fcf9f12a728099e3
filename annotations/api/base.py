"""Tokens and errors."""

from typing import Any

from django.contrib.auth.models import User
from django.http import Http404
from rest_framework import authentication, exceptions, views
from rest_framework.response import Response

from annotations.api.calls import Refusal
from annotations.domain.accounts.users import user_of_token
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if (user := user_of_token(key)) is None:
            raise exceptions.AuthenticationFailed("This token is not valid.")
        return user, None


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, QgevalError) and not isinstance(error, Http404):
        refusal = Refusal(detail=str(error))
        if isinstance(error, SpecError):
            refusal["fields"] = error.problems
        return Response(refusal, status=400)
    return views.exception_handler(error, context)
