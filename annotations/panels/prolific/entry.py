"""Checking that whoever opens the link was sent by Prolific, and sending them back."""

from collections.abc import Mapping
from functools import cache

import jwt
from django.db.models import F

from annotations.domain.rating import places
from annotations.domain.rating.joining import Entrant, TurnedAway
from annotations.domain.studies.lifecycle import entry_link
from annotations.models import Rater, Study
from annotations.models.prolific import Listing
from annotations.panels.prolific.client import ProlificError
from annotations.panels.prolific.listings import (
    REMOTE_ID,
    OtherStudy,
    adopt,
    listing_of,
    options_of,
    store,
)
from annotations.panels.prolific.offer import PARAMETERS
from annotations.panels.prolific.settings import environment
from annotations.panels.prolific.sync import catch_up
from annotations.panels.prolific.tokens import client_of, has_token

EXIT_URL = "https://app.prolific.com/submissions/complete?cc="
ISSUER = "https://www.prolific.com"
# A participant is waiting for the page.
_SECONDS = 8
_CLOCK_SKEW_SECONDS = 10


class _Refused(Exception):
    """Its message is for the researcher, and names nobody."""


def admit(study: Study, parameters: Mapping[str, str]) -> Entrant:
    listing = listing_of(study)
    try:
        return _checked_entrant(listing, parameters)
    except (_Refused, OtherStudy) as refusal:
        _count_refusal(listing, str(refusal))
        raise TurnedAway("refused") from None
    except ProlificError as error:
        _count_refusal(listing, str(error))
        store(listing, problem=f"A participant could not be let in. {error}")
        raise TurnedAway("paused") from None


def code_name(outcome: str, rater: Rater | None) -> str:
    """Someone who withdraws after finishing is still paid; who leaves earlier returns the study."""
    if outcome in ("stopped", "withdrawn"):
        return "finished" if rater and rater.finished_at else "no_consent"
    return outcome


def _checked_entrant(listing: Listing, parameters: Mapping[str, str]) -> Entrant:
    study = listing.study
    ids = {name: parameters.get(name, "") for name in PARAMETERS}
    for name, value in ids.items():
        if not REMOTE_ID.fullmatch(value):
            raise _Refused(f"The link had no {name}.")
    entrant = Entrant(ids["PROLIFIC_PID"], ids["SESSION_ID"])
    # They were checked when they first came, and their signature has expired since.
    if study.raters.filter(panel_id=entrant.panel_id, submission_id=entrant.submission_id).exists():
        return entrant
    if options_of(listing).signed_entry:
        _verify_signature(study, parameters.get("prolific_token", ""), ids)
    if has_token(study.project_id):
        _confirm(listing, entrant, ids["STUDY_ID"])
    return entrant


def _count_refusal(listing: Listing, reason: str) -> None:
    row = Listing.objects.filter(pk=listing.pk)
    row.update(refused_visits=F("refused_visits") + 1, last_refusal=reason)


def _confirm(listing: Listing, entrant: Entrant, study_id: str) -> None:
    client = client_of(listing.study.project_id, _SECONDS)
    try:
        found = client.submission(entrant.submission_id)
        its_studies = (found.study_id, found.parent_study_id)
        if found.participant != entrant.panel_id or study_id not in its_studies:
            raise _Refused("The link's ids were not those of one submission.")
        if found.status not in ("RESERVED", "ACTIVE"):
            raise _Refused(f"The submission was {found.status.lower()} on Prolific.")
        adopt(client, listing, found.parent_study_id or found.study_id or "")
    except ProlificError as error:
        if error.status in (400, 403, 404):
            raise _Refused("The token's account has no such submission or study.") from None
        raise
    # Prolific sends the next person within seconds of a return, sooner than the scheduler asks.
    if not places.free_places(listing.study).exists():
        catch_up(client, listing)


def _verify_signature(study: Study, token: str, ids: dict[str, str]) -> None:
    try:
        claims = jwt.decode(
            token,
            _keys(str(environment().keys_url)).get_signing_key_from_jwt(token).key,
            algorithms=["RS256"],
            issuer=ISSUER,
            subject=ids["SESSION_ID"],
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub", "aud", "prolific"], "verify_aud": False},
        )
    except jwt.PyJWKClientConnectionError:
        raise ProlificError("Prolific's signing keys cannot be fetched.") from None
    except jwt.PyJWTError:
        raise _Refused("The link had no valid signature from Prolific.") from None
    # The audience is the study's address, whose query may or may not be expanded.
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    is_ours = any(one.partition("?")[0] == entry_link(study) for one in audiences)
    if not (is_ours and ids.items() <= claims["prolific"].items()):
        raise _Refused("The link was signed for another study or participant.")


@cache
def _keys(url: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(url, timeout=_SECONDS)
