"""Logs that say what failed and where, and hold no key to an account and nothing about a rater."""

import logging
import re
import sqlite3
import sys
import threading
import traceback
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest
from django.urls import Resolver404, resolve

_HIDDEN = (
    # Panels put their ids in the query.
    (re.compile(r"\?[^\s=]*=\S*"), "?..."),
    (re.compile(r"(?<=://)[^\s/]+@"), "...@"),
    (re.compile(r"/(r|s|t|sign-in)/(?!<)\S+"), r"/\1/..."),
)
# These speak of the machine or the code. Others, such as a KeyError or an IntegrityError, quote
# the value that they failed on.
_QUOTABLE = (
    *(OSError, OperationalError, InterfaceError, sqlite3.OperationalError, MemoryError),
    *(RuntimeError, ImportError, AttributeError, NameError, TypeError),
)
_OWN_LOGGERS = ("qgeval", "annotations", "worker.tasks")
# Granian logs a traceback as text, which ends with the error's message.
_FRAME = re.compile(r'  File ".*", line \d+.*|[\w.]+(?:Error|Exception)(?=:|$)')


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if isinstance(request := getattr(record, "request", None), HttpRequest):
            message = message.replace(request.path, _route(request))
        if record.name == "_granian":
            first, *rest = message.splitlines()
            message = "\n".join([first, *(one[0] for one in map(_FRAME.match, rest) if one)])
        when = self.formatTime(record)
        text = f"{when} {record.levelname} {record.name}[{record.process}]: {_hide(message)}"
        if record.exc_info and (error := record.exc_info[1]):
            text += "\n" + _traceback(error)
        return text


def log_as_a_service() -> None:
    """For long-running processes: say what they do, and let nothing bypass the formatter."""
    for name in _OWN_LOGGERS:
        logging.getLogger(name).setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda arguments: _log_uncaught(*arguments[:3])


def _log_uncaught(*exc_info: Any) -> None:
    logging.getLogger("qgeval").critical("Uncaught error", exc_info=exc_info)


def _route(request: HttpRequest) -> str:
    try:
        return "/" + resolve(request.path_info).route
    except Resolver404:
        return "an unknown address"


def _traceback(error: BaseException) -> str:
    """The frames of the error and of those that led to it, earliest first."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    return "\nwhich led to\n".join(
        "".join(traceback.format_tb(one.__traceback__)) + _headline(one) for one in reversed(chain)
    )


def _headline(error: BaseException) -> str:
    # PostgreSQL quotes rows from the second line on.
    said = _hide(str(error).partition("\n")[0]) if isinstance(error, _QUOTABLE) else "..."
    return f"{type(error).__name__}: {said}"


def _hide(text: str) -> str:
    for pattern, replacement in _HIDDEN:
        text = pattern.sub(replacement, text)
    return text
