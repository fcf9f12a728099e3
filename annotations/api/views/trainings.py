"""Training runs."""

from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import Field, Json
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectViewSet
from annotations.api.parsers import File, JSONParser, form_values
from annotations.domain.descriptions import TrainingData, describe_training
from annotations.domain.jobs import job_control
from annotations.domain.training import trainings
from annotations.models import Project, Training
from annotations.views.transfers import uploads_of
from qgeval.specs.base import Spec
from qgeval.specs.training import TrainingSettings

_FINE_TUNING = OpenApiExample(
    "Fine-tuning",
    {"name": "fine-tuned", "settings": {"model": "google-t5/t5-small"}},
    request_only=True,
)


class NewTraining(Spec):
    name: str = ""
    settings: TrainingSettings


class TrainingForm(Spec):
    name: str = ""
    settings: Json[TrainingSettings] = Field(description="The settings, as JSON text.")
    file: tuple[File, ...] = Field((), max_length=1, description="Question pairs, for `qpp`.")


class TrainingDetail(TrainingData):
    """Each curve lists epochs with their values."""

    curves: dict[str, list[tuple[float, float]]]


class ProjectTrainingsViewSet(ObjectViewSet[Project]):
    model = Project
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(responses=TrainingData)
    def list(self, request: Request, pk: int) -> Response:
        rows = self.get_object().trainings.select_related("job").defer("seen")
        page = self.get_page(rows.order_by("pk"))
        served = job_control.served_queues()
        return self.get_paginated_response([describe_training(one, served) for one in page])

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
        pairs = next(iter(uploads_of(request.FILES)), None)
        training = trainings.start_training(
            self.user, project, name=body.name, values=body.settings, pairs=pairs
        )
        return Response(describe_training(training), status=202)


class TrainingViewSet(ObjectViewSet[Training]):
    model = Training

    @extend_schema(responses=TrainingDetail)
    def retrieve(self, request: Request, pk: int) -> Response:
        training = self.get_object()
        curves = trainings.curves_of(training)
        return Response(TrainingDetail(**describe_training(training), curves=curves))
