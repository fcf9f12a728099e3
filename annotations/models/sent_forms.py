from django.db import models


class SentForm(models.Model):
    """A researcher's form that is being acted on, or was lately."""

    # A keyed hash of the form, so that nothing that was typed into it is stored.
    key = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(auto_now_add=True)
    # The page that it led to; empty while it is being acted on.
    location = models.TextField(default="")
    # The level and the text of each message for that page.
    messages = models.JSONField(default=list)
