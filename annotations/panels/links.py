"""Reading who arrives from the link's parameters, and sending them back with a code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from annotations.domain.database import digest
from annotations.domain.rating.launched import LaunchedStudy, launched_study
from annotations.domain.rating.raters import Entrant, TurnedAway
from annotations.models import Rater, Study
from annotations.panels.prolific import entry as prolific

# Excludes the braces and per cent signs of a placeholder that a panel failed to expand.
PANEL_ID = re.compile(r"[\w.@:+=-]{1,200}", re.ASCII)


@dataclass(frozen=True)
class Exit:
    code: str = ""
    url: str = ""


def identify(study: Study, parameters: Mapping[str, str]) -> Entrant:
    """Raises `TurnedAway` if the link does not say what the study's panel must say."""
    recruiting = launched_study(study.pk).spec.recruiting
    if recruiting.panel == "link":
        return Entrant()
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
    completed = outcome in ("finished", "failed_attention")
    if recruiting.panel in ("link", "invitations"):
        return Exit(personal_code(rater) if rater and completed else "")
    if recruiting.panel == "prolific":
        code = study.codes.get(prolific.code_name(outcome, rater), "")
        return Exit(code, prolific.EXIT_URL + code if code else "")
    code = study.codes.get(outcome, "")
    address = recruiting.return_url if completed else recruiting.exit_url
    return Exit(code, address.replace("{id}", quote(panel_id, safe="")).replace("{code}", code))


def personal_code(rater: Rater) -> str:
    """With no panel to vouch for them, a rater shows this code to be paid."""
    return digest(rater.key)[:8].upper()


def _checked(panel_id: str | None) -> str:
    if not PANEL_ID.fullmatch(panel_id or ""):
        raise TurnedAway("refused")
    return str(panel_id)
