"""Checking a password, replacing a forgotten one, and the e-mail address for doing so."""

from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core import signing
from django.db.models import Q

from annotations.domain.accounts import mail, throttling
from annotations.domain.accounts.throttling import Limits, Visitor
from annotations.domain.accounts.users import folded, link_to, revoke_token, user_named
from annotations.domain.database import locked
from qgeval.errors import QgevalError

GUESSES_FROM_ONE_PLACE = 5
GUESSES_BY_A_NETWORK = 50
GUESSES_AT_AN_ACCOUNT = 30
RESETS_BY_A_NETWORK = 20
MAILS_FOR_AN_ACCOUNT = 3


class _ResetTokens(PasswordResetTokenGenerator):
    key_salt = "qgeval.reset"


reset_tokens = _ResetTokens()


def check_password(name: str, password: str, visitor: Visitor) -> User:
    """Whether or not the account exists, the refusals and the limits are the same."""
    with throttling.counting_failures(_guesses(folded(name), visitor)):
        named = user_named(name)
        user = authenticate(username=named.username if named else name, password=password)
        if not isinstance(user, User):
            raise QgevalError("The username or the password is wrong.")
        return user


def ask_for_reset(name_or_address: str, visitor: Visitor) -> None:
    """Mail a link to each account that matches. The caller cannot tell whether any does."""
    throttling.spend({("reset", visitor.network): RESETS_BY_A_NETWORK})
    throttling.spend({("reset of", folded(name_or_address)): MAILS_FOR_AN_ACCOUNT})
    named = user_named(name_or_address)
    matching = Q(pk=named.pk if named else None) | Q(email__iexact=name_or_address)
    for user in User.objects.filter(matching, is_active=True).exclude(email=""):
        link = reset_link(user)
        mail.background.submit(mail.send, user.email, "reset", name=user.username, link=link)


def reset_link(user: User) -> str:
    """It ends after three days, with a sign-in, or when the password or the address changes."""
    return link_to("reset-password", user.pk, reset_tokens.make_token(user))


def begin_reset(user: User, token: str) -> None:
    """Call in the transaction that stores the new password, so that the link works only once.

    Whoever else was in the account loses the API token here, and their sessions with the password.
    """
    if not reset_tokens.check_token(locked(user), token):
        raise QgevalError("This link has been used, or has expired.")
    revoke_token(user)


def propose_address(user: User, address: str) -> None:
    """The address counts only once its holder has opened the link, signed in as this user."""
    if not mail.is_set_up():
        raise QgevalError("This server sends no mail.")
    address = mail.checked_address(address)
    throttling.spend({("address of", user.pk): MAILS_FOR_AN_ACCOUNT})
    token = signing.dumps(address, salt=_address_salt(user))
    mail.send(address, "address", name=user.username, link=link_to("confirm-address", token))


def confirm_address(user: User, token: str) -> None:
    try:
        address = signing.loads(
            token, salt=_address_salt(user), max_age=settings.PASSWORD_RESET_TIMEOUT
        )
    except signing.BadSignature:
        raise QgevalError(
            "This link has been used, has expired, or is another account's."
        ) from None
    set_address(user, address)


def set_address(user: User, address: str) -> None:
    user.email = address and mail.checked_address(address)
    user.save(update_fields=["email"])


def _guesses(name: str, visitor: Visitor) -> Limits:
    # A browser that the account has used has a limit of its own, which nobody else can use up.
    if visitor.browser:
        return {("browser", visitor.browser): GUESSES_FROM_ONE_PLACE}
    return {
        ("network", visitor.network): GUESSES_BY_A_NETWORK,
        ("place", visitor.network, name): GUESSES_FROM_ONE_PLACE,
        ("account", name): GUESSES_AT_AN_ACCOUNT,
    }


def _address_salt(user: User) -> str:
    return f"qgeval.address {user.pk} {user.email} {user.password}"
