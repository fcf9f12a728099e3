from django.db import models

from annotations.models.jobs import Job
from annotations.models.material import System
from annotations.models.projects import Project
from annotations.models.studies import Study, new_key


class Training(models.Model):
    """One training run. Its job holds the settings, and its model is named `trained:ID`."""

    PREFIX = "trained:"

    project = models.ForeignKey(Project, models.CASCADE, related_name="trainings")
    job = models.OneToOneField(Job, models.CASCADE, related_name="training")
    name = models.CharField(max_length=200)
    # Names its folder in Django's storage.
    key = models.CharField(max_length=24, default=new_key)
    # The name in that folder of the question pairs that a paraphrase classifier learns from.
    pairs = models.TextField(default="")
    # It learns from the inputs up to this id; `unit` is what no two of their splits share.
    last_input = models.BigIntegerField()
    unit = models.CharField(max_length=20)
    split = models.TextField()
    # The inputs that this model, or one that it started from, was trained or validated on.
    seen = models.JSONField()
    # A `Trained`, once the run has ended.
    result = models.JSONField(null=True)
    # The trained generator and the model that it started from, as systems.
    system = models.ForeignKey(System, models.SET_NULL, null=True, related_name="+")
    base = models.ForeignKey(System, models.SET_NULL, null=True, related_name="+")

    # The rest is for a run on a study's preferences, whose `seen` also holds what the raters saw.
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="trainings")
    next_study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    # A `PairSettings`; None for any other run.
    pairing = models.JSONField(null=True)
    pairs_summary = models.TextField(default="")
    # A `RatersRead`.
    raters_read = models.JSONField(null=True)
    # Whether the responses that count have changed since, and whether by a withdrawal.
    outdated = models.BooleanField(default=False)
    rater_withdrew = models.BooleanField(default=False)

    @property
    def model_name(self) -> str:
        return f"{self.PREFIX}{self.pk}"

    @property
    def folder(self) -> str:
        return f"trainings/{self.key}"

    @property
    def given_file(self) -> str:
        """In its folder, so that it moves and is deleted with the model."""
        return f"{self.folder}/given.json"


class CurvePoint(models.Model):
    training = models.ForeignKey(Training, models.CASCADE, related_name="points", db_index=False)
    name = models.TextField()
    step = models.PositiveIntegerField()
    epoch = models.FloatField()
    value = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["training", "name", "step"], name="one_curve_point")
        ]


class Calibration(models.Model):
    """A metric learned from ratings, named `calibration:ID`. Its job holds the settings."""

    PREFIX = "calibration:"

    project = models.ForeignKey(Project, models.CASCADE, related_name="calibrations")
    # Trainings and scores may rest on the metric, so it outlives its study.
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="calibrations")
    job = models.OneToOneField(Job, models.CASCADE, related_name="calibration")
    name = models.CharField(max_length=200)
    # Names its folder in Django's storage.
    key = models.CharField(max_length=24, default=new_key)
    # A `Findings`, from when the job ends until a rater's withdrawal erases the metric.
    result = models.JSONField(null=True)
    # A `RatersRead`. None while the job reads the ratings, and for results of earlier releases.
    raters_read = models.JSONField(null=True)
    # Whether the ratings that count have changed by a decision or a withdrawal since it began.
    outdated = models.BooleanField(default=False)

    @property
    def model_name(self) -> str:
        return f"{self.PREFIX}{self.pk}"

    @property
    def folder(self) -> str:
        return f"calibrations/{self.key}"
