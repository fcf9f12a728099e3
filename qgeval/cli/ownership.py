"""The commands of `qgeval project` that do what an owner does."""

import click

from qgeval.cli.platform import find_as_operator
from qgeval.cli.user import ROLES, project_argument


@click.command()
@project_argument
def members(project_id: int) -> None:
    """List a project's members and open invitations."""
    user, project = find_as_operator("Project", project_id)
    from annotations.domain.accounts.member_invitations import open_invitations
    from annotations.domain.accounts.members import members_of, role_name

    for member in members_of(project):
        click.echo(f"{member.user.username}\t{role_name(member.role)}")
    for one in open_invitations(user, project):
        until = f"until {one.expires_at:%Y-%m-%d}"
        click.echo(f"invitation {one.pk}\t{role_name(one.role)}\t{until}\t{one.email}")


@click.command()
@project_argument
@click.option("--role", type=ROLES, default="editor", show_default=True)
@click.option("--email", default="", help="Mail the link there, if mail is set up.")
def invite(project_id: int, **values: str) -> None:
    """Print or mail a link with which one person joins a project."""
    user, project = find_as_operator("Project", project_id)
    from annotations.domain.accounts.member_invitations import invite_member

    invitation, link = invite_member(user, project, values)
    click.echo(link or f"The invitation was sent to {invitation.email}.")


@click.command()
@click.argument("invitation_id", metavar="INVITATION", type=int)
def uninvite(invitation_id: int) -> None:
    """Revoke an invitation, by the number that `members` shows."""
    user, invitation = find_as_operator("MemberInvitation", invitation_id)
    from annotations.domain.accounts.member_invitations import revoke_invitation

    revoke_invitation(user, invitation)
    click.echo("The invitation is revoked.")


@click.command()
@project_argument
@click.argument("name")
def rename(project_id: int, name: str) -> None:
    """Rename a project."""
    user, project = find_as_operator("Project", project_id)
    from annotations.domain.accounts.projects import edit_project

    click.echo(f"Project {project_id} is now {edit_project(user, project, {'name': name}).name}.")


@click.command("set-language")
@project_argument
@click.argument("tag")
def set_language(project_id: int, tag: str) -> None:
    """Set the language of a project's passages, by a tag such as de or pt-BR."""
    user, project = find_as_operator("Project", project_id)
    from annotations.domain.accounts.projects import edit_project

    project = edit_project(user, project, {"language": tag})
    click.echo(f"Project {project_id} is now in {project.language_name}.")


@click.command()
@project_argument
@click.option("--name", prompt="To confirm, type the project's name", help="The project's name.")
def delete(project_id: int, name: str) -> None:
    """Delete a project for good, with its ratings, reports and trained models."""
    user, project = find_as_operator("Project", project_id)
    from annotations.domain.project_deletion import delete_project, purge_deleted

    delete_project(user, project, name=name)
    purge_deleted()
    click.echo(f"{project.name} is deleted.")


COMMANDS = [members, invite, uninvite, rename, set_language, delete]
