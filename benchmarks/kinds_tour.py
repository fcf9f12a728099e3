"""Takes a study of each task and kind from design to report. `benchmarks.everywhere` runs it."""

import gc
import json

from django.db import connection, transaction
from django.utils import timezone

from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating import joining, pages
from annotations.domain.rating.page_order import FIRST_PAGE
from annotations.domain.rating.steps import read_screen
from annotations.domain.results import export, reports
from annotations.domain.studies import launch, lifecycle
from annotations.models import Study
from benchmarks.cpu_tour import CpuTour
from harness.crowd import SYSTEMS
from qgeval.allocation.answering import with_answers_scored

_TWENTY = [f"Error {number}" for number in range(20)]
_ERRORS = {"name": "errors", "kind": "multiple", "definition": "Which?", "labels": _TWENTY}
DESIGNS = {
    "pairwise": {"task": "pairwise", "comparisons_per_input": SYSTEMS},
    "ranking": {"task": "ranking"},
    "categories": {"criteria": ["bloom_level", _ERRORS]},
    "spans and edits": {"criteria": ["error_spans", "rewrite"]},
    "answers": {"criteria": ["answer"]},
}
_STUDY = {"ratings_per_item": 1, "overlap_share": 0.2, "attention_checks": 0}


class KindsTour(CpuTour):
    def run(self):
        items = self.items
        if self.part == "answers":
            items = items.assign(options="grain", options_2="coal", options_3="wool")
        study = self.launch(self.new_project(items))
        for _ in range(study.workloads.count()):
            self.fill_place(study)
        Study.objects.filter(pk=study.pk).update(source=Study.Source.SIMULATED)
        study.refresh_from_db()
        # As the web server does once it has loaded.
        gc.freeze()
        self.visit_pages(study)
        self.move_data(study)
        reports.start_report(self.user, study, {"formats": ["html"]})
        self.finish_jobs("report")

    def launch(self, project):
        settings = _STUDY | DESIGNS[self.part] | {"name": self.part}
        draft = lifecycle.create_study(self.user, project, settings)
        self.visit("design page", f"/studies/{draft.pk}/design/")
        return self.timed("launch", launch.launch_study, self.user, draft)

    @transaction.atomic
    def fill_place(self, study):
        """Stores the responses directly, which is quicker than submitting them."""
        rater = joining.consent(study, joining.Entrant())
        pages.answer_page(rater, FIRST_PAGE, {})
        now, rows = connection.ops.adapt_datetimefield_value(timezone.now()), []
        for pk, number in rater.assignment.steps.values_list("pk", "number"):
            screen = read_screen(rater.key, number)
            given = {one.name: self.response(one, screen.task) for one in screen.asked(study.spec)}
            rows.append((json.dumps(with_answers_scored(given, screen.task, study.spec)), now, pk))
        connection.cursor().executemany(
            "UPDATE annotations_step SET responses = %s, seconds = 9, answered_at = %s "
            "WHERE id = %s",
            rows,
        )
        self.timed("a rater finishes", pages.answer_page, rater, "feedback", {})

    def response(self, criterion, task):
        rng, name = self.rng, criterion.name
        if criterion.kind in ("pairwise", "ranking"):
            return criterion.response_for([rng.randint(1, 4) for _ in task.outputs])
        word = rng.choice(task.question.split()[:5])
        if criterion.kind == "multiple":
            entries = {criterion.field(number): "on" for number in rng.choices(range(1, 21), k=4)}
        elif criterion.kind == "spans":
            row = f"{name}-1"
            entries = {row: word, f"{row}-occurrence": "1", f"{row}-severity": "1"}
            entries[f"{row}-category"] = str(rng.randint(1, 7))
        elif criterion.kind == "edit":
            entries = {criterion.text_field: task.question.replace(word, "then", 1)}
        else:
            entries = {name: str(rng.randint(1, 3))}
        return criterion.read(entries)

    def visit_pages(self, study):
        address, project = f"/studies/{study.pk}/", study.project
        self.visit("dashboard", address)
        self.visit("raters", f"{address}raters/")
        self.visit("one rater", f"/raters/{study.raters.first().pk}/")
        self.visit("API: the study", f"/api{address}")
        self.visit("questions in the study", f"/projects/{project.pk}/questions/?study={study.pk}")
        self.visit("an input", f"/inputs/{project.inputs.last().pk}/")

    def move_data(self, study):
        out = self.folder / self.part
        self.timed("export", export.export_study, self.user, study, out)
        self.timed("export as XLSX", export.export_study, self.user, study, out / "xlsx", "xlsx")
        project = create_project(self.user, {"name": f"{self.part}, imported"})
        import_files(self.user, project, [out / "items.csv"], {"kind": "items"})
        files = [out / export.responses_file(study), out / "study.json"]
        self.timed("import", import_files, self.user, project, files, {"kind": "ratings"})
        self.visit("an input, imported", f"/inputs/{project.inputs.last().pk}/")
