"""A study's listing on Prolific, and the submissions to it."""

from drf_spectacular.utils import extend_schema
from pydantic import RootModel
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectView, ObjectViewSet
from annotations.api.permissions import IsEditor, IsOwner
from annotations.api.schemas import ONLY_CHANGES
from annotations.models import Project, Study
from annotations.panels.prolific import drafts, listings, review, sync, tokens
from annotations.panels.prolific.descriptions import (
    ListingData,
    SubmissionData,
    describe_listing,
    describe_submission,
    ids_due,
    listed_submissions,
)
from annotations.panels.prolific.settings import Options
from qgeval.specs.base import Spec


class ProlificToken(Spec):
    token: str


class OptionChanges(Options):
    model_config = ONLY_CHANGES


class Link(Spec):
    prolific_id: str


class Return(Spec):
    reason: str


class Rejection(Spec):
    message: str
    confirmed: bool = False


class ParticipantId(RootModel[str]):
    pass


class ProlificTokenView(ObjectView[Project]):
    model = Project
    permission_classes = [IsOwner]

    @extend_schema(request=ProlificToken, responses={204: None})
    def put(self, request: Request, pk: int) -> Response:
        """It is stored encrypted, and never shown again."""
        project = self.get_object()
        tokens.set_token(self.user, project, ProlificToken.parse(request.data).token)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        tokens.remove_token(self.user, self.get_object())
        return Response(status=204)


class ListingViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]

    @extend_schema(responses=ListingData)
    @action(detail=True, url_path="prolific")
    def listing(self, request: Request, pk: int) -> Response:
        return self._answer_with_listing()

    @extend_schema(request=OptionChanges, responses=ListingData)
    @listing.mapping.patch
    def set_options(self, request: Request, pk: int) -> Response:
        listings.set_options(self.user, self.get_object(), request.data)
        return self._answer_with_listing()

    @extend_schema(responses=drafts.Estimate)
    @action(detail=True, url_path="prolific/estimate")
    def estimate(self, request: Request, pk: int) -> Response:
        return Response(drafts.estimate_cost(self.user, self.get_object()))

    @extend_schema(responses=ListingData)
    @action(detail=True, methods=["post"], url_path="prolific/draft")
    def draft(self, request: Request, pk: int) -> Response:
        drafts.write_draft(self.user, self.get_object())
        return self._answer_with_listing()

    @extend_schema(request=Link, responses=ListingData)
    @action(detail=True, methods=["post"], url_path="prolific/link")
    def link(self, request: Request, pk: int) -> Response:
        """Follows a study that was made by hand on Prolific."""
        study = self.get_object()
        listings.link_study(self.user, study, Link.parse(request.data).prolific_id)
        return self._answer_with_listing()

    @extend_schema(responses=ListingData)
    @action(detail=True, methods=["post"], url_path="prolific/sync")
    def sync(self, request: Request, pk: int) -> Response:
        sync.sync_now(self.user, self.get_object())
        return self._answer_with_listing()

    @extend_schema(responses=ListingData)
    @action(detail=True, methods=["post"], url_path="prolific/take-over")
    def take_over(self, request: Request, pk: int) -> Response:
        """Confirms that this restored or imported copy is the one in use."""
        sync.take_over(self.user, self.get_object())
        return self._answer_with_listing()

    def _answer_with_listing(self) -> Response:
        return Response(describe_listing(listings.listing_for(self.user, self.get_object())))


@extend_schema(responses=SubmissionData)
class SubmissionViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]
    lookup_url_kwarg = "name"
    lookup_value_converter = "slug"

    def list(self, request: Request, pk: int) -> Response:
        listing = listings.listing_for(self.user, self.get_object())
        page = self.get_page(listed_submissions(listing))
        return self.get_paginated_response([describe_submission(one) for one in page])

    @extend_schema(request=Return)
    @action(detail=True, methods=["post"], url_path="return")
    def ask_to_return(self, request: Request, pk: int, name: str) -> Response:
        study = self.get_object()
        review.ask_to_return(self.user, study, name, reason=Return.parse(request.data).reason)
        return Response(self._describe(study, name))

    @extend_schema(request=Rejection)
    @action(detail=True, methods=["post"])
    def reject(self, request: Request, pk: int, name: str) -> Response:
        study = self.get_object()
        body = Rejection.parse(request.data)
        review.reject(self.user, study, name, message=body.message, confirmed=body.confirmed)
        return Response(self._describe(study, name))

    def _describe(self, study: Study, name: str) -> SubmissionData:
        (submission,) = review.find_submissions(listings.listing_for(self.user, study), [name])
        return describe_submission(submission)


class ParticipantsDueViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]

    @extend_schema(responses=ParticipantId)
    def list(self, request: Request, pk: int) -> Response:
        """The participants to approve, for Prolific's own form when there is no token."""
        listing = listings.listing_for(self.user, self.get_object())
        return self.get_paginated_response(self.get_page(ids_due(listing)))
