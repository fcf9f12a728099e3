"""Training runs."""

from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import Field, Json
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectView, ObjectViewSet
from annotations.api.parsers import File, JSONParser, form_values, parse_query
from annotations.api.schemas import in_query
from annotations.domain.descriptions import Data, JobData, describe_job, shaped
from annotations.domain.jobs import job_control
from annotations.domain.training import deletion, from_study, trainings
from annotations.models import Project, Study, Training
from annotations.views.training_files import (
    JSON_LINES,
    curves_download,
    pairs_download,
    training_uploads,
)
from qgeval.specs.base import Spec
from qgeval.specs.preferences import PairSettings, StudyTrainingSettings
from qgeval.specs.training import TrainingSettings

_FINE_TUNING = OpenApiExample(
    "Fine-tuning",
    {"name": "fine-tuned", "settings": {"model": "google-t5/t5-small"}},
    request_only=True,
)


class TrainingData(TypedDict):
    """The fields from `study` on are for a run on a study's preferences."""

    id: int
    name: str
    model: str
    settings: Annotated[Data, shaped(TrainingSettings)]
    job: JobData
    split: str
    result: Data | None
    system: int | None
    base: int | None
    study: int | None
    next_study: int | None
    pairs: str
    outdated: bool
    rater_withdrew: bool


class NewTraining(Spec):
    name: str = ""
    settings: TrainingSettings


class TrainingForm(Spec):
    name: str = ""
    settings: Json[TrainingSettings] = Field(description="The settings, as JSON text.")
    file: tuple[File, ...] = Field(
        (), max_length=1, description="Preferences for `dpo`, or question pairs for `qpp`."
    )
    validation: tuple[File, ...] = Field((), max_length=1, description="An official split.")
    test: tuple[File, ...] = Field((), max_length=1, description="An official split.")


class TrainingDetail(TrainingData):
    """Each curve lists epochs with their values."""

    curves: dict[str, list[tuple[float, float]]]


class ProjectTrainingsViewSet(ObjectViewSet[Project]):
    model = Project
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(responses=TrainingData)
    def list(self, request: Request, pk: int) -> Response:
        return _listed(self, self.get_object().trainings.all())

    @extend_schema(
        request={JSONParser.media_type: NewTraining, MultiPartParser.media_type: TrainingForm},
        responses={202: TrainingData},
        examples=[_FINE_TUNING],
    )
    def create(self, request: Request, pk: int) -> Response:
        project = self.get_object()
        body: NewTraining | TrainingForm
        if request.content_type.startswith(MultiPartParser.media_type):
            body = TrainingForm.parse(form_values(request, TrainingForm))
        else:
            body = NewTraining.parse(request.data)
        training = trainings.start_training(
            self.user,
            project,
            name=body.name,
            values=body.settings,
            **training_uploads(request.FILES),
        )
        return Response(_describe(training), status=202)


class StudyTrainingsViewSet(ObjectViewSet[Study]):
    model = Study

    @extend_schema(responses=TrainingData)
    def list(self, request: Request, pk: int) -> Response:
        return _listed(self, self.get_object().trainings.all())

    @extend_schema(request=StudyTrainingSettings, responses={202: TrainingData})
    def create(self, request: Request, pk: int) -> Response:
        """Trains on a finished study's preferences, and then drafts `next_study`.

        The same call again gives the same training, unless the responses have changed.
        """
        study = self.get_object()
        training = from_study.train_from_study(self.user, study, request.data)
        return Response(_describe(training), status=202)


class StudyPreferencesView(ObjectView[Study]):
    model = Study

    @extend_schema(parameters=in_query(PairSettings), responses={(200, JSON_LINES): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """Pairs of a chosen and a rejected question, as TRL reads them."""
        study = self.get_object()
        return pairs_download(self.user, study, parse_query(request, PairSettings))


class TrainingViewSet(ObjectViewSet[Training]):
    model = Training

    @extend_schema(responses=TrainingDetail)
    def retrieve(self, request: Request, pk: int) -> Response:
        training = self.get_object()
        curves = trainings.curves_of(training)
        return Response(TrainingDetail(**_describe(training), curves=curves))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Also deletes its model, and the systems that generate for its test inputs."""
        deletion.delete_training(self.user, self.get_object())
        return Response(status=204)


class TrainingCurvesView(ObjectView[Training]):
    model = Training

    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A figure of the validation figures at each epoch."""
        return curves_download(self.user, self.get_object())


def _describe(training: Training, served: set[str] | None = None) -> TrainingData:
    return TrainingData(
        id=training.pk,
        name=training.name,
        model=training.model_name,
        settings=training.job.settings,
        job=describe_job(training.job, served),
        split=training.split,
        result=training.result,
        system=training.system_id,
        base=training.base_id,
        study=training.study_id,
        next_study=training.next_study_id,
        pairs=training.pairs_summary,
        outdated=training.outdated,
        rater_withdrew=training.rater_withdrew,
    )


def _listed(view: ObjectViewSet[Any], rows: QuerySet[Training]) -> Response:
    page = view.get_page(rows.select_related("job").defer("seen").order_by("pk"))
    served = job_control.served_queues()
    return view.get_paginated_response([_describe(one, served) for one in page])
