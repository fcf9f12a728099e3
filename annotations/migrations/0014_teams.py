"""Teams: steps that are answered in any order, and adjudication."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0013_passages_cut"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="answered",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="last_number",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="step",
            name="block",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="response_group",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="state",
            field=models.CharField(
                choices=[
                    ("", "Open"),
                    ("skipped", "Skipped"),
                    ("waiting", "Waiting"),
                    ("locked", "Locked"),
                ],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="TeamTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("disagrees", models.BooleanField(db_default=False, default=False)),
                ("compared_at", models.DateTimeField(null=True)),
                ("final", models.JSONField(null=True)),
                ("is_settled", models.BooleanField(db_default=False, default=False)),
                ("decisions", models.JSONField(default=list)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="team_tasks",
                        to="annotations.study",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="step",
            name="team_task",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.teamtask",
            ),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(
                condition=models.Q(("block__isnull", False)),
                fields=["assignment", "answered_at", "number"],
                name="team_steps_by_time",
            ),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(
                condition=models.Q(("state", "skipped")),
                fields=["assignment", "number"],
                name="skipped_steps",
            ),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(
                condition=models.Q(("block__isnull", False)),
                fields=["team_task", "assignment", "response_group"],
                name="steps_of_team_task",
            ),
        ),
        migrations.AddIndex(
            model_name="teamtask",
            index=models.Index(fields=["study", "compared_at"], name="team_tasks_by_time"),
        ),
        migrations.AddIndex(
            model_name="teamtask",
            index=models.Index(
                condition=models.Q(("disagrees", True)),
                fields=["study", "is_settled", "number"],
                name="disagreements",
            ),
        ),
        migrations.AddIndex(
            model_name="teamtask",
            index=models.Index(
                condition=models.Q(("final__isnull", False)),
                fields=["study", "number"],
                name="adjudicated_tasks",
            ),
        ),
        migrations.AddConstraint(
            model_name="teamtask",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_team_task"),
        ),
    ]
