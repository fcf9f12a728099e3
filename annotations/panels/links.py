"""Reading who arrives from the link's parameters, and sending them back with a code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from annotations.domain.database import digest
from annotations.domain.rating.joining import Entrant, TurnedAway
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.models import Rater, Study
from annotations.panels.prolific import entry as prolific

# Excludes the braces and per cent signs of a placeholder that a panel failed to expand.
PANEL_ID = re.compile(r"[\w.@:+=-]{1,200}", re.ASCII)


@dataclass(frozen=True)
class Exit:
    code: str = ""
    url: str = ""
    is_completion: bool = False


def identify(study: Study, parameters: Mapping[str, str]) -> Entrant:
    """Raises `TurnedAway` if the link does not say what the study's panel must say."""
    recruiting = launched_study(study.pk).spec.recruiting
    if recruiting.panel == "link":
        return Entrant()
    if recruiting.panel == "team":
        raise TurnedAway("refused")
    if recruiting.panel == "prolific":
        return prolific.admit(study, parameters)
    if recruiting.panel == "invitations":
        code = _checked(parameters.get("invitation"))
        if (invitation := study.invitations.filter(code=code).first()) is None:
            raise TurnedAway("refused")
        return Entrant(invitation.name)
    return Entrant(_checked(parameters.get(recruiting.id_parameter)))


def exit_for(study: LaunchedStudy, outcome: str, panel_id: str, rater: Rater | None = None) -> Exit:
    """`outcome` is one of `launch.CODE_NAMES`, or anything else for leaving without a code."""
    recruiting = study.spec.recruiting
    completed = rater is not None and rater.finished_at is not None
    if completed and outcome == "withdrawn":
        # They did the work, so they are paid for it.
        outcome = "finished"
    if recruiting.panel in ("link", "invitations"):
        return Exit(completion_code(rater) if rater else "", is_completion=completed)
    if recruiting.panel == "prolific":
        code = study.codes.get(prolific.code_name(outcome, rater), "")
        return Exit(code, prolific.EXIT_URL + code if code else "", completed)
    code = study.codes.get(outcome, "")
    address = recruiting.return_url if completed else recruiting.exit_url
    address = address.replace("{id}", quote(panel_id, safe="")).replace("{code}", code)
    return Exit(code, address, completed)


def personal_code(rater: Rater) -> str:
    return digest(rater.key)[:8].upper()


def completion_code(rater: Rater) -> str:
    """With no panel to vouch for them, a rater who has finished shows this code to be paid."""
    panel = launched_study(rater.study_id).spec.recruiting.panel
    is_due = rater.finished_at is not None and panel in ("link", "invitations")
    return personal_code(rater) if is_due else ""


def _checked(panel_id: str | None) -> str:
    if not PANEL_ID.fullmatch(panel_id or ""):
        raise TurnedAway("refused")
    return str(panel_id)
