import secrets
from functools import cached_property

from django.db import models

from annotations.models.jobs import Job
from annotations.models.material import Item, Passage
from annotations.models.projects import Project
from qgeval.specs.study import StudySpec
from qgeval.specs.study_tasks import RATING


def new_key() -> str:
    return secrets.token_hex(12)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"
        # Ratings that were collected elsewhere.
        IMPORTED = "imported"

    class Source(models.TextChoices):
        HUMAN = "human"
        MODEL = "model"
        SIMULATED = "simulated"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    source = models.CharField(max_length=20, choices=Source, default=Source.HUMAN)
    # A `StudySpec`. Imported ratings have none, and have the `Manifest` that came with them.
    settings = models.JSONField(default=dict)
    manifest = models.JSONField(default=dict)
    # The raters' link holds this instead of the id, so that it cannot be guessed.
    slug = models.CharField(max_length=24, unique=True, default=new_key)
    # A preview is a throwaway study with one workload, so that it runs the raters' own code.
    preview_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="previews")
    created_at = models.DateTimeField(auto_now_add=True)

    launched_at = models.DateTimeField(null=True)
    # The estimated length of the longest workload.
    minutes = models.PositiveIntegerField(default=0)
    # The panel's completion code for each way of leaving.
    codes = models.JSONField(default=dict)
    # Only workloads up to this number are handed out; None opens them all.
    open_places = models.PositiveIntegerField(null=True)
    # The most interim analyses that a search for the best system can take; else None.
    planned_analyses = models.PositiveIntegerField(null=True)

    @cached_property
    def spec(self) -> StudySpec:
        return StudySpec.model_validate(self.settings)

    @property
    def task(self) -> str:
        """What raters do. Unlike `spec`, this also serves an imported study."""
        return str(self.settings.get("task", RATING))

    @property
    def compares(self) -> bool:
        return self.task != RATING


class Task(models.Model):
    """What one screen puts to a rater: items in order, or a check on the rater."""

    class Kind(models.TextChoices):
        ITEM = "item"
        ATTENTION = "attention"
        GOLD = "gold"
        DEGRADED = "degraded"

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.ITEM)
    passage = models.ForeignKey(Passage, models.RESTRICT, related_name="+")
    answer = models.TextField()
    answer_start = models.IntegerField(null=True)
    # An `Output` for each position: a question, with the further fields that are shown.
    outputs = models.JSONField(default=list)
    # For a check: the acceptable responses to each criterion.
    expected = models.JSONField(default=dict)

    @property
    def question(self) -> str:
        return str(self.outputs[0]["question"])


class TaskItem(models.Model):
    """Items that look the same in everything shown share their position in a task."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="task_items", db_index=False)
    item = models.ForeignKey(Item, models.RESTRICT, related_name="task_items")
    # The index of its output among the task's.
    position = models.PositiveIntegerField(default=0)
    # None while a search has not reached the item, and for good if its system sat that stage out.
    # It then gets no responses, even if another system's item shares the task.
    stage = models.PositiveIntegerField(null=True, default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "item"], name="one_task_item")]


class StudyItem(models.Model):
    """An item that the study covers. It is in no task if it failed or was rated elsewhere."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="study_items", db_index=False)
    item = models.ForeignKey(Item, models.RESTRICT, related_name="study_items")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "item"], name="one_study_item")]


class Stage(models.Model):
    """Part of a search for the best system: some passages, and the analysis after them."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="stages", db_index=False)
    number = models.PositiveIntegerField()
    # In this stage and all before it, and in none of them.
    passages = models.PositiveIntegerField()
    passages_left = models.PositiveIntegerField()
    # The names of the systems that it rates.
    systems = models.JSONField()
    # Each an `InterimAnalysis`. The last holds; it is repeated if the raters who count change.
    analyses = models.JSONField(default=list)
    # A digest of the raters who counted in that analysis.
    raters = models.CharField(max_length=32, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_stage")]


class Workload(models.Model):
    """One place in a study: the tasks that one rater will get."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="workloads", db_index=False)
    # Places are handed out in this order, from 1.
    number = models.PositiveIntegerField()
    # Each task is in one workload of each round; the overlap is in more of the first.
    round = models.PositiveIntegerField()
    task_ids = models.JSONField()
    # Equal for workloads with the same tasks, which can stand in for each other.
    digest = models.CharField(max_length=32)
    taken = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_workload")]
        indexes = [
            models.Index(fields=["study", "taken", "number"], name="free_workloads"),
            models.Index(fields=["digest"], name="equal_workloads"),
        ]


class Report(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="reports")
    job = models.OneToOneField(Job, models.CASCADE, related_name="report")
    # Where the files lie in Django's storage.
    folder = models.TextField(default="")
    files = models.JSONField(default=list)
    # A `RatersRead`. None while the job reads the ratings, and for results of earlier releases.
    raters_read = models.JSONField(null=True)
    # Set when a rater is excluded, reinstated or withdraws afterwards.
    outdated = models.BooleanField(default=False)
