"""What a project evaluates: inputs, systems, their items, and the items' scores."""

from django.db import models

from annotations.models.projects import Project

NOT_KEPT = ~models.Q(status="kept")


class Passage(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="passages", db_index=False)
    # The user's `passage_id`.
    key = models.TextField()
    document = models.TextField()
    text = models.TextField()
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "digest", "key", "document"], name="one_passage"
            )
        ]


class Grounded(models.Model):
    """A passage with an answer. An item holds its own copy, since a system may change both."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="+")
    answer = models.TextField()
    answer_start = models.IntegerField(null=True)
    references = models.JSONField(default=list)
    extra = models.JSONField(default=dict)

    class Meta:
        abstract = True


class Input(Grounded):
    project = models.ForeignKey(Project, models.CASCADE, related_name="inputs", db_index=False)
    # The user's `input_id`.
    key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_input")]


class System(models.Model):
    class Kind(models.TextChoices):
        MODEL = "model"
        UPLOAD = "upload"
        REFERENCES = "references"

    project = models.ForeignKey(Project, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind)
    settings = models.JSONField(default=dict)
    signature = models.TextField(default="")
    # Inputs of whose passage the model read only a part. Counting their items would be slow.
    passages_cut = models.PositiveIntegerField(default=0)
    # Where set, the system takes only the inputs that this training has not seen.
    held_out_from = models.ForeignKey("Training", models.RESTRICT, null=True, related_name="+")
    # Corpus BLEU, diversity and the like, as of the last scoring job.
    figures = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_system")]


class Item(Grounded):
    system = models.ForeignKey(System, models.CASCADE, related_name="items", db_index=False)
    input = models.ForeignKey(Input, models.CASCADE, related_name="items")
    rank = models.PositiveIntegerField(default=1)
    question = models.TextField()
    status = models.CharField(max_length=10, default="kept")
    reason = models.TextField(default="")
    raw = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "input", "rank"], name="one_item")]
        indexes = [
            models.Index(
                fields=["system", "status", "reason"], condition=NOT_KEPT, name="items_not_kept"
            )
        ]


class Metric(models.Model):
    """A metric under one signature. Of those that share a name, the last one used is shown."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="metrics")
    name = models.TextField()
    # The signature's hash, since a signature may be too long for an index.
    digest = models.CharField(max_length=32)
    # A `MetricInfo`.
    info = models.JSONField()
    # A judge's choices are answers only, and have no scores.
    is_choice = models.BooleanField(default=False)
    used_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "digest"], name="one_metric")
        ]


class Score(models.Model):
    metric = models.ForeignKey(Metric, models.CASCADE, related_name="scores", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="scores")
    value = models.FloatField(null=True)
    # Why there is no value.
    note = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "item"], name="one_score")]


class JudgeAnswer(models.Model):
    """What a model judge said. A comparison belongs to the item that was shown first."""

    metric = models.ForeignKey(Metric, models.CASCADE, related_name="answers", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="judge_answers")
    criterion = models.TextField()
    # In a comparison: the system that was shown second.
    other_system = models.ForeignKey(System, models.CASCADE, null=True, related_name="+")
    response = models.TextField()
    value = models.FloatField(null=True)
    rationale = models.TextField()
    passage_cut = models.BooleanField()
    # Why there is no response.
    note = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["metric", "item"], name="answers_by_metric")]
