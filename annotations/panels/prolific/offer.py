"""What participants are offered. It all follows from the study, and needs no token."""

from typing import Any, NamedTuple

from annotations.domain.rating import places
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.pay import planned_reward
from annotations.domain.studies.lifecycle import entry_link, links_are_local
from annotations.models import Study
from annotations.models.prolific import Listing
from annotations.panels.prolific.listings import options_of
from annotations.panels.prolific.settings import environment
from qgeval.errors import QgevalError

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


class Code(NamedTuple):
    code_type: str
    # Set where entering the code asks the participant to return their submission.
    return_reason: str = ""


# No code approves by itself.
CODES = {
    "finished": Code("COMPLETED"),
    "failed_attention": Code("FAILED_ATTENTION_CHECK"),
    "no_consent": Code("NO_CONSENT", "Did not consent, or chose to stop"),
    "failed_comprehension": Code("OTHER", "Did not pass the comprehension check in two attempts"),
    "no_work": Code("OTHER", "No work was available"),
}


def study_url(study: Study) -> str:
    return entry_link(study) + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)


def completion_codes(study: Study) -> dict[str, dict[str, Any]]:
    codes = {}
    for name, code in CODES.items():
        action = {"action": "MANUALLY_REVIEW"}
        if code.return_reason:
            action = {"action": "REQUEST_RETURN", "return_reason": code.return_reason}
        codes[name] = {"code": study.codes[name], "code_type": code.code_type, "actions": [action]}
    return codes


def title_of(listing: Listing) -> str:
    return options_of(listing).title or launched_study(listing.study_id).wording["title"]


def description_of(listing: Listing) -> str:
    study = launched_study(listing.study_id)
    opening = study.wording["consent"].split("\n\n")[0].replace("{minutes}", str(study.minutes))
    return options_of(listing).description or opening


def reward_for(listing: Listing) -> int:
    return listing.reward if listing.remote_id else planned_reward(listing.study)


def open_places(study: Study) -> int:
    total = study.workloads.count()
    return min(study.open_places or total, total)


def check_nobody_came(study: Study) -> None:
    """A second study on Prolific would buy places that are filled already."""
    if places.holders(study.pk).filter(rater__finished_at__isnull=False).exists():
        raise QgevalError(
            "Participants have finished this study, so it is on Prolific already. Link that study "
            "here. If they were only your own trials, exclude them under Raters."
        )


def check_currency(listing: Listing) -> None:
    planned = listing.study.spec.recruiting.currency
    if not listing.currency:
        raise QgevalError(
            "Prolific does not say which currency its workspace pays in. Name a project in the "
            "options whose workspace's balance you may see, and update the draft."
        )
    if listing.currency != planned:
        raise QgevalError(
            f"The workspace on Prolific pays in {listing.currency}, but the study's pay is in "
            f"{planned}. Clone the study and change its currency."
        )


def check_pay(study: Study, reward: int) -> None:
    currency = study.spec.recruiting.currency
    least = environment().fair_pay[currency].least
    hourly = _hourly(study, reward)
    if hourly < least:
        raise QgevalError(
            f"The pay is {hourly:.2f} {currency} an hour, and Prolific's minimum is {least:.2f}. "
            "Clone the study and raise its pay."
        )


def cautions(listing: Listing) -> list[str]:
    """What to know before spending money."""
    study = listing.study
    reward = reward_for(listing)
    currency = study.spec.recruiting.currency
    found = []
    if listing.currency not in ("", currency):
        found.append(f"The pay was planned in {currency}, but Prolific pays {listing.currency}.")
    try:
        check_pay(study, reward)
    except QgevalError as error:
        found.append(str(error))
    else:
        advised = environment().fair_pay[currency].recommended
        if _hourly(study, reward) < advised:
            found.append(f"Prolific recommends at least {advised:.2f} {currency} an hour.")
    if links_are_local():
        found.append(
            "The study's link works only on the server itself, so participants cannot open it. "
            "Set QGEVAL_BASE_URL to a public address."
        )
    return found


def _hourly(study: Study, reward: int) -> float:
    return round(reward * 60 / study.minutes / 100, 6)
