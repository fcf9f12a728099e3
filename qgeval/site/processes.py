"""The web server and the workers."""

import gc
import os
import sys
import threading
import time
import warnings
from copy import deepcopy
from typing import Any

import psutil
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connections

from qgeval.site.celery import app
from qgeval.site.logs import log_as_a_service


def run_web(host: str, port: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    # The server's workers must not inherit this process's connections.
    connections.close_all()
    Granian(
        "qgeval.site.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=int(os.environ.get("QGEVAL_WEB_WORKERS") or min(os.cpu_count() or 1, 4)),
        blocking_threads=settings.WEB_THREADS,
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
        log_dictconfig=deepcopy(settings.LOGGING),
    ).serve(target_loader=_load_application, wrap_loader=False)


def run_worker(queue: str) -> None:
    # Raters on the same machine come first.
    _lower_priority()
    # The warning is about running pickled messages as root; these workers accept only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    # Solo, since forking a process that holds a model breaks CUDA; start more for more speed.
    options = ["--pool=solo", "--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", "--loglevel=WARNING", *options])


def exit_with_parent() -> None:
    """If the parent is killed outright, do not live on holding its port or its jobs."""
    process = psutil.Process()
    parent = process.parent()

    def watch() -> None:
        while process.parent() == parent:
            time.sleep(0.2)
        process.kill()

    threading.Thread(target=watch, daemon=True).start()


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _load_application() -> Any:
    from django.urls import get_resolver

    from qgeval.site.wsgi import application

    exit_with_parent()
    log_as_a_service()
    # Imports the views now, so that the first rater does not wait for them.
    get_resolver().check()
    # What is loaded stays, so the collector need not walk through it between requests.
    gc.freeze()
    return application
