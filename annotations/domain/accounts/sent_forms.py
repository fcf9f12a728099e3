"""Which forms have been sent, so that all web processes together act on each of them once."""

import time
from datetime import timedelta

from django.utils import timezone

from annotations.models import SentForm

KEPT_FOR = timedelta(days=7)
_WAIT_SECONDS = 10
_POLL_SECONDS = 0.05


def claim(key: str) -> SentForm | None:
    """None if the caller is to act on the form, and otherwise its earlier sending.

    Waits a while for an earlier sending that is still being acted on.
    """
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        sent, is_first = SentForm.objects.get_or_create(key=key)
        if is_first:
            return None
        if sent.location or time.monotonic() > deadline:
            return sent
        time.sleep(_POLL_SECONDS)


def record_outcome(key: str, location: str, messages: list[tuple[int, str]]) -> None:
    SentForm.objects.filter(key=key).update(location=location, messages=messages)


def release(key: str) -> None:
    """For a form that was not acted on, and so may be sent again."""
    SentForm.objects.filter(key=key).delete()


def forget_old_forms() -> None:
    SentForm.objects.filter(sent_at__lt=timezone.now() - KEPT_FOR).delete()
