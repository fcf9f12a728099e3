"""Not Celery's beat, so that leases expire while the broker is down too."""

import logging
import time
from collections.abc import Callable, Iterable

from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections

from annotations.domain.accounts.sent_forms import forget_old_forms
from annotations.domain.accounts.throttling import forget_expired
from annotations.domain.archives.moving import prune_archives
from annotations.domain.items.importing.staging import clean_uploads
from annotations.domain.jobs import job_control
from annotations.domain.jobs.chunks import is_outage, prune_chunks, revive_jobs, silent_chunks
from annotations.domain.project_deletion import discard_failed_imports, purge_deleted
from annotations.domain.rating.places import expire_all_leases
from annotations.domain.studies.searches import advance_searches
from annotations.domain.training.leftovers import prune_checkpoints
from annotations.domain.training.waiting_files import clean_waiting_files
from annotations.panels.prolific.sync import sync_studies
from qgeval.site import SCHEDULER
from qgeval.site.broker import prune_messages

_TIDYING_SECONDS = 600

logger = logging.getLogger(__name__)


def run_scheduler() -> None:
    tidying_due = time.monotonic()
    while True:
        _do((_signal_alive, _revive_jobs, expire_all_leases, advance_searches, sync_studies))
        # Archives first, while the jobs of a deleted project still tell whose they are.
        _do((prune_archives, discard_failed_imports, purge_deleted, clean_uploads))
        if time.monotonic() >= tidying_due:
            tidy()
            tidying_due = time.monotonic() + _TIDYING_SECONDS
        time.sleep(job_control.HEARTBEAT.total_seconds())


def tidy() -> None:
    """Remove what would otherwise grow for ever."""
    _do(
        (prune_messages, prune_chunks, SessionStore.clear_expired, forget_expired, forget_old_forms)
    )
    _do((prune_checkpoints, clean_waiting_files))


def _signal_alive() -> None:
    job_control.signal_alive([SCHEDULER])


def _revive_jobs() -> None:
    if silent_chunks().exists():
        # A database that was slow or away silences live workers too. They get time to be heard.
        time.sleep(2 * job_control.HEARTBEAT.total_seconds())
    revive_jobs()


def _do(duties: Iterable[Callable[[], object]]) -> None:
    for duty in duties:
        try:
            close_old_connections()
            duty()
        except Exception as error:
            if is_outage(error):
                logger.warning("The scheduler is waiting for the database, or for room on a disk")
                return
            logger.exception("%s failed, and will be tried again", duty.__name__)
