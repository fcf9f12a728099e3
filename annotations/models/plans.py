from django.db import models

from annotations.models.jobs import Job
from annotations.models.studies import Study


class StudyPlan(models.Model):
    """The last answer to how large a draft should be. Its job holds the `PlanSettings`."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="plan")
    job = models.OneToOneField(Job, models.CASCADE, related_name="plan")
    pilot = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    # The draft's settings when it was planned, or when the plan was last filled in.
    basis = models.JSONField()
    # How many items the draft's systems had then. Plans of the first release did not say.
    item_count = models.PositiveIntegerField(null=True)
    # A `Plan`, once the job has ended.
    result = models.JSONField(null=True)
