"""A team's annotators, and the adjudication of their disagreements."""

from typing import Any

from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectViewSet
from annotations.api.permissions import IsEditor
from annotations.domain.team import adjudication, annotators
from annotations.domain.team.annotators import AnnotatorChoice, NewAnnotator, Reassignment
from annotations.domain.team.descriptions import (
    AnnotatorData,
    ReviewData,
    describe_annotators,
    describe_review,
)
from annotations.domain.team.own_numbers import OwnNumber, task_seen_as
from annotations.models import Rater, Study, TeamTask
from qgeval.specs.base import Spec

_NEW = OpenApiExample("New annotator", {"name": "Lena"}, request_only=True)
_MOVE = OpenApiExample("Move", {"source": "Maria", "target": "Omar"}, request_only=True)
_CHOICE = OpenApiExample("Annotator", {"annotator": "Maria"}, request_only=True)
_FINAL = OpenApiExample("Final", {"responses": {"fluency": 4}}, request_only=True)
_SHOW = OpenApiParameter("show", enum=adjudication.SELECTIONS, default="unsettled")
_OWN_NUMBER = (
    OpenApiParameter("annotator", description="With `number`, lists only the task that they see."),
    OpenApiParameter("number", int, description="A task number as that annotator sees it."),
)


class FinalResponses(Spec):
    responses: dict[str, Any] = Field(
        {}, description="By criterion. Those on which the annotators agree may be left out."
    )
    like: str = Field("", description="An annotator, whose responses fill in the rest.")


class Shown(Spec):
    show: adjudication.Selection = "unsettled"


class Moved(TypedDict):
    moved: int


class TeamViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]

    @extend_schema(responses=AnnotatorData)
    def list(self, request: Request, pk: int) -> Response:
        """The annotators, with their personal links and their progress."""
        rows = describe_annotators(self.user, _team_study(self))
        return self.get_paginated_response(self.get_page(rows))

    @extend_schema(request=NewAnnotator, responses={201: AnnotatorData}, examples=[_NEW])
    @action(detail=False, methods=["post"], url_path="add-annotator")
    def add_annotator(self, request: Request, pk: int) -> Response:
        rater = annotators.add_annotator(self.user, _team_study(self), values=request.data)
        return Response(self._describe(rater), status.HTTP_201_CREATED)

    @extend_schema(request=Reassignment, responses=Moved, examples=[_MOVE])
    @action(detail=False, methods=["post"])
    def reassign(self, request: Request, pk: int) -> Response:
        """Moves tasks that `source` has not begun and that `target` lacks."""
        moved = annotators.reassign_tasks(self.user, _team_study(self), values=request.data)
        return Response(Moved(moved=moved))

    @extend_schema(request=AnnotatorChoice, responses=AnnotatorData, examples=[_CHOICE])
    @action(detail=False, methods=["post"], url_path="replace-link")
    def replace_link(self, request: Request, pk: int) -> Response:
        """Gives an annotator a new link. The earlier one stops working, and their work stays."""
        rater = annotators.replace_link(self.user, _team_study(self), values=request.data)
        return Response(self._describe(rater))

    def _describe(self, rater: Rater) -> AnnotatorData:
        return describe_annotators(self.user, _team_study(self))[rater.number - 1]


class StudyAdjudicationViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]

    @extend_schema(parameters=[_SHOW, *_OWN_NUMBER], responses=ReviewData)
    def list(self, request: Request, pk: int) -> Response:
        """The disagreements that wait for an editor, or else the flagged or adjudicated tasks."""
        study = _team_study(self)
        selection = Shown.parse({"show": request.query_params.get("show", "unsettled")}).show
        query = request.query_params
        if seen := {name: query[name] for name in OwnNumber.model_fields if name in query}:
            found = task_seen_as(self.user, study, OwnNumber.parse(seen))
            tasks = study.team_tasks.filter(pk=found.pk).order_by("number")
        else:
            tasks = adjudication.tasks_to_review(self.user, study, selection)
        reviews = adjudication.reviews_of(study, [one.pk for one in self.get_page(tasks)])
        return self.get_paginated_response([describe_review(review) for review in reviews])


class AdjudicationViewSet(ObjectViewSet[TeamTask]):
    model = TeamTask
    permission_classes = [IsEditor]

    @extend_schema(responses=ReviewData)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(describe_review(adjudication.review_task(self.user, self.get_object())))

    @extend_schema(request=FinalResponses, responses=ReviewData, examples=[_FINAL])
    def update(self, request: Request, pk: int) -> Response:
        """Records the final responses. The annotators' own stay as they are."""
        team_task = self.get_object()
        final = FinalResponses.parse(request.data)
        adjudication.record_responses(self.user, team_task, final.responses, like=final.like)
        return self.retrieve(request, pk)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Removes the final responses."""
        adjudication.remove_final(self.user, self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


def _team_study(view: ObjectViewSet[Study]) -> Study:
    return annotators.find_team_study(view.user, view.get_object().pk)
