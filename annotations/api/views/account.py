"""The caller's own account."""

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import UserView
from annotations.domain.accounts import member_invitations, users
from annotations.domain.descriptions import (
    ProjectData,
    describe_project,
)
from qgeval.specs.base import Spec


class Account(TypedDict):
    username: str
    email: str


class NewApiToken(TypedDict):
    token: str


class Acceptance(Spec):
    token: str = Field(description="The last part of the invitation's link.")


class AccountView(UserView):
    @extend_schema(responses=Account)
    def get(self, request: Request) -> Response:
        return Response(Account(username=self.user.username, email=self.user.email))


class TokenView(UserView):
    @extend_schema(responses={201: NewApiToken})
    def post(self, request: Request) -> Response:
        """The token of this call stops working."""
        return Response(NewApiToken(token=users.issue_token(self.user)), status=201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        users.revoke_token(self.user)
        return Response(status=204)


class JoinView(UserView):
    @extend_schema(request=Acceptance, responses=ProjectData)
    def post(self, request: Request) -> Response:
        """Accepts an invitation to a project."""
        body = Acceptance.parse(request.data)
        project = member_invitations.accept_invitation(self.user, body.token)
        return Response(describe_project(project))
