"""Taking back what a request did, so that every request meets the same world."""

import shutil
from contextlib import contextmanager
from copy import deepcopy
from itertools import count

from django.conf import settings
from django.db import connection, transaction

# All that the fake Prolific remembers and a call can change.
_REMOTE = ("studies", "submissions", "prepared", "rewards", "bonuses", "approving")


def rows_written():
    """A count that grows with each row written, kept by the database so that raw SQL is in it."""
    if connection.vendor == "sqlite":
        query = "SELECT total_changes()"
    else:
        query = "SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_xact_user_tables"
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


class Checkpoint:
    """The database, the stored files and the fake Prolific, as they are now."""

    def __init__(self, world, folder):
        self._fake = world.fake
        self._remote = {name: deepcopy(getattr(self._fake, name)) for name in _REMOTE}
        self._next_remote_id = next(self._fake._ids) + 1
        self._files = shutil.copytree(settings.MEDIA_ROOT, folder / "checkpoint")
        # How many rows the last block wrote.
        self.rows_written = 0

    @contextmanager
    def restored_after(self):
        with transaction.atomic():
            before = rows_written()
            yield
            self.rows_written = rows_written() - before
            transaction.set_rollback(True)
        if self.rows_written:
            vars(self._fake).update(deepcopy(self._remote), _ids=count(self._next_remote_id))
            shutil.copytree(self._files, settings.MEDIA_ROOT, dirs_exist_ok=True)
