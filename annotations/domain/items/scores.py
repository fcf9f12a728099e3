"""Scoring a project's items, and summing up the scores."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import count
from math import ceil
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotations.domain.accounts.access import require
from annotations.domain.database import batches, digest, insert_rows, listed, locked
from annotations.domain.items import item_storage
from annotations.domain.items.model_names import resolve_models
from annotations.domain.items.systems import item_counts
from annotations.domain.items.tallies import summaries, tallying
from annotations.domain.jobs.job_control import create_job
from annotations.models import Item, Job, Metric, Project, Score, Study
from qgeval.errors import QgevalError
from qgeval.judging.cost import Cost, estimate_cost
from qgeval.responses.scale import ScaleCriterion
from qgeval.specs.base import Spec, SpecError
from qgeval.specs.calibration import read_record
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.metrics import CALIBRATED, is_calibrated
from qgeval.specs.scoring import ScoringSettings

ITEMS_PER_CHUNK = 256
_ITEMS_COSTED = 2000
# The signature of scores that came without one.
UNSIGNED = "uploaded"


class Scope(Spec):
    """What a request may say besides its `ScoringSettings`."""

    # Score only these systems.
    systems: tuple[str, ...] = ()
    # Give the judge this study's criteria.
    study: int | None = None


def checked_settings(project: Project, values: Mapping[str, Any]) -> ScoringSettings:
    """The settings as a worker needs them."""
    settings = _named(project, values)
    checked = resolve_models(project, settings, [*settings.models.values(), settings.judge])
    if any(map(is_calibrated, checked.metrics)):
        read_record(checked.model(CALIBRATED)).check_use(checked.metrics, checked.language)
    return checked


def start_scoring(user: User, project: Project, values: Mapping[str, Any]) -> Job:
    require(user, project)
    settings = checked_settings(project, values)
    # An input's items lie together, so that a chunk meets their identical questions at once.
    ids = list(_chosen(project, values).order_by("input", "pk").values_list("pk", flat=True))
    if not ids:
        raise QgevalError("There are no questions to score. Upload or generate some first.")
    return create_job(
        project,
        kind=Job.Kind.SCORE,
        title=f"Score with {', '.join(settings.metrics)}",
        settings=_named(project, values).model_dump(mode="json"),
        chunks=[*batches(ids, ITEMS_PER_CHUNK), []],
    )


def judge_cost(user: User, project: Project, values: Mapping[str, Any]) -> Cost:
    """Of a large project, scaled up from evenly spaced inputs, whose items share prompts."""
    require(user, project)
    settings, items = checked_settings(project, values), _chosen(project, values)
    total = items.count()
    if total > _ITEMS_COSTED:
        inputs = list(items.order_by("input").values_list("input", flat=True).distinct())
        items = items.filter(input__in=listed(inputs[:: ceil(total / _ITEMS_COSTED)]))
    sample = [item for _, item in item_storage.item_records(items)]
    return estimate_cost(settings, sample).times(total / max(1, len(sample)))


def _scope(values: Mapping[str, Any]) -> Scope:
    return Scope.parse({key: values[key] for key in Scope.model_fields if key in values})


def _chosen(project: Project, values: Mapping[str, Any]) -> QuerySet[Item]:
    return item_storage.items_of(project, _scope(values).systems)


def _named(project: Project, values: Mapping[str, Any]) -> ScoringSettings:
    own = {key: value for key, value in values.items() if key not in Scope.model_fields}
    if (study_id := _scope(values).study) is not None:
        designed = project.studies.exclude(state=Study.State.IMPORTED)
        if not (study := designed.filter(pk=study_id).first()):
            raise SpecError({"study": "the project has no such study"})
        scales = [one for one in study.spec.criteria if isinstance(one, ScaleCriterion)]
        if not scales and "judge" in own.get("metrics", ()):
            raise SpecError({"study": "has no criterion of the kind scale, which a judge needs"})
        own["criteria"] = [scale.model_dump() for scale in scales]
    return ScoringSettings.parse({"language": project.language, **own})


def store_scores(
    project: Project,
    name: str,
    info: MetricInfo,
    scores: Mapping[int, tuple[float | None, str]],
) -> None:
    """Set items' values and notes under this signature. Call inside a transaction."""
    locked(project)
    if info.signature != UNSIGNED:
        rename_uploaded(project, name)
    metric, _ = project.metrics.update_or_create(
        name=name, digest=digest(info.signature), defaults={"info": info.model_dump()}
    )
    for ids in batches(list(scores)):
        with tallying(metric, ids):
            metric.scores.filter(item__in=listed(ids)).delete()
            # A system may have been deleted while its items were being scored.
            present = Item.objects.filter(pk__in=listed(ids, alone=True)).values_list(
                "pk", flat=True
            )
            rows = ((metric.pk, pk, *scores[pk]) for pk in present)
            insert_rows(Score, ("metric_id", "item_id", "value", "note"), rows)


def rename_uploaded(project: Project, name: str) -> None:
    """Uploaded scores make way for signed ones of the same name, which would hide them."""
    uploaded = project.metrics.filter(name=name, digest=digest(UNSIGNED))
    if uploaded.exists():
        taken = set(project.metrics.values_list("name", flat=True))
        names = (f"{name}_uploaded{'' if number == 1 else number}" for number in count(1))
        uploaded.update(name=next(one for one in names if one not in taken))


@transaction.atomic
def delete_metric(user: User, project: Project, name: str) -> None:
    """Under every signature."""
    require(user, locked(project))
    project.metrics.filter(name=name).delete()


def current_metrics(project: Project) -> dict[str, Metric]:
    """Each name's most recently used signature. Scores under the others are kept, and not shown."""
    latest = {metric.name: metric for metric in project.metrics.order_by("used_at", "pk")}
    return dict(sorted(latest.items(), key=lambda entry: entry[1].pk))


def info_of(metric: Metric) -> MetricInfo:
    return MetricInfo.model_validate(metric.info)


def scores_by_item(project: Project, items: QuerySet[Item]) -> dict[int, dict[str, float | None]]:
    names = {metric.pk: name for name, metric in current_metrics(project).items()}
    found: dict[int, dict[str, float | None]] = defaultdict(dict)
    rows = Score.objects.filter(metric__in=names, item__in=items)
    for item, metric, value in rows.values_list("item", "metric", "value"):
        found[item][names[metric]] = value
    return found


def score_summary(project: Project) -> list[dict[str, Any]]:
    """For each metric: its mean by system over kept items, and which scores are missing."""
    systems = list(project.systems.order_by("pk"))
    counts = item_counts(systems)
    kept = {system.name: counts[system.pk]["kept", ""] for system in systems}
    signatures = Counter(project.metrics.values_list("name", flat=True))
    return [
        entry | {"has_other_signatures": signatures[entry["name"]] > 1}
        for entry in summaries(current_metrics(project), kept)
    ]
