"""What participants are offered. It all follows from the study, and needs no token."""

from typing import Any

from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.pay import planned_reward
from annotations.domain.studies.lifecycle import entry_link, links_are_local
from annotations.models import Study
from annotations.models.prolific import Listing
from annotations.panels.prolific.listings import options_of
from annotations.panels.prolific.settings import environment
from qgeval.errors import QgevalError

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
# Each code's type, and the reason for a return if it asks for one. No code approves by itself.
CODES = {
    "finished": ("COMPLETED", ""),
    "failed_attention": ("FAILED_ATTENTION_CHECK", ""),
    "no_consent": ("NO_CONSENT", "Did not consent, or chose to stop"),
    "failed_comprehension": ("OTHER", "Did not pass the comprehension check in two attempts"),
    "no_work": ("OTHER", "No work was available"),
}


def study_url(study: Study) -> str:
    return entry_link(study) + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)


def completion_codes(study: Study) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "code": study.codes[name],
            "code_type": kind,
            "actions": [
                {"action": "REQUEST_RETURN", "return_reason": reason}
                if reason
                else {"action": "MANUALLY_REVIEW"}
            ],
        }
        for name, (kind, reason) in CODES.items()
    }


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


def check_pay(study: Study, reward: int) -> None:
    currency, floors = study.spec.recruiting.currency, environment().fair_pay
    least, hourly = floors[currency][0], _hourly(study, reward)
    if hourly < least:
        raise QgevalError(
            f"The pay is {hourly:.2f} {currency} an hour, and Prolific's minimum is {least:.2f}. "
            "Clone the study and raise its pay."
        )


def cautions(listing: Listing) -> list[str]:
    """What to know before spending money."""
    study, reward, found = listing.study, reward_for(listing), []
    try:
        check_pay(study, reward)
    except QgevalError as error:
        found.append(str(error))
    else:
        currency = study.spec.recruiting.currency
        if _hourly(study, reward) < (advised := environment().fair_pay[currency][1]):
            found.append(f"Prolific recommends at least {advised:.2f} {currency} an hour.")
    if links_are_local():
        found.append(
            "The study's link works only on the server itself, so participants cannot open it. "
            "Set QGEVAL_BASE_URL to a public address."
        )
    return found


def _hourly(study: Study, reward: int) -> float:
    return round(reward * 60 / study.minutes / 100, 6)
