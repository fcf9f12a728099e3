"""Pricing a study and writing its draft on Prolific. Neither spends anything."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.html import linebreaks
from typing_extensions import TypedDict

from annotations.domain.rating.pay import planned_reward
from annotations.domain.rating.search_state import may_need_more_raters
from annotations.models import Rater, Study
from annotations.models.prolific import Listing
from annotations.panels.prolific import offer
from annotations.panels.prolific.client import Client, ProlificError, RemoteStudy
from annotations.panels.prolific.listings import (
    listing_for,
    mirror,
    money,
    options_of,
    own_study,
    require_in_use,
    store,
)
from annotations.panels.prolific.tokens import client_of
from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.languages.tags import parse_tag

_LANGUAGE_FILTER = "fluent-languages"
# Longer than a client's calls can last.
_CLAIM = timedelta(minutes=3)


class Estimate(TypedDict):
    places: int
    reward_cents: int
    total_cents: int
    summary: str


def estimate_cost(user: User, study: Study) -> Estimate:
    """What all the study's places cost, with Prolific's fees and VAT."""
    listing = listing_for(user, study)
    reward, places = offer.reward_for(listing), study.workloads.count()
    total = client_of(study.project_id).price(reward, places)
    summary = (
        f"{places:,} places at {money(listing, reward)} cost {money(listing, total)}, "
        "with fees and VAT."
    )
    if may_need_more_raters(study):
        summary += " Each further stage of the search adds places."
    return {"places": places, "reward_cents": reward, "total_cents": total, "summary": summary}


def write_draft(user: User, study: Study) -> None:
    """Make the draft, or bring it up to date."""
    listing = listing_for(user, study)
    require_in_use(listing)
    client = client_of(study.project_id)
    offer.check_pay(study, planned_reward(study))
    now = timezone.now()
    free = Listing.objects.filter(pk=listing.pk, drafting_until__lte=now)
    if not free.update(drafting_until=now + _CLAIM):
        raise QgevalError("The draft is being written already.")
    try:
        listing.refresh_from_db()
        values = _values(client, listing)
        if draft := _existing_draft(client, listing):
            values["filters"] += _added_by_hand(draft, listing, values["filters"])
            remote = client.change_study(listing.remote_id, values)
        else:
            offer.check_nobody_came(study)
            remote = client.create_study(values)
        mirror(listing, remote, drafted_options=options_of(listing).model_dump(), problem="")
    finally:
        store(listing, drafting_until=now)


def _existing_draft(client: Client, listing: Listing) -> RemoteStudy | None:
    if not listing.remote_id:
        return None
    try:
        draft = own_study(client, listing, listing.remote_id)
        mirror(listing, draft)
    except ProlificError as error:
        # The draft was deleted on Prolific.
        if error.status == 404 and not listing.is_published:
            return None
        raise
    if listing.is_published:
        raise QgevalError("The study is published, so its draft can no longer be changed.")
    return draft


def _added_by_hand(
    draft: RemoteStudy, listing: Listing, ours: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The screening that was set on Prolific's site, which an update would otherwise remove."""
    managed = {one["filter_id"] for one in ours}
    if (listing.drafted_options or {}).get("screen_language"):
        managed.add(_LANGUAGE_FILTER)
    return [one for one in draft.filters or () if one.get("filter_id") not in managed]


def _values(client: Client, listing: Listing) -> dict[str, Any]:
    study, options = listing.study, options_of(listing)
    values = {
        "name": offer.title_of(listing),
        "internal_name": study.name,
        "description": linebreaks(offer.description_of(listing), autoescape=True),
        "external_study_url": offer.study_url(study),
        "prolific_id_option": "url_parameters",
        "total_available_places": offer.open_places(study),
        "estimated_completion_time": study.minutes,
        "reward": planned_reward(study),
        "completion_codes": list(offer.completion_codes(study).values()),
        "filters": [
            {"filter_id": name, "selected_values": chosen}
            for name, chosen in _filters(client, listing).items()
            if chosen
        ],
    }
    if options.project:
        values["project"] = options.project
    # A workspace without the feature is never sent its field.
    if options.signed_entry or (listing.drafted_options or {}).get("signed_entry"):
        values["is_external_study_url_secure"] = options.signed_entry
    return values


def _filters(client: Client, listing: Listing) -> dict[str, list[str]]:
    study, filters = listing.study, {}
    if options_of(listing).screen_language:
        language = profile(parse_tag(study.spec.language).language).name
        choice = client.choices(_LANGUAGE_FILTER).get(language)
        if choice is None:
            raise QgevalError(
                f"Prolific offers no screening for {language}. Turn it off in the options."
            )
        filters[_LANGUAGE_FILTER] = [choice]
    if study.spec.recruiting.keep_out_earlier_raters:
        others = Listing.objects.filter(study__project=study.project_id).exclude(pk=listing.pk)
        published = [other for other in others.order_by("pk") if other.is_published]
        filters["previous_studies_blocklist"] = [other.remote_id for other in published]
        # Studies that ran without a token are known only by their raters.
        raters = Rater.objects.filter(
            study__project=study.project_id, panel_id__regex=r"^[0-9a-f]{24}$"
        ).exclude(submission_id="")
        raters = raters.exclude(study__in=[study.pk, *(other.study_id for other in published)])
        filters["custom_blocklist"] = sorted(set(raters.values_list("panel_id", flat=True)))
    return filters
