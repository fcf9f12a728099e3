"""A project's Prolific token. It has all of an account's rights, and is never shown again."""

import re
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from annotations.domain.accounts.access import require
from annotations.models import Project, Role
from annotations.models.prolific import ProlificToken
from annotations.panels.prolific.client import Client, ProlificError
from qgeval.errors import QgevalError


def set_token(user: User, project: Project, token: str) -> None:
    """Keep the token, if Prolific accepts it."""
    require(user, project, Role.OWNER)
    token = token.strip()
    # An HTTP library would quote a malformed header in its error.
    if not re.fullmatch(r"[!-~]{1,1000}", token):
        raise QgevalError("A token consists of ASCII characters, without spaces.")
    Client(token).check_token()
    encrypted = _cipher().encrypt(token.encode()).decode()
    ProlificToken.objects.update_or_create(project=project, defaults={"encrypted": encrypted})


def remove_token(user: User, project: Project) -> None:
    require(user, project, Role.OWNER)
    ProlificToken.objects.filter(project=project).delete()


def has_token(project_id: int) -> bool:
    return ProlificToken.objects.filter(project=project_id).exists()


def client_of(project_id: int, seconds: float = 120) -> Client:
    stored = ProlificToken.objects.filter(project=project_id).first()
    if stored is None:
        raise ProlificError("This needs a Prolific token, which an owner of the project can set.")
    try:
        return Client(_cipher().decrypt(stored.encrypted).decode(), seconds)
    except InvalidToken:
        raise ProlificError(
            "The server's secret key has changed, so the Prolific token must be set again."
        ) from None


def _cipher() -> Fernet:
    key = salted_hmac("qgeval.prolific", "token", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
