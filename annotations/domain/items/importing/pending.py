"""Files that are read and checked, and how they enter a project whole or not at all."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import accumulate

from django.db import IntegrityError, connection
from django.utils import timezone

from annotations.domain.database import locked, with_pauses
from annotations.domain.items.importing.outcome import Imported
from annotations.models import Project
from qgeval.errors import QgevalError

# Hears how many rows are done.
RowsDone = Callable[[int], None]

# Raters on SQLite wait for each transaction, and this many rows take a few tenths of a second.
ROWS_AT_ONCE = 50_000
CHANGED_MEANWHILE = "The project changed during the import, so nothing was added. Import again."
# Longer than a transaction waits for SQLite's lock.
LEASE = timedelta(minutes=2)


class PendingImport(ABC):
    """Read with nothing locked. If the project changes meanwhile, its constraints refuse it.

    Many rows are loaded into a hidden project in short transactions, and moved in one.
    """

    def __init__(self, project: Project, outcome: Imported) -> None:
        self.project, self.outcome = project, outcome

    @abstractmethod
    def load(self, target: Project) -> Iterator[int]:
        """Write the rows under `target`, a transaction at a time, and yield how many each took."""

    @abstractmethod
    def transfer_from(self, hidden: Project) -> None:
        """Move the rows that were loaded into a hidden project to the real one."""

    @contextmanager
    def prepared(self, progress: RowsDone | None = None) -> Iterator[Callable[[], Imported]]:
        """Yields the step that adds everything, to be called in one transaction."""
        hidden: Project | None = None

        def last_step() -> Imported:
            locked(self.project)
            if hidden is None:
                deque(self.load(self.project), maxlen=0)
            else:
                _renew_lease(hidden)
                self.transfer_from(hidden)
            return self.outcome

        try:
            if self.outcome.count > ROWS_AT_ONCE and not connection.in_atomic_block:
                # It counts as deleted, so the scheduler purges what is left, after a crash too.
                hidden = Project.objects.create(name="Import", purge_at=timezone.now() + LEASE)
                for done in accumulate(with_pauses(self.load(hidden))):
                    _renew_lease(hidden)
                    if progress:
                        progress(done)
            yield last_step
        except (IntegrityError, Project.DoesNotExist):
            raise QgevalError(CHANGED_MEANWHILE) from None
        finally:
            if hidden:
                Project.objects.filter(pk=hidden.pk).update(purge_at=timezone.now())


def _renew_lease(hidden: Project) -> None:
    now = timezone.now()
    if not Project.objects.filter(pk=hidden.pk, purge_at__gt=now).update(purge_at=now + LEASE):
        raise QgevalError("The import stood still for too long, so nothing was added. Try again.")
