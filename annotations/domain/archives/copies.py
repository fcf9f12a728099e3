"""Keeping a restored backup or an imported archive from acting on the original's behalf."""

from django.db import transaction
from django.db.models import QuerySet

from annotations.models import Study
from annotations.models.prolific import Listing, Payment


@transaction.atomic
def mark_as_copies(studies: QuerySet[Study]) -> None:
    """None of them changes anything on Prolific until a person takes it over."""
    launched = studies.filter(launched_at__isnull=False, preview_of=None)
    for study in launched.filter(settings__recruiting__panel="prolific"):
        # Also where there is no draft yet, since the original may have published one by now.
        marks = {"is_copy": True, "awaits_take_over": True, "problem": ""}
        listing, _ = Listing.objects.update_or_create(study=study, defaults=marks)
        # The original may have paid these since.
        listing.payments.filter(state=Payment.State.QUOTED).delete()
