"""What the tours that measure CPU time share."""

import time
from random import Random

from django.test import Client

from annotations.domain.accounts import users
from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files
from annotations.models import Job
from harness.crowd import questions_table
from worker.tasks import run_job

_VISITS = 3


class CpuTour:
    """`times` holds CPU-seconds by part and step."""

    def __init__(self, count, folder, part):
        self.part = part
        self.user, self.folder, self.times, self.rng = users.operator(), folder, {}, Random(0)
        token = users.issue_token(self.user)
        self.client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
        self.client.force_login(self.user)
        self.items = questions_table(count)

    def new_project(self, items):
        project = create_project(self.user, {"name": self.part})
        scores = items[["input_id", "system"]].copy()
        for name in ("first", "second", "third"):
            scores[name] = [self.rng.random() for _ in items.index]
        import_files(self.user, project, [items], {"kind": "items"})
        import_files(self.user, project, [scores], {"kind": "scores"})
        return project

    def finish_jobs(self, name):
        for job in Job.objects.filter(state__in=Job.ACTIVE):
            self.timed(name, run_job, job.pk)
            assert not Job.objects.filter(pk=job.pk).exclude(state=Job.State.DONE).exists()

    def visit(self, name, address):
        """Notes the quickest visit, since the first one compiles the template."""
        for _ in range(_VISITS):
            assert self.timed(name, self.client.get, address).status_code == 200, name

    def timed(self, name, action, *arguments):
        started = time.process_time()
        result = action(*arguments)
        seconds, key = time.process_time() - started, (self.part, name)
        self.times[key] = min(seconds, self.times.get(key, seconds))
        return result
