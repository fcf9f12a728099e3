from django.db import models

from annotations.models.studies import Study, Task


class TeamTask(models.Model):
    """A task as a team shares it: whether its annotators agree, and an editor's final responses.

    All the orders of one comparison are one of these.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="team_tasks", db_index=False)
    # As in the export's `question_id` or `task_id`.
    number = models.PositiveIntegerField()
    # For a comparison, the order that the editor sees and that `final` refers to.
    task = models.ForeignKey(Task, models.CASCADE, related_name="+")

    # These two take in all who have finished it, even an annotator who has been excluded since.
    disagrees = models.BooleanField(default=False, db_default=False)
    # When a response last changed, once several annotators have finished it.
    compared_at = models.DateTimeField(null=True)

    # The value of each criterion, as in `Step.responses`.
    final = models.JSONField(null=True)
    # False again if an annotator's responses change afterwards.
    is_settled = models.BooleanField(default=False, db_default=False)
    # Every final response and every removal of one: [when, who, responses or None].
    decisions = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_team_task")]
        indexes = [
            models.Index(fields=["study", "compared_at"], name="team_tasks_by_time"),
            models.Index(
                fields=["study", "is_settled", "number"],
                condition=models.Q(disagrees=True),
                name="disagreements",
            ),
            models.Index(
                fields=["study", "number"],
                condition=models.Q(final__isnull=False),
                name="adjudicated_tasks",
            ),
        ]
