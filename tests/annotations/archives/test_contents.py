"""Fails when the models gain something that an archive does not account for."""

import re

from django.apps import apps
from django.db.models import JSONField

from annotations.domain.accounts.access import path_to_project
from annotations.domain.archives.contents import CARRIED_JOBS, carried_models, columns_of
from annotations.models import Job, Project
from tests.annotations.archives.whole_project import FIRST_ID

# A JSON column that holds ids needs a method in `Renumbering`, and an example in `fill_project`.
JSON_WITH_IDS = {
    *("Chunk.ids", "Job.settings", "Payment.terms", "System.settings", "Training.seen"),
    "Workload.task_ids",
}
JSON_WITHOUT = {
    *("Calibration.raters_read", "Report.raters_read", "Submission.other_bonuses"),
    *("Assignment.answers", "Assignment.decisions", "Assignment.quality", "Calibration.result"),
    *("Input.extra", "Input.references", "Item.extra", "Item.references"),
    *("Listing.drafted_options", "Listing.options", "Metric.info", "Task.expected"),
    *("Report.files", "Stage.analyses", "Stage.systems", "Step.criteria", "Step.history"),
    *("Step.responses", "Study.codes", "Study.settings", "System.figures", "Training.result"),
    *("StudyPlan.basis", "StudyPlan.result", "Study.manifest", "Task.outputs"),
    *("TeamTask.decisions", "TeamTask.final", "Training.pairing", "Training.raters_read"),
}


def test_every_model_column_and_kind_of_job_is_accounted_for():
    models = apps.get_app_config("annotations").get_models()
    of_the_instance = {one.__name__ for one in models if not path_to_project(one)}
    assert of_the_instance == {"Allowance", "ApiToken", "SentForm", "WorkerSignal"}
    project_columns = {field.name for field in Project._meta.fields}
    assert project_columns == {"id", "name", "language", "created_at", "purge_at"}
    assert set(Job.Kind) - set(CARRIED_JOBS) == {"action", "compare", "import", "pack", "unpack"}

    columns = {
        f"{name}.{column}": field
        for name, model in carried_models().items()
        for column, field in columns_of(model).items()
    }
    json = {name for name, field in columns.items() if isinstance(field, JSONField)}
    assert json == JSON_WITH_IDS | JSON_WITHOUT
    with_files = {name for name, model in carried_models().items() if hasattr(model, "folder")}
    assert with_files == {"Calibration", "Report", "Training"}
    keys = {name for name, field in columns.items() if field.unique and not field.is_relation}
    assert keys == {"Invitation.code", "Rater.key", "Study.slug"}


def test_an_archive_has_rows_of_every_table_and_no_id_or_token_of_its_instance(whole, pack):
    archive = pack(whole)
    assert [name for name in carried_models() if not archive.rows(name)] == []
    telling = re.compile(rf"(?<![\d.]){FIRST_ID // 10_000}\d{{4}}\b|the-prolific-token".encode())
    assert [name for name, data in archive.files.items() if telling.search(data)] == []
