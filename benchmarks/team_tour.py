"""Visits a large team's pages. `benchmarks.team` sets Django up first."""

import gc
import time
from random import Random
from statistics import median
from urllib.parse import urlsplit

from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotations.domain.accounts import users
from annotations.domain.accounts.projects import create_project
from annotations.domain.database import batches
from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating.page_order import RATING
from annotations.domain.studies import launch, lifecycle
from annotations.domain.team.links import personal_links
from annotations.models import Assignment, Job
from harness.crowd import CRITERIA, SYSTEMS, questions_table
from worker.tasks import run_job

VISITS = 5
# The steps that each annotator has left, of which the last completes their work.
LEFT = 3 * VISITS


class TeamTour:
    def __init__(self, tasks, annotators, *, pairwise):
        self.user, self.times = users.operator(), {}
        self.client = Client(headers={"Host": "localhost"})
        self.client.force_login(self.user)
        project = create_project(self.user, {"name": "Team"})
        import_files(self.user, project, [questions_table(tasks)], {"kind": "items"})
        names = [f"Simulated {number}" for number in range(annotators)]
        design = {"name": "Team", "recruiting": {"panel": "team", "annotators": names}}
        if pairwise:
            design |= {"task": "pairwise", "comparisons_per_input": SYSTEMS}
        draft = lifecycle.create_study(self.user, project, design)
        self.visit("design page of the draft", f"/studies/{draft.pk}/design/")
        self.study = self.timed("job: launch", lambda: launch.launch_study(self.user, draft))
        self.links = [urlsplit(one).path for one in personal_links(self.user, self.study).values()]
        self.answer_most()

    def run(self):
        if connection.vendor == "postgresql":
            connection.cursor().execute("ANALYZE")
        # As the web server does once it has loaded.
        gc.freeze()
        self.work()
        self.edit()
        return {
            name: tuple(map(median, zip(*own, strict=True))) for name, own in self.times.items()
        }

    @transaction.atomic
    def answer_most(self):
        """In a few statements. Everyone disagrees on every task, which is the slowest case."""
        rng, now = Random(0), timezone.now()
        for assignment in Assignment.objects.filter(rater__study=self.study):
            steps = assignment.steps.filter(number__lte=assignment.length - LEFT)
            for ids in batches(list(steps.values_list("pk", flat=True)), 20):
                given = {name: rng.randint(1, 2) for name in CRITERIA}
                assignment.steps.model.objects.filter(pk__in=ids).update(
                    responses=given, seconds=9, answered_at=now, response_group=assignment.pk
                )
            self.study.team_tasks.filter(pk__in=steps.values("team_task")).update(
                disagrees=True, compared_at=now
            )
        Assignment.objects.update(page=RATING, answered=F("length") - LEFT)

    def work(self):
        given, script = dict.fromkeys(CRITERIA, 1), {"X-Have-Screen": "0"}
        length = self.study.raters.first().assignment.length
        home = self.links[0]
        self.visit("annotator: resume", home, follow=True)
        for number in range(length - LEFT + 1, length):
            address = f"{home}{number}/"
            self.send("annotator: skip", address, {"_skip": "on"}, script)
            self.send("annotator: submit", address, given | {"_seconds": 9}, script)
        self.send("annotator: submit the last", f"{home}{length}/", given, script)
        assert self.study.raters.first().finished_at
        for number in range(1, VISITS + 1):
            self.send("annotator: change an early task", f"{home}{number}/", given, script)
        self.visit("annotator: revisit", f"{home}1/")
        self.visit("annotator: list of tasks", f"{home}tasks/")
        self.visit("annotator: list of tasks, last page", f"{home}tasks/?page=100000")

    def edit(self):
        study, rater = f"/studies/{self.study.pk}/", self.study.raters.last()
        for page in ("team/", "raters/", "remarks/", "reports/", "design/"):
            self.visit(f"editor: {page}", study + page)
        self.visit("editor: one rater", f"/raters/{rater.pk}/")
        self.adjudicate("")
        self.send("editor: exclude", f"/raters/{rater.pk}/", {"reason": "Timing"})
        self.adjudicate(", one excluded")
        self.send("editor: add", f"{study}team/add-annotator/", {"name": "New"})
        self.finish_job("job: add with no tasks")
        move = {"source": rater.panel_id, "target": "New"}
        self.send("editor: reassign", f"{study}team/reassign/", move)
        self.finish_job("job: reassign all")
        self.send("annotator: withdraw", f"{self.links[0]}leave/", {"withdraw": ""})

    def adjudicate(self, note):
        study = f"/studies/{self.study.pk}/"
        self.visit(f"editor: dashboard{note}", study)
        self.visit(f"editor: disagreements{note}", f"{study}adjudication/")
        self.visit(f"editor: their last page{note}", f"{study}adjudication/?page=100000")
        find = f"{study}adjudication/?annotator={self.study.raters.last().panel_id}&number=50"
        self.visit(f"editor: find a task{note}", find, follow=True)
        for task in self.study.team_tasks.filter(disagrees=True, final__isnull=True)[:VISITS]:
            address = f"/adjudications/{task.pk}/"
            self.send(f"editor: adjudicate{note}", address, dict.fromkeys(CRITERIA, 2))
        self.visit(f"editor: one disagreement{note}", address)

    def visit(self, name, address, **options):
        for _ in range(VISITS):
            response = self.timed(name, lambda: self.client.get(address, **options))
            assert response.status_code == 200, name

    def send(self, name, address, form, headers=None):
        response = self.timed(name, lambda: self.client.post(address, form, headers=headers))
        assert response.status_code in ((200,) if headers else (302, 303)), name

    def finish_job(self, name):
        for job in Job.objects.filter(state__in=Job.ACTIVE):
            self.timed(name, lambda job=job: run_job(job.pk))
            assert Job.objects.get(pk=job.pk).state == Job.State.DONE

    def timed(self, name, action):
        started, cpu_started = time.perf_counter(), time.process_time()
        result = action()
        spent = time.perf_counter() - started, time.process_time() - cpu_started
        self.times.setdefault(name, []).append(spent)
        return result
