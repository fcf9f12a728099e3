"""A study's listing on Prolific: its options, and our copy of what Prolific says of it."""

import re
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from annotations.domain.accounts.access import NotFound, require
from annotations.models import Study
from annotations.models.prolific import Listing
from annotations.panels.prolific.client import Client, RemoteStudy
from annotations.panels.prolific.settings import Options
from annotations.panels.prolific.tokens import client_of
from qgeval.errors import QgevalError

# These ids become part of an address. A placeholder that was not expanded does not match.
REMOTE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class OtherStudy(QgevalError):
    pass


def listing_for(user: User, study: Study) -> Listing:
    """All that concerns Prolific holds panel ids or spends money, so it takes an editor."""
    require(user, study.project)
    if study.launched_at is None or study.spec.recruiting.panel != "prolific":
        raise NotFound(f"Study {study.pk} is not a launched study that recruits on Prolific.")
    return listing_of(study)


def listing_of(study: Study) -> Listing:
    return Listing.objects.select_related("study").get_or_create(study_id=study.pk)[0]


def require_linked(listing: Listing) -> None:
    """An imported project has submissions, and must not act on them before it is linked."""
    if not listing.remote_id:
        raise QgevalError("The study has no draft on Prolific yet.")


def options_of(listing: Listing) -> Options:
    return Options.model_validate(listing.options)


def set_options(user: User, study: Study, changes: Mapping[str, Any]) -> None:
    listing = listing_for(user, study)
    before, after = options_of(listing), Options.parse(listing.options | dict(changes))
    changed = {name for name, value in after if value != getattr(before, name)}
    if listing.is_published and changed - {"signed_entry"}:
        raise QgevalError("Once a study is published, only signed entry can be changed here.")
    store(listing, options=after.model_dump())


def link_study(user: User, study: Study, remote_id: str) -> None:
    """Follow a study that was made by hand on Prolific."""
    adopt(client_of(study.project_id), listing_for(user, study), remote_id.strip())


def adopt(client: Client, listing: Listing, remote_id: str) -> None:
    if remote_id == listing.remote_id != "":
        return
    if not REMOTE_ID.fullmatch(remote_id):
        raise OtherStudy("A study's id is the last part of its address on Prolific.")
    remote = client.study(remote_id)
    # The token reaches all of the account's studies; a project may act only on its own.
    if f"/{listing.study.slug}/" not in (remote.external_study_url or ""):
        raise OtherStudy("That study on Prolific does not lead to this one.")
    if listing.is_published:
        raise OtherStudy("This study is published on Prolific already, under another id.")
    mirror(listing, remote, drafted_options=None, due_at=timezone.now())


def mirror(listing: Listing, remote: RemoteStudy, **more: Any) -> None:
    store(
        listing,
        remote_id=remote.id,
        status=remote.status,
        places=remote.total_available_places,
        reward=round(remote.reward),
        **more,
    )


def store(listing: Listing, **values: Any) -> None:
    """Write these fields alone, since other processes write the rest."""
    for name, value in values.items():
        setattr(listing, name, value)
    listing.save(update_fields=list(values))


def money(listing: Listing, cents: int) -> str:
    return f"{cents / 100:,.2f} {listing.study.spec.recruiting.currency}"
