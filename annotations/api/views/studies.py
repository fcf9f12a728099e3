"""Studies."""

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectViewSet, UserView
from annotations.api.parsers import parse_query
from annotations.api.permissions import IsViewer
from annotations.api.schemas import ONLY_CHANGES, in_query
from annotations.domain.descriptions import (
    StudyData,
    StudyDetail,
    describe_studies,
    describe_study,
    describe_study_fully,
)
from annotations.domain.rating.wording import default_wording
from annotations.domain.results.downloads import Download
from annotations.domain.studies import launch, lifecycle
from annotations.models import (
    Project,
    Study,
)
from annotations.views.transfers import (
    datasheet_download,
    export_download,
)
from qgeval.responses.kinds import AnyCriterion
from qgeval.specs.base import Language, Spec
from qgeval.specs.criteria import presets
from qgeval.specs.study import StudySpec
from qgeval.specs.study_tasks import TaskType

_PILOT = OpenApiExample(
    "Pilot",
    {"name": "Pilot", "criteria": ["fluency", {"name": "relevance", "points": 3}]},
    request_only=True,
)


class StudyChanges(StudySpec):
    model_config = ONLY_CHANGES


class MoreRatings(Spec):
    count: int = 1


class PresetsQuery(Spec):
    language: Language = "en"
    task: TaskType = "rating"


class Presets(TypedDict):
    criteria: dict[str, AnyCriterion]
    wording: dict[str, str]


class PresetsView(UserView):
    @extend_schema(parameters=in_query(PresetsQuery), responses=Presets)
    def get(self, request: Request) -> Response:
        """The ready-made criteria, and the texts that a study's `wording` may replace."""
        query = parse_query(request, PresetsQuery)
        wording = dict(default_wording(query.language, query.task))
        return Response(Presets(criteria=presets(query.language), wording=wording))


class ProjectStudiesViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(responses=StudyData)
    def list(self, request: Request, pk: int) -> Response:
        project = self.get_object()
        page = self.get_page(lifecycle.studies_of(project).defer("settings"))
        return self.get_paginated_response(describe_studies(self.user, project, page))

    @extend_schema(request=StudySpec, responses=StudyDetail, examples=[_PILOT])
    def create(self, request: Request, pk: int) -> Response:
        """Makes a draft. Its language is the project's unless given."""
        study = lifecycle.create_study(self.user, self.get_object(), request.data)
        return Response(describe_study_fully(self.user, study), status=201)


class StudyViewSet(ObjectViewSet[Study]):
    model = Study

    @extend_schema(responses=StudyDetail)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(describe_study_fully(self.user, self.get_object()))

    @extend_schema(request=StudyChanges, responses=StudyDetail)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Changes a draft. `recruiting` and `wording` are merged; a list is replaced."""
        study = lifecycle.edit_study(self.user, self.get_object(), request.data)
        return Response(describe_study_fully(self.user, study))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Deletes a draft, or imported ratings."""
        lifecycle.delete_study(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"], permission_classes=[IsViewer])
    def preview(self, request: Request, pk: int) -> Response:
        """Gives a new study, whose link shows what raters will see."""
        return self._answer_with(launch.preview_study(self.user, self.get_object()))

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"])
    def launch(self, request: Request, pk: int) -> Response:
        return self._answer_with(launch.launch_study(self.user, self.get_object()))

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: int) -> Response:
        return self._answer_with(lifecycle.move_study(self.user, self.get_object(), "pause"))

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: int) -> Response:
        return self._answer_with(lifecycle.move_study(self.user, self.get_object(), "resume"))

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: int) -> Response:
        return self._answer_with(lifecycle.move_study(self.user, self.get_object(), "close"))

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"], url_path="open-all")
    def open_all(self, request: Request, pk: int) -> Response:
        return self._answer_with(lifecycle.open_all_places(self.user, self.get_object()))

    @extend_schema(responses=StudyData)
    @action(detail=True, methods=["post"])
    def clone(self, request: Request, pk: int) -> Response:
        """Gives a new draft with the same settings."""
        return self._answer_with(lifecycle.clone_study(self.user, self.get_object()))

    @extend_schema(request=MoreRatings, responses=StudyData)
    @action(detail=True, methods=["post"], url_path="add-ratings")
    def add_ratings(self, request: Request, pk: int) -> Response:
        """Adds places for `count` more ratings of every item."""
        study = self.get_object()
        body = MoreRatings.parse(request.data)
        return self._answer_with(launch.add_ratings(self.user, study, count=body.count))

    @extend_schema(parameters=in_query(Download), responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def export(self, request: Request, pk: int) -> HttpResponseBase:
        return export_download(self.user, self.get_object(), parse_query(request, Download))

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def datasheet(self, request: Request, pk: int) -> HttpResponseBase:
        """The Human Evaluation Datasheet, from the study's design."""
        return datasheet_download(self.user, self.get_object())

    def _answer_with(self, study: Study) -> Response:
        return Response(describe_study(self.user, study))
