"""A project's members, and invitations to become one."""

from datetime import datetime

from drf_spectacular.utils import extend_schema
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectViewSet
from annotations.api.permissions import IsOwner, IsViewer
from annotations.domain.accounts import member_invitations, members
from annotations.models import (
    Membership,
    Project,
    Role,
)
from annotations.models.projects import MemberInvitation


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


class ProjectMembersViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(responses=Member)
    def list(self, request: Request, pk: int) -> Response:
        page = self.get_page(members.members_of(self.get_object()))
        return self.get_paginated_response([_describe_member(membership) for membership in page])


class MemberViewSet(ObjectViewSet[Membership]):
    model = Membership

    def get_permissions(self) -> list[BasePermission]:
        return [IsViewer() if self.action == "destroy" else IsOwner()]

    @extend_schema(request=members.RoleSpec, responses=Member)
    def partial_update(self, request: Request, pk: int) -> Response:
        membership = self.get_object()
        role = Role[members.RoleSpec.parse(request.data).role.upper()]
        changed = members.set_role(self.user, membership.project, member=membership.user, role=role)
        return Response(_describe_member(changed))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Any member may leave. Only an owner may remove another."""
        membership = self.get_object()
        members.remove_member(self.user, membership.project, member=membership.user)
        return Response(status=204)


class ProjectInvitationsViewSet(ObjectViewSet[Project]):
    model = Project
    permission_classes = [IsOwner]

    @extend_schema(responses=OpenInvitation)
    def list(self, request: Request, pk: int) -> Response:
        page = self.get_page(member_invitations.open_invitations(self.user, self.get_object()))
        return self.get_paginated_response([_describe_invitation(one) for one in page])

    @extend_schema(request=member_invitations.InvitationSpec, responses=NewInvitation)
    def create(self, request: Request, pk: int) -> Response:
        project = self.get_object()
        invitation, link = member_invitations.invite_member(self.user, project, request.data)
        return Response(NewInvitation(**_describe_invitation(invitation), link=link), status=201)


class InvitationViewSet(ObjectViewSet[MemberInvitation]):
    model = MemberInvitation
    permission_classes = [IsOwner]

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        member_invitations.revoke_invitation(self.user, self.get_object())
        return Response(status=204)


def _describe_member(membership: Membership) -> Member:
    role = members.role_name(membership.role)
    return Member(id=membership.pk, username=membership.user.username, role=role)


def _describe_invitation(invitation: MemberInvitation) -> OpenInvitation:
    return OpenInvitation(
        id=invitation.pk,
        role=members.role_name(invitation.role),
        email=invitation.email,
        mailed=invitation.mailed,
        invited_by=invitation.invited_by.username,
        expires_at=invitation.expires_at,
    )
