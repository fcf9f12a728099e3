"""`qgeval user`."""

from typing import TYPE_CHECKING

import click

from qgeval.cli.platform import find_as_operator, start

if TYPE_CHECKING:
    from django.contrib.auth.models import User

ROLES = click.Choice(["viewer", "editor", "owner"])
project_argument = click.argument("project_id", metavar="PROJECT", type=int)


@click.group()
def user() -> None:
    """Manage researchers' accounts and roles, and print their links and API tokens."""


@user.command()
@click.argument("name")
def add(name: str) -> None:
    """Add a researcher, and print a link that signs them in."""
    start()
    from annotations.domain.accounts import users

    click.echo(users.sign_in_link(users.add_user(name)))


@user.command("list")
def list_users() -> None:
    """List the accounts, with their e-mail addresses."""
    start()
    from django.contrib.auth.models import User

    for one in User.objects.order_by("pk"):
        if one.is_superuser:
            status = "operator"
        elif one.is_active:
            status = "active"
        else:
            status = "disabled"
        click.echo(f"{one.username}\t{status}\t{one.email}")


@user.command()
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs a researcher in once; by default the first account."""
    found = _named(name)
    from annotations.domain.accounts import users

    click.echo(users.sign_in_link(found))


@user.command()
@click.argument("name", required=False)
def reset(name: str | None) -> None:
    """Print a link with which a researcher chooses a new password."""
    found = _named(name)
    from annotations.domain.accounts import passwords

    click.echo(passwords.reset_link(found))


@user.command()
@click.argument("name", required=False)
def token(name: str | None) -> None:
    """Print a new API token, which replaces the researcher's last one."""
    found = _named(name)
    from annotations.domain.accounts import users

    click.echo(users.issue_token(found))


@user.command()
@click.argument("name")
@click.argument("address")
def email(name: str, address: str) -> None:
    """Set the address that a researcher's password resets go to; "" removes it."""
    found = _named(name)
    from annotations.domain.accounts import passwords

    passwords.set_address(found, address)
    click.echo(f"Password resets for {name} go {f'to {address}' if address else 'nowhere'}.")


@user.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Enable the account again.")
def disable(name: str, undo: bool) -> None:
    """Shut a researcher out at once: sessions, password, links and API token."""
    found = _named(name)
    from annotations.domain.accounts import users

    users.set_active(found, undo)
    click.echo(f"{name} is {'enabled' if undo else 'disabled'}.")


@user.command()
@click.argument("name")
@project_argument
@click.argument("role", type=ROLES)
def grant(name: str, project_id: int, role: str) -> None:
    """Give a researcher a role in a project."""
    operator, project = find_as_operator("Project", project_id)
    from annotations.domain.accounts import members, users

    member = users.find_user(name)
    members.set_role(operator, project, member=member, role=members.role_named(role))
    click.echo(f"{name} is now {role} of {project.name}.")


@user.command()
@click.argument("name")
@project_argument
def revoke(name: str, project_id: int) -> None:
    """Remove a researcher from a project."""
    operator, project = find_as_operator("Project", project_id)
    from annotations.domain.accounts import members, users

    members.remove_member(operator, project, member=users.find_user(name))
    click.echo(f"{name} is no longer a member of {project.name}.")


def _named(name: str | None) -> "User":
    operator = start()
    from annotations.domain.accounts.users import find_user

    return find_user(name) if name else operator
