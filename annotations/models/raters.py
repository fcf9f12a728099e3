from functools import cached_property

from django.db import models
from django.db.models import Q

from annotations.models.material import Item
from annotations.models.studies import Study, Task, Workload, new_key
from annotations.models.team import TeamTask

REMARKED = Q(broken=True) | Q(comment__gt="")
OF_A_TEAM = Q(block__isnull=False)
SKIPPED = Q(state="skipped")


class Invitation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    name = models.CharField(max_length=200)
    code = models.CharField(max_length=24, unique=True, default=new_key)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_invitation")]


class Rater(models.Model):
    """Who took part, as far as paying them requires. This row outlives a withdrawal."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters", db_index=False)
    # Random; the rater's address holds it, signed.
    key = models.CharField(max_length=24, unique=True)
    number = models.PositiveIntegerField()
    panel_id = models.CharField(max_length=200, default="", db_index=True)
    submission_id = models.CharField(max_length=200, default="")
    consented_at = models.DateTimeField(auto_now_add=True)
    # Set for everyone who did the whole workload, whether or not their ratings count.
    finished_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_rater_number"),
            models.UniqueConstraint(
                fields=["study", "panel_id"], condition=~Q(panel_id=""), name="one_rater_per_id"
            ),
        ]

    @property
    def pseudonym(self) -> str:
        return f"r{self.number}"

    @property
    def minutes(self) -> float | None:
        """From consent to the last rating."""
        if self.finished_at is None:
            return None
        return round((self.finished_at - self.consented_at).total_seconds() / 60, 2)


class Release(models.TextChoices):
    """Why an assignment does not hold its place."""

    EXPIRED = "expired"
    QUIT = "quit"
    RETURNED = "returned"
    FAILED_COMPREHENSION = "failed_comprehension"
    EXCLUDED = "excluded"


class Assignment(models.Model):
    """A rater's lease on a workload, with all that they enter. Withdrawing deletes it."""

    rater = models.OneToOneField(Rater, models.CASCADE, related_name="assignment")
    workload = models.ForeignKey(Workload, models.CASCADE, related_name="assignments")
    # Empty while the assignment holds its place.
    released = models.CharField(max_length=30, choices=Release, default="")
    # When they last did anything but answer a step for the first time, which the step records.
    active_at = models.DateTimeField()

    # The page that the rater has reached; see `domain.rating.pages`.
    page = models.CharField(max_length=30)
    # What they entered on pages other than the tasks: [page, question, answer].
    answers = models.JSONField(default=list)
    # Steps are numbered from 1. Those from `floor` to `cursor` may be answered or changed.
    floor = models.PositiveIntegerField(default=1)
    # In a team, it leaves out the steps that lock a pass.
    length = models.PositiveIntegerField()
    # Kept only in a team, where steps are answered in any order and their numbers have gaps.
    answered = models.PositiveIntegerField(default=0)
    last_number = models.PositiveIntegerField(default=0)

    # A `Quality`, measured on finishing.
    quality = models.JSONField(default=dict)
    exclusion = models.TextField(default="")
    # Every exclusion and reinstatement: [when, who, what, why].
    decisions = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workload"], condition=Q(released=""), name="one_holder_per_place"
            )
        ]

    @cached_property
    def cursor(self) -> int:
        """The first step without an answer. Derived, so that storing one is one statement."""
        answered = self.steps.exclude(answered_at=None)
        return 1 + (self.length if self.rater.finished_at else answered.count())


class Step(models.Model):
    """One screen of an assignment, and the responses given on it."""

    class State(models.TextChoices):
        """In a team. Elsewhere, the assignment's `floor` and `cursor` say what is open."""

        OPEN = ""
        SKIPPED = "skipped"
        # Not to be seen until the pass before it is locked.
        WAITING = "waiting"
        LOCKED = "locked"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()
    # None on the screen that locks a pass before more is revealed.
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="steps")
    criteria = models.JSONField(default=list)
    is_repeat = models.BooleanField(default=False)

    # The value of each criterion that was asked; None stands for "cannot judge".
    responses = models.JSONField(null=True)
    comment = models.TextField(default="")
    broken = models.BooleanField(default=False)
    seconds = models.FloatField(null=True)
    answered_at = models.DateTimeField(null=True)
    # The responses that these replaced, oldest first.
    history = models.JSONField(default=list)

    # The rest is set only in a team. A block's steps share their locks; this is its first number.
    block = models.PositiveIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default="", db_default="")
    # None for a check, a repeat and a lock.
    team_task = models.ForeignKey(
        TeamTask, models.DO_NOTHING, null=True, related_name="+", db_index=False
    )
    # On the last step of a finished task: equal for the annotators who agree on it.
    response_group = models.PositiveSmallIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["assignment", "number"], name="steps_in_order"),
            models.Index(fields=["assignment"], condition=REMARKED, name="steps_with_remarks"),
            models.Index(
                fields=["assignment", "answered_at", "number"],
                condition=OF_A_TEAM,
                name="team_steps_by_time",
            ),
            models.Index(fields=["assignment", "number"], condition=SKIPPED, name="skipped_steps"),
            models.Index(
                fields=["team_task", "assignment", "response_group"],
                condition=OF_A_TEAM,
                name="steps_of_team_task",
            ),
        ]


class ImportedResponse(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="imported_responses")
    # None for a row that does not count and belongs to no item, such as an attention check.
    item = models.ForeignKey(Item, models.RESTRICT, null=True, related_name="+")
    rater = models.TextField()
    criterion = models.TextField()
    # A rating, a place in a comparison, or a choice's place among its categories.
    value = models.FloatField(null=True)
    # Any other response, as its kind exports it.
    cell = models.TextField(default="", db_default="")
    task_key = models.TextField()
    counts = models.BooleanField()
    reason = models.TextField()
