"""Researchers' accounts, sign-in links and API tokens."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse

from annotations.domain.accounts.access import NotFound, projects_of
from annotations.domain.accounts.members import end_previews
from annotations.models import ApiToken
from annotations.models.projects import MemberInvitation
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError

FIRST_ACCOUNT = "researcher"


def operator() -> User:
    """The account that commands act as. It is made on first use, and has no password."""
    if found := User.objects.filter(is_superuser=True).order_by("pk").first():
        return found
    user, _ = User.objects.get_or_create(
        username=FIRST_ACCOUNT, defaults={"is_superuser": True, "password": "!"}
    )
    return user


def add_user(name: str, password: str | None = None) -> User:
    operator()
    user = User(username=User.normalize_username(name))
    if password is not None:
        check_new_password(password)
    user.set_password(password)
    with _blaming("username"):
        user.clean_fields()
    taken = SpecError({"username": "this name is taken. Choose another, or sign in if it is yours"})
    if user_named(user.username):
        raise taken
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise taken from None
    return user


def check_new_password(password: str) -> None:
    with _blaming("password"):
        validate_password(password)


def folded(name: str) -> str:
    """Names that differ only in case are the same name."""
    return User.normalize_username(name).casefold()


def user_named(name: str) -> User | None:
    exact = User.objects.filter(username=name).first()
    if exact:
        return exact
    # Not `iexact`, which on SQLite knows only the case of ASCII letters.
    wanted = folded(name)
    for pk, username in User.objects.order_by("pk").values_list("pk", "username"):
        if folded(username) == wanted:
            return User.objects.get(pk=pk)
    return None


def find_user(name: str) -> User:
    operator()
    user = user_named(name)
    if user is None:
        raise NotFound(f"There is no user {name}. Add them with: qgeval user add {name}")
    return user


@transaction.atomic
def set_active(user: User, active: bool) -> None:
    """A disabled account keeps its roles, but nothing opens it, and its invitations end."""
    if user == operator():
        raise QgevalError("Commands act as this account, so it is always enabled.")
    User.objects.filter(pk=user.pk).update(is_active=active)
    if not active:
        MemberInvitation.objects.filter(invited_by=user).delete()
        end_previews(projects_of(user))


def link_to(route: str, *arguments: object) -> str:
    """Links start with the operator's address, never with the one that a request names."""
    return str(settings.BASE_URL) + reverse(route, args=arguments)


def sign_in_link(user: User) -> str:
    """A link that signs the user in once, within three days."""
    return link_to("sign-in-link", user.pk, default_token_generator.make_token(user))


def user_of_link(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if default_token_generator.check_token(user, token) else None


def issue_token(user: User) -> str:
    """Replace the user's API token. Only its hash is kept."""
    token = secrets.token_urlsafe(32)
    ApiToken.objects.update_or_create(user=user, defaults={"digest": hashed(token)})
    return token


def token_made_at(user: User) -> datetime | None:
    return ApiToken.objects.filter(user=user).values_list("created_at", flat=True).first()


def revoke_token(user: User) -> None:
    ApiToken.objects.filter(user=user).delete()


def user_of_token(token: str) -> User | None:
    return User.objects.filter(apitoken__digest=hashed(token), is_active=True).first()


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise SpecError({field: " ".join(error.messages)}) from None
