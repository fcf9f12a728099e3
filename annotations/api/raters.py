"""A study's raters, their remarks, and their personal links."""

from typing import Any

from typing_extensions import TypedDict

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.accounts.access import find_launched
from annotations.domain.rating import raters
from annotations.domain.rating.rater_status import assignment_of
from annotations.domain.results import dashboard
from annotations.domain.results.dashboard import RaterRow
from annotations.domain.studies import invitations
from annotations.models import Rater, Role, Step, Study
from annotations.panels.links import personal_code
from qgeval.specs.base import Spec

route = Routes("Raters")


class Exclusion(Spec):
    reason: str


class Invitees(Spec):
    names: tuple[str, ...]


class RaterDetail(RaterRow):
    """`who` is their panel's id, or else their code. An answer is [page, question, answer]."""

    who: str
    answers: list[list[Any]]


class Remark(TypedDict):
    rater: str
    question: str
    comment: str
    broken: bool


class PersonalLink(TypedDict):
    name: str
    link: str


@route("GET studies/<int:pk>/raters/")
def list_raters(call: Call, study: Study) -> Page[RaterRow]:
    rows = dashboard.raters_of(find_launched(call.user, study.pk))
    return call.page(rows, lambda shown: dashboard.describe_raters(study, shown))


@route("GET raters/<int:pk>/", Role.EDITOR)
def get_rater(call: Call, rater: Rater) -> RaterDetail:
    who, assignment = rater.panel_id or personal_code(rater), assignment_of(rater)
    return RaterDetail(**_row(rater), who=who, answers=assignment.answers if assignment else [])


@route("POST raters/<int:pk>/exclude/", body=Exclusion, example={"reason": "Failed the checks"})
def exclude_rater(call: Call, rater: Rater) -> RaterRow:
    """Leaves them out of the results, and reopens their place."""
    raters.exclude_rater(call.user, rater, reason=Exclusion.parse(call.body).reason)
    return _row(rater)


@route("POST raters/<int:pk>/reinstate/")
def reinstate_rater(call: Call, rater: Rater) -> RaterRow:
    raters.reinstate_rater(call.user, rater)
    return _row(rater)


@route("POST raters/<int:pk>/erase/")
def erase_rater(call: Call, rater: Rater) -> RaterRow:
    """Erases all that they entered, for good."""
    raters.erase_rater(call.user, rater)
    return _row(rater)


@route("GET studies/<int:pk>/remarks/")
def list_remarks(call: Call, study: Study) -> Page[Remark]:
    """Raters' comments on questions, and their reports of broken items."""
    return call.page_of_each(dashboard.remarks_of(find_launched(call.user, study.pk)), _remark)


@route("GET studies/<int:pk>/links/", Role.EDITOR)
def list_personal_links(call: Call, study: Study) -> Page[PersonalLink]:
    links = list(invitations.invitation_links(call.user, study).items())
    return call.page_of_each(links, lambda one: PersonalLink(name=one[0], link=one[1]))


@route("GET studies/<int:pk>/invitations/", Role.EDITOR, deprecated=True)
def get_personal_links(call: Call, study: Study) -> dict[str, str]:
    """All of `links/` at once, by name."""
    return invitations.invitation_links(call.user, study)


@route("POST studies/<int:pk>/invitations/", body=Invitees, example={"names": ["Maria", "Omar"]})
def invite_raters(call: Call, study: Study) -> dict[str, str]:
    """Makes a personal link for each new name, and gives all the study's links by name."""
    invitations.invite(call.user, study, Invitees.parse(call.body).names)
    return invitations.invitation_links(call.user, study)


def _row(rater: Rater) -> RaterRow:
    return dashboard.describe_raters(rater.study, [Rater.objects.get(pk=rater.pk)])[0]


def _remark(step: Step) -> Remark:
    return Remark(
        rater=step.assignment.rater.pseudonym,
        question=step.question.text if step.question else "",
        comment=step.comment,
        broken=step.broken,
    )
