"""Visits all of a large project as its owner. `benchmarks.everywhere` sets Django up first."""

import gc
import re
import time
from statistics import median

from django.db import connection
from django.test import Client

from annotations.domain.accounts import users
from annotations.domain.rating import tokens
from annotations.domain.results import reports
from annotations.models import Job, Study
from benchmarks.large_project import build_project
from harness.routes import routes
from qgeval.specs.pipeline import PipelineSettings
from worker.tasks import run_job

VISITS = 3
clock = time.perf_counter


def tour(count, folder):
    """Seconds by kind and name."""
    times, user = {}, users.operator()
    # As on an instance in use, whose statistics know nothing of a new project.
    build_project(user, 1500, folder, lambda *_: None)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
    project = build_project(user, count, folder, lambda name, s: times.update({("work", name): s}))
    return times | Tour(user, project).run()


class Tour:
    def __init__(self, user, project):
        self.user, self.project, self.times = user, project, {}
        token = users.issue_token(user)
        self.client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
        self.client.force_login(user)
        self.draft, self.hosted, self.imported = project.studies.order_by("-pk")[:3]

    def run(self):
        report = reports.start_report(self.user, self.hosted, {"formats": ["html"]})
        self.finish_jobs("report")
        # As the web server does once it has loaded.
        gc.freeze()
        self.visit_everything(report)
        self.visit_question_lists()
        self.press_buttons()
        return self.times

    def visit_everything(self, report):
        rater = self.hosted.raters.first()
        ids = {
            "projects": {"": self.project.pk},
            "studies": {f" ({s.state})": s.pk for s in (self.draft, self.hosted, self.imported)},
            "systems": {"": self.project.systems.first().pk},
            "inputs": {"": self.project.inputs.last().pk},
            "jobs": {"": report.job_id},
            "reports": {"": report.pk},
            "raters": {"": rater.pk},
            "s": {"": self.hosted.slug},
            "r": {"": tokens.token_of(rater.key)},
        }
        for route in routes():
            kinds = ids.get(route.removeprefix("api/").split("/")[0], {"": 0})
            for label, pk in kinds.items():
                address = route.replace("<path:name>", "report.html")
                address = re.sub(r"<.+?>", str(pk), address, count=1)
                address = "/" + re.sub(r"<.+?>", "1", address)
                if b'aria-label="Pages"' in self.visit(route + label, address):
                    self.visit(f"{route}{label}, last page", f"{address}?page=1000000")

    def visit_question_lists(self):
        address = f"/projects/{self.project.pk}/questions/"
        queries = {
            "searched": "contains=carried",
            "by a score": "sort=metric:first",
            "kept, by a score": "sort=metric:first&status=kept",
            "in a study": f"study={self.hosted.pk}",
        }
        for study in (self.hosted, self.imported):
            query = f"sort={study.pk}:fluency"
            started = clock()
            assert self.client.get(f"{address}?{query}").status_code == 200
            self.times["work", f"first sorting by {study.state} ratings"] = clock() - started
            queries[f"by {study.state} ratings"] = query
        for name, query in queries.items():
            assert self.visit(f"questions, {name}", f"{address}?{query}")

    def visit(self, name, address):
        """Notes the median time to the first bytes, which it returns, and a download's last."""
        seconds = []
        for _ in range(VISITS):
            started = clock()
            response = self.client.get(address)
            if response.status_code != 200:
                return b""
            parts = iter(response)
            first = next(parts, b"")
            seconds.append(clock() - started)
            if response.streaming:
                sum(map(len, parts))
                self.times["work", name] = clock() - started
                break
        self.times["API" if name.startswith("api/") else "page", name] = median(seconds)
        return first

    def press_buttons(self):
        project, draft = f"/projects/{self.project.pk}", f"/studies/{self.draft.pk}"
        rater = self.hosted.raters.last().pk
        self.press("edit a draft", f"{draft}/design/criteria/", remove="0")
        self.press("preview", f"{draft}/preview/")
        self.press("launch", f"{draft}/launch/")
        assert Study.objects.get(pk=self.draft.pk).state == Study.State.OPEN
        self.press("add ratings", f"{draft}/add-ratings/")
        self.press("pause", f"{draft}/pause/")
        self.press("clone", f"{draft}/clone/")
        self.press("exclude a rater", f"/raters/{rater}/", reason="Timing")
        self.press("reinstate a rater", f"/raters/{rater}/", reinstate="excluded")
        self.press("erase a rater", f"/raters/{rater}/", erase="1")
        self.press("add the references", f"{project}/systems/references/")
        self.press("delete a system", f"/systems/{self.project.systems.last().pk}/delete/")
        self.press("delete a metric", f"{project}/scores/delete/", name="third")
        self.press("delete imported ratings", f"/studies/{self.imported.pk}/delete/")
        self.press("start scoring", f"{project}/scores/new/", metrics="bleu4")
        # A browser sends the form's defaults too.
        defaults = PipelineSettings().model_dump(exclude_none=True)
        self.press(
            "add a model", f"{project}/systems/model/", model="google/flan-t5-small", **defaults
        )
        self.press("start training", f"{project}/trainings/new/", model="google-t5/t5-small")
        for study in (self.draft, self.hosted):
            self.press("close", f"/studies/{study.pk}/close/")
        self.press("delete the project", f"{project}/delete/", name=self.project.name)

    def press(self, what, address, /, **form):
        started = clock()
        response = self.client.post(address, form)
        self.times["button", what] = clock() - started
        assert response.status_code == 302, (what, response.status_code)
        self.finish_jobs(what)

    def finish_jobs(self, name):
        """Runs what the short queue's worker would."""
        for job in Job.objects.filter(state__in=Job.ACTIVE):
            if job.queue == "short":
                started = clock()
                run_job(job.pk)
                self.times["work", name] = clock() - started
                assert not Job.objects.filter(pk=job.pk).exclude(state=Job.State.DONE).exists()
