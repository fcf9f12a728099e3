from collections.abc import Iterable

from django.contrib.auth.models import User

from annotations.domain.accounts.access import require
from annotations.domain.studies.lifecycle import entry_link
from annotations.models import Invitation, Study
from qgeval.errors import QgevalError

LONGEST_NAME = 200
MOST_AT_ONCE = 5000


def invite(user: User, study: Study, names: Iterable[str]) -> None:
    """Make a personal link for each name. A name that is invited already keeps its link."""
    require(user, study.project)
    if study.launched_at is None or study.spec.recruiting.panel != "invitations":
        raise QgevalError("Only a launched study that recruits by invitations has personal links.")
    wanted = list(dict.fromkeys(filter(None, map(str.strip, names))))
    if not 0 < len(wanted) <= MOST_AT_ONCE:
        raise QgevalError(f"Give 1 to {MOST_AT_ONCE:,} names, one a line.")
    if not all(len(name) <= LONGEST_NAME and name.isprintable() for name in wanted):
        raise QgevalError(f"A name has at most {LONGEST_NAME} printable characters.")
    invitations = [Invitation(study=study, name=name) for name in wanted]
    Invitation.objects.bulk_create(invitations, ignore_conflicts=True)


def invitation_links(user: User, study: Study) -> dict[str, str]:
    require(user, study.project)
    rows = study.invitations.order_by("pk").values_list("name", "code")
    return {name: f"{entry_link(study)}?invitation={code}" for name, code in rows}
