"""A study's listing on Prolific: its options, and our copy of what Prolific says of it."""

import re
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from annotations.domain.accounts.access import NotFound, require
from annotations.models import Study
from annotations.models.prolific import Listing
from annotations.panels.prolific.client import Client, ProlificError, RemoteStudy
from annotations.panels.prolific.settings import Options
from annotations.panels.prolific.tokens import client_of
from qgeval.errors import QgevalError

# These ids become part of an address. A placeholder that was not expanded does not match.
REMOTE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class OtherStudy(ProlificError):
    pass


def listing_for(user: User, study: Study) -> Listing:
    """All that concerns Prolific holds panel ids or spends money, so it takes an editor."""
    require(user, study.project)
    if study.launched_at is None or study.spec.recruiting.panel != "prolific":
        raise NotFound(f"Study {study.pk} is not a launched study that recruits on Prolific.")
    return listing_of(study)


def listing_of(study: Study) -> Listing:
    return Listing.objects.select_related("study").get_or_create(study_id=study.pk)[0]


def require_in_use(listing: Listing) -> None:
    """Else a backup that is tried out would pause and pay the study that the original runs."""
    if listing.awaits_take_over:
        raise QgevalError(
            "This study is a copy, from a backup or an archive, so it changes nothing on Prolific. "
            "If the original is no longer in use, take the study over on its Recruiting tab."
        )


def require_linked(listing: Listing) -> None:
    require_in_use(listing)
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
    if listing.remote_id and remote_id == listing.remote_id:
        return
    if not REMOTE_ID.fullmatch(remote_id):
        raise OtherStudy("A study's id is the last part of its address on Prolific.")
    remote = own_study(client, listing, remote_id)
    if listing.is_published:
        raise OtherStudy("This study is published on Prolific already, under another id.")
    mirror(listing, remote, currency="", drafted_options=None, due_at=timezone.now())


def own_study(client: Client, listing: Listing, remote_id: str) -> RemoteStudy:
    """The token reaches all of the account's studies; a project may act only on its own."""
    remote = client.study(remote_id)
    if f"/{listing.study.slug}/" not in (remote.external_study_url or ""):
        raise OtherStudy(
            f"The link of the study {remote_id} on Prolific does not lead to this one."
        )
    return remote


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


def currency_of(listing: Listing) -> str:
    """A study that was made by hand may pay in another currency than was planned."""
    return listing.currency or listing.study.spec.recruiting.currency


def money(listing: Listing, cents: int) -> str:
    return f"{cents / 100:,.2f} {currency_of(listing)}"
