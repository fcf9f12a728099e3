from django.conf import settings
from django.db import models

from qgeval.languages import profile
from qgeval.languages.tags import LONGEST_TAG


class Project(models.Model):
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=LONGEST_TAG, default="en")
    created_at = models.DateTimeField(auto_now_add=True)
    # Set once the project is deleted: when its rows and files may go.
    purge_at = models.DateTimeField(null=True)

    @property
    def language_name(self) -> str:
        return profile(self.language).name


class Role(models.IntegerChoices):
    VIEWER = 1
    EDITOR = 2
    OWNER = 3


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]


class MemberInvitation(models.Model):
    """An offer of a role to whoever holds its link. Accepting or revoking it deletes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="member_invitations")
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.PositiveSmallIntegerField(choices=Role)
    email = models.CharField(max_length=254)
    # Whether the link went to that address, and was shown to nobody.
    mailed = models.BooleanField()
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Allowance(models.Model):
    """How often something that is throttled has been tried lately."""

    # A keyed hash, so that no name or network address is stored.
    key = models.CharField(max_length=64, primary_key=True)
    used = models.IntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)


class ApiToken(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now=True)
