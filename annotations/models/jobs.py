from django.conf import settings as site_settings
from django.db import models

from annotations.models.material import System
from annotations.models.projects import Project


class Job(models.Model):
    class Kind(models.TextChoices):
        GENERATE = "generate"
        SCORE = "score"
        TRAIN = "train"
        CALIBRATE = "calibrate"
        REPORT = "report"
        # The systems on the metrics, without ratings.
        COMPARE = "compare"
        PLAN = "plan"
        IMPORT = "import"
        # A whole project, into an archive and out of one.
        PACK = "pack"
        UNPACK = "unpack"
        # A button's work on a large project; see `domain.large_actions`.
        ACTION = "action"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    system = models.ForeignKey(System, models.CASCADE, null=True, related_name="jobs")
    # Set where the job acts with this user's rights.
    started_by = models.ForeignKey(
        site_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    kind = models.CharField(max_length=20, choices=Kind)
    title = models.TextField()
    settings = models.JSONField(default=dict)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField()
    error = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)
    # When a message for this job was last sent.
    woken_at = models.DateTimeField(auto_now_add=True)

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def queue(self) -> str:
        """Nothing must wait for models, and training, one long chunk, must hold up none."""
        if self.kind in (self.Kind.TRAIN, self.Kind.CALIBRATE):
            return "training"
        return "models" if self.kind in (self.Kind.GENERATE, self.Kind.SCORE) else "short"


class Chunk(models.Model):
    """A part of a job that any worker may run, any number of times, and that is stored once."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks", db_index=False)
    # The inputs or items to work on; none for work on the job as a whole.
    ids = models.JSONField()
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    attempt = models.PositiveIntegerField(default=0)
    # Attempts whose worker vanished.
    losses = models.PositiveIntegerField(default=0)
    heartbeat_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["job", "state", "id"], name="chunks_by_state")]


class WorkerSignal(models.Model):
    """When a worker of this queue last said that it was alive."""

    queue = models.CharField(max_length=20, primary_key=True)
    seen_at = models.DateTimeField()
