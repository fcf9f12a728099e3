"""A project's members and invitations, joining it, and its name and its end."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotations.domain import project_deletion
from annotations.domain.accounts import mail, member_invitations, members, passwords, projects
from annotations.domain.accounts.access import NotFound, find, has_role
from annotations.models import Membership, Role
from annotations.models.projects import MemberInvitation
from annotations.views.errors import error_page
from annotations.views.researcher import credentials
from annotations.views.researcher.base import (
    act,
    errors_on,
    paged,
    posted,
    project_for,
    show,
    user_of,
)
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.shown_secrets import redirect_showing, secret_to_show
from annotations.views.researcher.stale_forms import require_unchanged


@never_cache
def member_list(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    project = project_for(request, pk, Role.OWNER if request.method == "POST" else Role.VIEWER)
    fields = spec_fields(member_invitations.InvitationSpec)
    fields["email"].help_text = (
        "Leave empty to get a link that you pass on yourself."
        if mail.is_set_up()
        else "Optional. This server sends no mail, so you get a link to pass on."
    )
    form = build_form(fields, posted(request))
    if form.is_valid():
        with errors_on(form):
            values = spec_values(form, member_invitations.InvitationSpec)
            invitation, link = member_invitations.invite_member(user, project, values)
            if link:
                return redirect_showing(request, link, "members", pk)
            messages.success(request, f"The invitation was sent to {invitation.email}.")
            return redirect("members", pk)
    is_owner = has_role(user, project, Role.OWNER)
    return show(
        request,
        "members",
        project,
        page=paged(request, members.members_of(project)),
        invitations=member_invitations.open_invitations(user, project) if is_owner else [],
        is_owner=is_owner,
        roles=Role,
        form=form,
        link=secret_to_show(request),
        days=member_invitations.LIFETIME.days,
    )


@require_POST
def change_role(request: HttpRequest, pk: int) -> HttpResponseBase:
    user, membership = user_of(request), find(user_of(request), Membership, pk)
    project = project_for(request, membership.project_id, Role.OWNER)

    def run() -> None:
        require_unchanged(request, membership.role)
        role = members.role_named(request.POST.get("role", ""))
        members.set_role(user, project, member=membership.user, role=role)
        messages.success(request, f"{membership.user.username} is now {role.label.lower()}.")

    return act(request, run, "members", project.pk)


@require_POST
def remove_member(request: HttpRequest, pk: int) -> HttpResponseBase:
    user, membership = user_of(request), find(user_of(request), Membership, pk)

    def run() -> HttpResponse | None:
        members.remove_member(user, membership.project, member=membership.user)
        return redirect("projects") if membership.user == user else None

    return act(request, run, "members", membership.project_id)


@require_POST
def revoke_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = find(user_of(request), MemberInvitation, pk)
    member_invitations.revoke_invitation(user_of(request), invitation)
    return redirect("members", invitation.project_id)


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link changes nothing, since mail scanners open links too."""
    try:
        invitation = member_invitations.invitation_of(token)
    except NotFound as error:
        return error_page(request, 404, "This invitation has ended", str(error))
    signed_in = request.user.is_authenticated
    form = build_form({} if signed_in else _newcomer_fields(), posted(request))
    if form.is_valid():
        with errors_on(form):
            if signed_in:
                return redirect(
                    "project", member_invitations.accept_invitation(user_of(request), token).pk
                )
            _join_as_newcomer(request, token, form)
            return credentials.remembering(request, redirect("project", invitation.project_id))
    return show(request, "join", None, form=form, invitation=invitation)


def rename_project(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk, Role.OWNER)
    initial = {"name": project.name, "language": project.language}
    form = build_form(spec_fields(projects.ProjectSpec), posted(request), initial)
    if form.is_valid():
        with errors_on(form):
            changes = {name: value for name, value in form.cleaned_data.items() if value}
            projects.edit_project(user_of(request), project, changes)
            return redirect("project", pk)
    texts = {"title": "Name and language", "submit": "Save"}
    return show(request, "form", project, form=form, section="project", **texts)


def delete_project(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk, Role.OWNER)
    field = forms.CharField(label="To confirm, type the project's name")
    form = build_form({"name": field}, posted(request))
    if form.is_valid():
        with errors_on(form):
            project_deletion.delete_project(
                user_of(request), project, name=form.cleaned_data["name"]
            )
            messages.success(request, f"{project.name} is deleted.")
            return redirect("projects")
    intro = (
        "This deletes, for every member and for good, its questions, scores, studies, ratings, "
        "reports and trained models. Export what you need, and pay your raters, first."
    )
    texts = {"title": "Delete the project", "intro": intro, "submit": "Delete for good"}
    return show(request, "form", project, form=form, section="project", **texts)


def _newcomer_fields() -> dict[str, forms.Field]:
    fields = {"username": credentials.username(), **credentials.new_password_fields()}
    if mail.is_set_up():
        # Never filled in from the invitation: its sender chose that address, and may own it.
        fields["email"] = forms.EmailField(
            label="Your e-mail address", required=False, help_text="For a forgotten password."
        )
    return fields


def _join_as_newcomer(request: HttpRequest, token: str, form: forms.Form) -> None:
    name, email = form.cleaned_data["username"], form.cleaned_data.get("email", "")
    password = credentials.new_password(form)
    user = member_invitations.accept_as_newcomer(
        token, username=name, password=password, email=email
    )
    login(request, user)

    def ask_to_confirm() -> None:
        passwords.propose_address(user, email)
        messages.success(request, "Open the link that we sent you, to confirm your address.")

    if email and not user.email:
        act(request, ask_to_confirm, "account")


urlpatterns = [
    path("projects/<int:pk>/members/", member_list, name="members"),
    path("members/<int:pk>/role/", change_role, name="change-role"),
    path("members/<int:pk>/remove/", remove_member, name="remove-member"),
    path("invitations/<int:pk>/revoke/", revoke_invitation, name="revoke-invitation"),
    path("sign-in/invitation/<str:token>/", join, name="join"),
    path("projects/<int:pk>/rename/", rename_project, name="rename-project"),
    path("projects/<int:pk>/delete/", delete_project, name="delete-project"),
]
