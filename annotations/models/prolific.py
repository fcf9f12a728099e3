"""What is kept about a study on Prolific."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotations.models.projects import Project
from annotations.models.raters import Rater
from annotations.models.studies import Study


class ProlificToken(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    encrypted = models.TextField()
    set_at = models.DateTimeField(auto_now=True)


class Listing(models.Model):
    """A study as Prolific lists it. Amounts, here and below, are in cents or pence."""

    # The statuses in which Prolific sends participants, or is about to.
    RECRUITING = ("ACTIVE", "PUBLISHING", "SCHEDULED")

    study = models.OneToOneField(Study, models.CASCADE, related_name="listing")
    # The `Options` now, and as they were last sent to the draft.
    options = models.JSONField(default=dict)
    drafted_options = models.JSONField(null=True)
    # Claimed while a draft is being made, so that a double click makes one.
    drafting_until = models.DateTimeField(default=timezone.now)

    # What Prolific last said; empty until there is a draft.
    remote_id = models.CharField(max_length=64, default="")
    status = models.CharField(max_length=40, default="")
    places = models.PositiveIntegerField(default=0)
    reward = models.PositiveIntegerField(default=0)
    # That of the workspace which pays; empty while Prolific has not said.
    currency = models.CharField(max_length=10, default="")

    # Whether this came from a backup or an archive, and so may lack what happened afterwards.
    is_copy = models.BooleanField(default=False)
    # A copy changes nothing on Prolific until a person confirms that it is the one in use.
    awaits_take_over = models.BooleanField(default=False)

    refused_visits = models.PositiveIntegerField(default=0)
    last_refusal = models.TextField(default="")

    # Only a pause that began here is lifted from here.
    paused_here = models.BooleanField(default=False)
    # The study's state at the last attempt to sync. A change makes the next one due at once.
    seen_state = models.CharField(max_length=20, default="")
    tried_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    synced_at = models.DateTimeField(null=True)
    problem = models.TextField(default="")

    @property
    def is_published(self) -> bool:
        return self.status not in ("", "UNPUBLISHED")


class Submission(models.Model):
    """Kept for raters, and for anyone else only while they claim pay or have been judged."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="submissions", db_index=False)
    remote_id = models.CharField(max_length=64)
    rater = models.OneToOneField(Rater, models.CASCADE, null=True, related_name="submission")
    status = models.CharField(max_length=40)
    # Which of the study's completion codes was entered, by name; empty for any other text.
    code = models.CharField(max_length=30, default="")
    approved_at = models.DateTimeField(null=True)
    return_asked_at = models.DateTimeField(null=True)
    rejected_by = models.CharField(max_length=150, default="")
    # The amounts of bonuses that Prolific has paid, and that were not sent from here.
    other_bonuses = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["listing", "remote_id"], name="one_submission")
        ]

    @property
    def name(self) -> str:
        return self.rater.pseudonym if self.rater else f"s{self.pk}"


class Payment(models.Model):
    """Anything that spends money: first a quote, then the record of its one attempt."""

    class Kind(models.TextChoices):
        PUBLISH = "publish"
        PLACES = "places"
        APPROVAL = "approval"
        BONUS = "bonus"

    class State(models.TextChoices):
        QUOTED = "quoted"
        # Written before the call, so it is also what a crash or a timeout leaves behind.
        UNCERTAIN = "uncertain"
        DONE = "done"
        FAILED = "failed"

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="payments")
    kind = models.CharField(max_length=20, choices=Kind)
    state = models.CharField(max_length=20, choices=State, default=State.QUOTED)
    # How many payments had been confirmed when this one was quoted.
    turn = models.PositiveIntegerField()
    summary = models.TextField()
    terms = models.JSONField()
    # With fees and VAT.
    total = models.PositiveBigIntegerField()
    quoted_at = models.DateTimeField(auto_now_add=True)
    confirmed_at = models.DateTimeField(null=True)
    confirmed_by = models.CharField(max_length=150, default="")
    note = models.TextField(default="")

    class Meta:
        constraints = [
            # Of the quotes that are open side by side, only one can be confirmed.
            models.UniqueConstraint(
                fields=["listing", "turn"], condition=~Q(state="quoted"), name="one_payment_a_turn"
            )
        ]


class Bonus(models.Model):
    """Written before the call that pays it, and removed only if it is known not to be paid."""

    payment = models.ForeignKey(Payment, models.CASCADE, related_name="bonuses")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="bonuses")
    reason = models.TextField()
    amount = models.PositiveIntegerField()
    paid = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission", "reason"], name="one_bonus_a_reason")
        ]
