"""The caller's account, and a project's members and invitations."""

from datetime import datetime

from pydantic import Field
from typing_extensions import TypedDict

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.accounts import member_invitations, members, users
from annotations.domain.descriptions import ProjectData, describe_project
from annotations.models import Membership, Project, Role
from annotations.models.projects import MemberInvitation
from qgeval.specs.base import Spec

route = Routes("Members")


class Account(TypedDict):
    username: str
    email: str


class NewApiToken(TypedDict):
    token: str


class Member(TypedDict):
    id: int
    username: str
    role: members.RoleName


class OpenInvitation(TypedDict):
    id: int
    role: members.RoleName
    email: str
    mailed: bool
    invited_by: str
    expires_at: datetime


class NewInvitation(OpenInvitation):
    """`link` is shown this once, and is null if it went by mail."""

    link: str | None


class Acceptance(Spec):
    token: str = Field(description="The last part of the invitation's link.")


@route("GET account/")
def get_account(call: Call) -> Account:
    return Account(username=call.user.username, email=call.user.email)


@route("POST account/token/", status=201)
def replace_token(call: Call) -> NewApiToken:
    """The token of this call stops working."""
    return NewApiToken(token=users.issue_token(call.user))


@route("DELETE account/token/")
def revoke_token(call: Call) -> None:
    users.revoke_token(call.user)


@route("GET projects/<int:pk>/members/")
def list_members(call: Call, project: Project) -> Page[Member]:
    return call.page_of_each(members.members_of(project), _member)


@route("PATCH members/<int:pk>/", Role.OWNER, body=members.RoleSpec, changes=False)
def change_role(call: Call, held: Membership) -> Member:
    role = members.role_named(call.body["role"])
    return _member(members.set_role(call.user, held.project, member=held.user, role=role))


@route("DELETE members/<int:pk>/", Role.VIEWER)
def remove_member(call: Call, held: Membership) -> None:
    """Any member may leave. Only an owner may remove another."""
    members.remove_member(call.user, held.project, member=held.user)


@route("GET projects/<int:pk>/invitations/", Role.OWNER)
def list_invitations(call: Call, project: Project) -> Page[OpenInvitation]:
    return call.page_of_each(member_invitations.open_invitations(call.user, project), _invitation)


@route(
    "POST projects/<int:pk>/invitations/",
    Role.OWNER,
    body=member_invitations.InvitationSpec,
    status=201,
)
def invite_member(call: Call, project: Project) -> NewInvitation:
    invitation, link = member_invitations.invite_member(call.user, project, call.body)
    return NewInvitation(**_invitation(invitation), link=link)


@route("DELETE invitations/<int:pk>/", Role.OWNER)
def revoke_invitation(call: Call, invitation: MemberInvitation) -> None:
    member_invitations.revoke_invitation(call.user, invitation)


@route("POST account/join/", body=Acceptance)
def accept_invitation(call: Call) -> ProjectData:
    return describe_project(member_invitations.accept_invitation(call.user, call.body["token"]))


def _member(held: Membership) -> Member:
    return Member(id=held.pk, username=held.user.username, role=members.role_name(held.role))


def _invitation(invitation: MemberInvitation) -> OpenInvitation:
    return OpenInvitation(
        id=invitation.pk,
        role=members.role_name(invitation.role),
        email=invitation.email,
        mailed=invitation.mailed,
        invited_by=invitation.invited_by.username,
        expires_at=invitation.expires_at,
    )
