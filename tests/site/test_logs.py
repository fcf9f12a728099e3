import logging

import pytest
from django.db import IntegrityError, OperationalError

from qgeval.site.logs import PrivateFormatter

SECRET = "5f3a-private"


def logged(message, name="qgeval", error=None, **extra):
    values = {"name": name, "msg": message, "exc_info": error and (type(error), error, None)}
    return PrivateFormatter().format(logging.makeLogRecord(values | extra))


@pytest.mark.parametrize(
    "message",
    [
        f"Referer checking failed - https://example.org/sign-in/reset/1/{SECRET}/ is not trusted",
        f"GET https://api.example.org/submissions/?participant={SECRET}",
        f"Cannot connect to redis://:{SECRET}@host/0",
        f"Not found: /r/{SECRET}/3/",
        f"Not found: /t/{SECRET}/3/",
        f"Not found: /s/{SECRET}/",
    ],
)
def test_addresses_lose_their_secrets(message):
    text = logged(message)
    assert SECRET not in text
    assert message[:9] in text


def test_a_request_is_named_by_its_route(rf):
    request = rf.get(f"/sign-in/invitation/{SECRET}/")
    assert logged(f"Error: {request.path}", request=request).endswith(": /sign-in/...")
    request = rf.get(f"/reports/3/{SECRET}")
    assert logged(f"Error: {request.path}", request=request).endswith("/<int:pk>/<path:name>")


def test_a_traceback_keeps_its_frames_and_quotes_no_value():
    try:
        try:
            {}[SECRET]
        except KeyError:
            int(SECRET)
    except ValueError as error:
        text = logged("Failed", error=error)
    assert SECRET not in text
    assert all(part in text for part in ("{}[SECRET]", "KeyError", "int(SECRET)", "ValueError"))
    assert SECRET not in logged("Failed", error=IntegrityError(f"Key (panel_id)=({SECRET})"))
    full = logged("Failed", error=OperationalError(f"disk is full\nCONTEXT: COPY {SECRET}"))
    assert full.endswith("OperationalError: disk is full")


def test_so_does_one_that_the_web_server_wrote():
    frame = '  File "/views.py", line 3, in rows'
    text = logged(f"It raised\nTraceback:\n{frame}\n    x[y]\nKeyError: '{SECRET}'", "_granian")
    assert text.endswith(f"It raised\n{frame}\nKeyError")
