"""What every platform command does first."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from qgeval.errors import QgevalError
from qgeval.site import SETTINGS_MODULE, home

_APP = "annotations"


def set_up() -> None:
    """Set Django up, and leave the database as it is."""
    # Setting up again would close every logging handler in the process.
    if apps.ready:
        return
    home.create()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", SETTINGS_MODULE)
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise QgevalError(str(error)) from None


def prepare(*, broker: bool = True) -> None:
    """Also bring the database up to date, and the broker unless the command starts no job."""
    set_up()
    if broker:
        # Late, since Celery takes a quarter of a second to load.
        from qgeval.site.broker import declare_queues
    with reaching_the_database(), home.start_lock():
        home.keep_private()
        executor = MigrationExecutor(connection)
        refuse_newer(applied_migrations())
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
        if home.RESTORED_FILE.exists():
            _finish_restoring()
        if broker and settings.BROKER_IS_EMBEDDED:
            declare_queues()


def _finish_restoring() -> None:
    # Late, since they need Django set up.
    from annotations.domain.archives.copies import mark_as_copies
    from annotations.models import Study

    mark_as_copies(Study.objects.all())
    home.RESTORED_FILE.unlink()


@contextmanager
def reaching_the_database() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise QgevalError(f"The database cannot be reached: {error}") from None


def applied_migrations() -> list[str]:
    applied = MigrationRecorder(connection).applied_migrations()
    return sorted(name for app, name in applied if app == _APP)


def refuse_newer(migrations: Iterable[str]) -> None:
    known = MigrationLoader(None).disk_migrations
    if newer := [name for name in migrations if (_APP, name) not in known]:
        raise QgevalError(
            f"The database was written by a newer qgeval (it has the migration {newer[-1]}). "
            "Upgrade qgeval to use it."
        )
