"""Jobs that compare systems, and names of their own for uploaded scores that others hid."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from django.db import migrations, models

from annotations.domain.archives.upgrades import Row, Tables


def _new_names(rows: Iterable[Row]) -> dict[int, str]:
    """By id. Each metric is a dictionary of its id, project_id, name and info."""
    metrics = list(rows)
    taken = {(one["project_id"], one["name"]) for one in metrics}
    uploaded = [one for one in metrics if one["info"].get("signature") == "uploaded"]
    signed = {(one["project_id"], one["name"]) for one in metrics if one not in uploaded}
    renamed = {}
    for metric in uploaded:
        project, name = metric["project_id"], metric["name"]
        if (project, name) in signed:
            names = (f"{name}_uploaded{'' if number == 1 else number}" for number in count(1))
            renamed[metric["id"]] = next(one for one in names if (project, one) not in taken)
    return renamed


def rename_hidden_uploads(apps: Any, schema_editor: Any) -> None:
    metrics = apps.get_model("annotations", "Metric").objects
    for pk, name in _new_names(metrics.values("id", "project_id", "name", "info")).items():
        metrics.filter(pk=pk).update(name=name)


def upgrade_archive(tables: Tables) -> None:
    renamed = _new_names(row | {"project_id": 0} for row in tables["Metric"])
    tables.set_column("Metric", "name", lambda row: renamed.get(row["id"], row["name"]))


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0008_copies_and_refusals"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("generate", "Generate"),
                    ("score", "Score"),
                    ("train", "Train"),
                    ("calibrate", "Calibrate"),
                    ("report", "Report"),
                    ("compare", "Compare"),
                    ("plan", "Plan"),
                    ("import", "Import"),
                    ("pack", "Pack"),
                    ("unpack", "Unpack"),
                    ("action", "Action"),
                ],
                max_length=20,
            ),
        ),
        migrations.RunPython(rename_hidden_uploads, migrations.RunPython.noop),
    ]
