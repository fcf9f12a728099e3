"""A study's raters, their remarks, and their personal links."""

from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectView, ObjectViewSet
from annotations.api.permissions import IsEditor
from annotations.domain.accounts.access import find_launched
from annotations.domain.rating import exclusions, leaving
from annotations.domain.rating.rater_status import assignment_of
from annotations.domain.results import dashboard, remarks
from annotations.domain.results.dashboard import RaterRow
from annotations.domain.studies import invitations
from annotations.models import Rater, Study
from annotations.panels.links import completion_code, personal_code
from qgeval.specs.base import Spec

_EXCLUSION = OpenApiExample("Exclusion", {"reason": "Failed the checks"}, request_only=True)
_INVITEES = OpenApiExample("Invitees", {"names": ["Maria", "Omar"]}, request_only=True)


class Exclusion(Spec):
    reason: str


class Invitees(Spec):
    names: tuple[str, ...]


class RaterDetail(RaterRow):
    """`who` is their panel's id, or else their code. An answer is [page, question, answer]."""

    who: str
    # Empty until they finish, and where a panel gives out the codes.
    completion_code: str
    answers: list[list[Any]]


class PersonalLink(TypedDict):
    name: str
    link: str


class StudyRatersViewSet(ObjectViewSet[Study]):
    model = Study

    @extend_schema(responses=RaterRow)
    def list(self, request: Request, pk: int) -> Response:
        study = find_launched(self.user, pk)
        page = self.get_page(dashboard.raters_of(study))
        return self.get_paginated_response(dashboard.describe_raters(study, page))


class RaterViewSet(ObjectViewSet[Rater]):
    model = Rater
    permission_classes = [IsEditor]

    @extend_schema(responses=RaterDetail)
    def retrieve(self, request: Request, pk: int) -> Response:
        rater = self.get_object()
        who = rater.panel_id or personal_code(rater)
        assignment = assignment_of(rater)
        answers = assignment.answers if assignment else []
        row, code = _describe_rater(rater), completion_code(rater)
        return Response(RaterDetail(**row, who=who, completion_code=code, answers=answers))

    @extend_schema(request=Exclusion, responses=RaterRow, examples=[_EXCLUSION])
    @action(detail=True, methods=["post"])
    def exclude(self, request: Request, pk: int) -> Response:
        """Leaves them out of the results, and reopens their place."""
        rater = self.get_object()
        exclusions.exclude_rater(self.user, rater, reason=Exclusion.parse(request.data).reason)
        return Response(_describe_rater(self.get_object()))

    @extend_schema(responses=RaterRow)
    @action(detail=True, methods=["post"])
    def reinstate(self, request: Request, pk: int) -> Response:
        """Undoes an exclusion, or else the rater's own stop."""
        exclusions.reinstate_rater(self.user, self.get_object())
        return Response(_describe_rater(self.get_object()))

    @extend_schema(responses=RaterRow)
    @action(detail=True, methods=["post"])
    def erase(self, request: Request, pk: int) -> Response:
        """Erases all that they entered, for good."""
        leaving.erase_rater(self.user, self.get_object())
        return Response(_describe_rater(self.get_object()))


class StudyRemarksViewSet(ObjectViewSet[Study]):
    model = Study

    @extend_schema(responses=remarks.Remark)
    def list(self, request: Request, pk: int) -> Response:
        """Raters' comments on questions, reports of broken items, and closing feedback."""
        page = self.get_page(remarks.remarks_of(find_launched(self.user, pk)))
        return self.get_paginated_response(remarks.describe_remarks(page))


class PersonalLinksViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]

    @extend_schema(responses=PersonalLink)
    def list(self, request: Request, pk: int) -> Response:
        by_name = invitations.invitation_links(self.user, self.get_object())
        links = [PersonalLink(name=name, link=link) for name, link in by_name.items()]
        return self.get_paginated_response(self.get_page(links))


class InviteRatersView(ObjectView[Study]):
    model = Study

    @extend_schema(request=Invitees, responses=dict[str, str], examples=[_INVITEES])
    def post(self, request: Request, pk: int) -> Response:
        """Makes a personal link for each new name, and gives all the study's links by name."""
        study = self.get_object()
        invitations.invite(self.user, study, Invitees.parse(request.data).names)
        return Response(invitations.invitation_links(self.user, study))


def _describe_rater(rater: Rater) -> RaterRow:
    return dashboard.describe_raters(rater.study, [rater])[0]
