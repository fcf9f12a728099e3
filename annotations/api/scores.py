"""Scoring, and what there is to score and generate with."""

from typing_extensions import TypedDict

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import JobData, describe_job
from annotations.domain.items import scores
from annotations.domain.items.model_names import learned_metrics, trained_models
from annotations.models import Project, Role
from qgeval.judging import Cost
from qgeval.specs.base import Spec
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.metrics import available_metrics
from qgeval.specs.operator import endpoint_names, model_folders
from qgeval.specs.scoring import ScoringSettings

route = Routes("Scores")
_EXAMPLE = {"metrics": ["bleu4", "rouge_l"]}
_JUDGED = {"metrics": ["judge"], "judge": "google/flan-t5-small", "criteria": ["fluency"]}


class Scoring(scores.Scope, ScoringSettings):
    """The language is the project's unless given. `study` lends the judge its criteria."""


class MetricName(Spec):
    metric: str


class MetricSummary(MetricInfo):
    """`means` are by system, over kept items. `missing` counts scores by why they have no value."""

    name: str
    scored: int
    means: dict[str, float]
    missing: dict[str, int]


class Offer(TypedDict):
    """Each metric's description, and the models that may be named besides the hub's."""

    metrics: dict[str, str]
    models: list[str]


@route("GET projects/<int:pk>/metrics/")
def list_metrics(call: Call, project: Project) -> Page[MetricSummary]:
    """The metrics that the project has scores of."""
    return call.page_of_each(scores.score_summary(project), MetricSummary.model_validate)


@route("GET projects/<int:pk>/scores/", deprecated=True)
def summarise_scores(call: Call, project: Project) -> list[MetricSummary]:
    """All of `metrics/` at once."""
    return list(map(MetricSummary.model_validate, scores.score_summary(project)))


@route("POST projects/<int:pk>/scores/", body=Scoring, status=202, example=_EXAMPLE)
def start_scoring(call: Call, project: Project) -> JobData:
    return describe_job(scores.start_scoring(call.user, project, call.body))


@route("DELETE projects/<int:pk>/scores/", query=MetricName)
def delete_metric(call: Call, project: Project) -> None:
    scores.delete_metric(call.user, project, call.query.metric)


@route("POST projects/<int:pk>/scores/cost/", body=Scoring, example=_JUDGED)
def estimate_judge_cost(call: Call, project: Project) -> Cost:
    return scores.judge_cost(call.user, project, call.body)


@route("GET projects/<int:pk>/choices/", Role.EDITOR)
def get_project_choices(call: Call, project: Project) -> Offer:
    """What scoring, generation and training may name in this project."""
    metrics = available_metrics().items()
    own = [one.model_name for one in trained_models(project)]
    own += [one.model_name for one in learned_metrics(project)]
    return Offer(
        metrics={
            name: one.description for name, one in metrics if project.language in one.languages
        },
        models=[*own, *endpoint_names(), *map(str, model_folders())],
    )
