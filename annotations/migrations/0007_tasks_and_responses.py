"""Questions become tasks, which hold items in order, and ratings become responses."""

from collections.abc import Iterator
from typing import Any

from django.db import migrations, models
from django.db.models import F
from django.db.models.functions import JSONArray, JSONObject

from annotations.domain.archives.upgrades import Row, Tables

FILL_TASK_ITEMS = """
    INSERT INTO annotations_taskitem (task_id, item_id, position, stage)
    SELECT question_id, item_id, 0, stage FROM annotations_studyitem
    WHERE question_id IS NOT NULL ORDER BY id
"""


def fill_columns(apps: Any, schema_editor: Any) -> None:
    output = JSONObject(question=F("text"), fields=JSONObject())
    apps.get_model("annotations", "Task").objects.update(outputs=JSONArray(output))
    imported = apps.get_model("annotations", "Study").objects.filter(state="imported")
    imported.update(manifest=F("settings"), settings={})


def upgrade_archive(tables: Tables) -> None:
    study_items = tables["StudyItem"]

    def task_items() -> Iterator[Row]:
        for row in study_items:
            if row["question_id"] is not None:
                yield row | {"task_id": row["question_id"], "position": 0}

    tables.set_table("TaskItem", ["task_id", "item_id", "position", "stage"], task_items)
    tables.remove_column("StudyItem", "question_id")
    tables.remove_column("StudyItem", "stage")
    tables.rename_table("Question", "Task")
    tables.set_column("Task", "outputs", lambda task: [{"question": task["text"], "fields": {}}])
    tables.remove_column("Task", "text")
    tables.rename_table("ImportedRating", "ImportedResponse")
    tables.rename_column("ImportedResponse", "question_key", "task_key")
    tables.rename_column("Step", "question_id", "task_id")
    tables.rename_column("Step", "ratings", "responses")
    tables.rename_column("Workload", "question_ids", "task_ids")
    tables.rename_column("Stage", "looks", "analyses")
    tables.rename_column("Study", "planned_looks", "planned_analyses")
    tables.set_column("Study", "manifest", lambda row: row["settings"] if _is_imported(row) else {})
    tables.set_column("Study", "settings", lambda row: {} if _is_imported(row) else row["settings"])


def _is_imported(study: Row) -> bool:
    return bool(study["state"] == "imported")


def _link(to: str, on_delete: Any, related_name: str, **options: Any) -> Any:
    return models.ForeignKey(f"annotations.{to}", on_delete, related_name=related_name, **options)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0006_plan_item_count")]

    operations = [
        migrations.RenameModel("Question", "Task"),
        migrations.RenameModel("ImportedRating", "ImportedResponse"),
        migrations.RenameField("importedresponse", "question_key", "task_key"),
        migrations.RenameField("step", "question", "task"),
        migrations.RenameField("step", "ratings", "responses"),
        migrations.RenameField("workload", "question_ids", "task_ids"),
        migrations.RenameField("stage", "looks", "analyses"),
        migrations.RenameField("study", "planned_looks", "planned_analyses"),
        migrations.AlterField("task", "study", _link("study", models.CASCADE, "tasks")),
        migrations.AlterField(
            "importedresponse", "study", _link("study", models.CASCADE, "imported_responses")
        ),
        migrations.AlterField("study", "settings", models.JSONField(default=dict)),
        migrations.AddField("study", "manifest", models.JSONField(default=dict)),
        migrations.AddField("task", "outputs", models.JSONField(default=list)),
        migrations.CreateModel(
            "TaskItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", _link("task", models.CASCADE, "task_items", db_index=False)),
                ("item", _link("item", models.RESTRICT, "task_items")),
                ("position", models.PositiveIntegerField(default=0)),
                ("stage", models.PositiveIntegerField(null=True, default=1)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("task", "item"), name="one_task_item")
                ]
            },
        ),
        migrations.RunSQL(FILL_TASK_ITEMS),
        migrations.RunPython(fill_columns),
        migrations.RemoveField("studyitem", "question"),
        migrations.RemoveField("studyitem", "stage"),
        migrations.RemoveField("task", "text"),
    ]
