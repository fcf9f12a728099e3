"""Whether each part of the platform works. Anyone may ask, so the answers are only yes or no."""

import shutil
import threading
import time

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseFailure
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from annotations.domain.jobs import job_control
from qgeval.site import QUEUES, SCHEDULER, home
from qgeval.site.broker import broker_answers

LEAST_FREE_BYTES = 100_000_000
_BROKER_ASKED_EVERY_SECONDS = 2


class _Broker:
    """One request asks at a time, or a broker that hangs would take every thread from raters."""

    def __init__(self) -> None:
        self._asking, self._answered, self._due = threading.Lock(), False, 0.0

    def works(self) -> bool:
        if time.monotonic() >= self._due and self._asking.acquire(blocking=False):
            try:
                self._answered = broker_answers()
                self._due = time.monotonic() + _BROKER_ASKED_EVERY_SECONDS
            finally:
                self._asking.release()
        return self._answered


_broker = _Broker()


def check_parts() -> dict[str, bool]:
    try:
        alive, database = job_control.served_queues(), True
    except DatabaseFailure:
        alive, database = set(), False
    return {
        "database": database,
        "disk": shutil.disk_usage(home.HOME).free >= LEAST_FREE_BYTES,
        "broker": _broker.works(),
        **{name: name in alive for name in (SCHEDULER, *QUEUES)},
    }


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """503 only when raters cannot work, since a proxy or an orchestrator then turns them away."""
    parts = check_parts()
    status = "ok" if all(parts.values()) else "degraded" if parts["database"] else "down"
    return JsonResponse({"status": status, "parts": parts}, status=503 if status == "down" else 200)
