"""Mail to researchers, where the operator has set it up."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import get_connection, send_mail
from django.core.validators import validate_email
from django.template.loader import render_to_string

from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError

LONGEST_ADDRESS = 254

logger = logging.getLogger(__name__)
# Sends for a caller whose answer must take the same time whether or not it sent anything.
background = ThreadPoolExecutor(1)


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def checked_address(address: str) -> str:
    address = address.strip()
    try:
        validate_email(address)
    except ValidationError:
        raise SpecError({"email": "give an e-mail address, such as name@example.org"}) from None
    if len(address) > LONGEST_ADDRESS:
        raise SpecError({"email": f"use an address of at most {LONGEST_ADDRESS} characters"})
    return address


def send(address: str, letter: str, **context: object) -> None:
    """A letter's template holds its subject on the first line."""
    subject, body = render_to_string(f"mail/{letter}.txt", context).split("\n", 1)
    try:
        # Django leaves a connection open if the server refuses STARTTLS or the password.
        with closing(get_connection()) as connection:
            send_mail(subject, body, None, [address], connection=connection)
    except OSError as error:
        # The error's text may quote the address.
        logger.error("The mail server did not take a message: %s", type(error).__name__)
        raise QgevalError("The mail could not be sent. Please tell the operator.") from None
