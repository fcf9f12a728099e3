"""Scoring, and what there is to score and generate with."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectView, ObjectViewSet
from annotations.api.parsers import parse_query
from annotations.api.permissions import IsEditor, IsViewer
from annotations.api.schemas import in_query
from annotations.domain.descriptions import (
    JobData,
    describe_job,
)
from annotations.domain.items import scores
from annotations.domain.items.model_names import learned_metrics, trained_models
from annotations.domain.results import comparisons
from annotations.models import (
    Project,
)
from annotations.views.transfers import comparison_download
from qgeval.judging.cost import Cost
from qgeval.specs.base import Spec
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.metrics import available_metrics
from qgeval.specs.operator import endpoint_names, model_folders
from qgeval.specs.scoring import ScoringSettings

_OVERLAP = OpenApiExample("Overlap", {"metrics": ["bleu4", "rouge_l"]}, request_only=True)
_JUDGE = OpenApiExample(
    "Judge",
    {"metrics": ["judge"], "judge": "google/flan-t5-small", "criteria": ["fluency"]},
    request_only=True,
)


class Scoring(scores.Scope, ScoringSettings):
    """The language is the project's unless given. `study` lends the judge its criteria."""


class MetricName(Spec):
    metric: str


class MetricSummary(MetricInfo):
    """`means` are by system, over kept items. `counts` says how many are behind each.

    `missing` counts scores by why they have no value, and `unscored` each system's kept items that
    have no score under this signature.
    """

    name: str
    scored: int
    means: dict[str, float]
    counts: dict[str, int]
    missing: dict[str, int]
    unscored: dict[str, int]
    has_other_signatures: bool


class ComparisonData(TypedDict):
    """`job` is null if the present scores are not compared. `files` fills once it is done."""

    job: JobData | None
    files: list[str]


class ProjectChoices(TypedDict):
    """Each metric's description, and the models that may be named besides the hub's."""

    metrics: dict[str, str]
    models: list[str]


class ProjectMetricsViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(responses=MetricSummary)
    def list(self, request: Request, pk: int) -> Response:
        """The metrics that the project has scores of."""
        page = self.get_page(scores.score_summary(self.get_object()))
        return self.get_paginated_response([MetricSummary.model_validate(one) for one in page])


class ScoresView(ObjectView[Project]):
    model = Project

    @extend_schema(request=Scoring, responses={202: JobData}, examples=[_OVERLAP])
    def post(self, request: Request, pk: int) -> Response:
        job = scores.start_scoring(self.user, self.get_object(), request.data)
        return Response(describe_job(job), status=202)

    @extend_schema(parameters=in_query(MetricName), responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        project = self.get_object()
        scores.delete_metric(self.user, project, parse_query(request, MetricName).metric)
        return Response(status=204)


class ComparisonView(ObjectView[Project]):
    model = Project
    permission_classes = [IsViewer]

    @extend_schema(responses=ComparisonData)
    def get(self, request: Request, pk: int) -> Response:
        """The systems compared on the metrics."""
        return Response(_described(comparisons.current_comparison(self.get_object())))

    @extend_schema(request=None, responses={202: ComparisonData})
    def post(self, request: Request, pk: int) -> Response:
        """Compares the systems, unless that is done or under way for the present scores."""
        comparison = comparisons.start_comparison(self.user, self.get_object())
        return Response(_described(comparison), status=202)


class ComparisonFileView(ObjectView[Project]):
    model = Project

    @extend_schema(
        operation_id="projects_comparison_file_retrieve", responses={(200, "*/*"): OpenApiTypes.ANY}
    )
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """One of the comparison's `files`; or `latex.zip`, or `report.zip` for them all."""
        return comparison_download(self.user, self.get_object(), name)


def _described(comparison: comparisons.Comparison | None) -> ComparisonData:
    if comparison is None:
        return ComparisonData(job=None, files=[])
    return ComparisonData(job=describe_job(comparison.job), files=comparison.files)


class JudgeCostView(ObjectView[Project]):
    model = Project

    @extend_schema(request=Scoring, responses=Cost, examples=[_JUDGE])
    def post(self, request: Request, pk: int) -> Response:
        return Response(scores.judge_cost(self.user, self.get_object(), request.data))


class ProjectChoicesView(ObjectView[Project]):
    model = Project
    permission_classes = [IsEditor]

    @extend_schema(responses=ProjectChoices)
    def get(self, request: Request, pk: int) -> Response:
        """What scoring, generation and training may name in this project."""
        project = self.get_object()
        metrics = {
            name: metric.description
            for name, metric in available_metrics().items()
            if metric.is_defined_for(project.language)
        }
        models = [training.model_name for training in trained_models(project)]
        models += [calibration.model_name for calibration in learned_metrics(project)]
        models += endpoint_names()
        models += [str(folder) for folder in model_folders()]
        return Response(ProjectChoices(metrics=metrics, models=models))
