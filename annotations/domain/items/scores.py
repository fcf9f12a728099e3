"""Scoring a project's items, and summing up the scores."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import count, groupby
from math import ceil
from operator import itemgetter
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotations.domain.accounts.access import require
from annotations.domain.database import batches, digest, insert_rows, listed, listed_rows, locked
from annotations.domain.items import item_storage
from annotations.domain.items.model_names import resolve_models
from annotations.domain.items.systems import item_counts
from annotations.domain.items.tallies import summaries, tallying
from annotations.domain.jobs.job_control import create_job
from annotations.models import Item, Job, Metric, Project, Score, Study
from qgeval.analysis.funnel import RELATED
from qgeval.errors import QgevalError
from qgeval.judging.cost import Cost, estimate_cost
from qgeval.specs.base import Spec, SpecError
from qgeval.specs.calibration import read_record
from qgeval.specs.judge import settings_from_study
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
    items = _chosen(project, values)
    chunks = _whole_inputs(items)
    if not chunks:
        raise QgevalError("There are no questions to score. Upload or generate some first.")
    stored = _named(project, values).model_dump(mode="json")
    if settings.judge_pairs:
        stored["systems"] = _compared_systems(items)
    chunks.append([])
    title = f"Score with {', '.join(settings.metrics)}"
    with transaction.atomic():
        if same := _under_way(locked(project), stored, chunks):
            return same
        return create_job(project, kind=Job.Kind.SCORE, title=title, settings=stored, chunks=chunks)


def _under_way(project: Project, settings: dict[str, Any], chunks: list[list[int]]) -> Job | None:
    """Two workers that ran the same job side by side would each pay a judge for its replies."""
    for job in project.jobs.filter(kind=Job.Kind.SCORE, state__in=Job.ACTIVE):
        own_chunks = job.chunks.order_by("pk").values_list("ids", flat=True)
        if job.settings == settings and list(own_chunks) == chunks:
            return job
    return None


def _whole_inputs(items: QuerySet[Item]) -> list[list[int]]:
    """Chunks that hold an input's items together: they may be identical, or be compared."""
    chunks: list[list[int]] = []
    rows = items.order_by("input", "pk").values_list("input", "pk")
    for _, of_one_input in groupby(rows, itemgetter(0)):
        if not chunks or len(chunks[-1]) >= ITEMS_PER_CHUNK:
            chunks.append([])
        chunks[-1] += map(itemgetter(1), of_one_input)
    return chunks


def _compared_systems(items: QuerySet[Item]) -> list[str]:
    names = sorted(items.order_by().values_list("system__name", flat=True).distinct())
    if len(names) < 2:
        raise SpecError({"judge_pairs": "a comparison takes questions from at least two systems"})
    return names


def judge_cost(user: User, project: Project, values: Mapping[str, Any]) -> Cost:
    """Of a large project, scaled up from evenly spaced inputs, whose items share prompts."""
    require(user, project)
    settings, items = checked_settings(project, values), _chosen(project, values)
    total = items.count()
    # A compared item has two prompts for each other system.
    most = _ITEMS_COSTED / len(_compared_systems(items)) if settings.judge_pairs else _ITEMS_COSTED
    if total > most:
        inputs = list(items.order_by("input").values_list("input", flat=True).distinct())
        items = items.filter(input__in=listed(inputs[:: ceil(total / most)]))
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
        if "judge" in own.get("metrics", ()):
            own |= settings_from_study(study.spec.model_dump())
    return ScoringSettings.parse({"language": project.language, **own})


def store_scores(
    project: Project,
    name: str,
    info: MetricInfo,
    scores: Mapping[int, tuple[float | None, str]],
) -> None:
    """Set items' values and notes under this signature. Call inside a transaction."""
    metric = signed_metric(project, name, info)
    for ids in batches(list(scores)):
        with tallying(metric, ids):
            metric.scores.filter(item__in=listed(ids)).delete()
            # A system may have been deleted while its items were being scored.
            present = Item.objects.filter(pk__in=listed(ids, alone=True)).values_list(
                "pk", flat=True
            )
            rows = ((metric.pk, pk, *scores[pk]) for pk in present)
            insert_rows(Score, ("metric_id", "item_id", "value", "note"), rows)


def signed_metric(
    project: Project, name: str, info: MetricInfo, *, is_choice: bool = False
) -> Metric:
    """It becomes the current one of its name. Call inside a transaction."""
    locked(project)
    if info.signature != UNSIGNED:
        rename_uploaded(project, name)
    values = {"info": info.model_dump(), "is_choice": is_choice}
    metric, _ = project.metrics.update_or_create(
        name=name, digest=digest(info.signature), defaults=values
    )
    return metric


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
    """Those of the `latest_metrics` that have scores."""
    return {name: one for name, one in latest_metrics(project).items() if not one.is_choice}


def latest_metrics(project: Project) -> dict[str, Metric]:
    """Each name's most recently used signature. Scores under the others are kept, and not shown."""
    latest = {metric.name: metric for metric in project.metrics.order_by("used_at", "pk")}
    return dict(sorted(latest.items(), key=lambda entry: entry[1].pk))


def info_of(metric: Metric) -> MetricInfo:
    return MetricInfo.model_validate(metric.info)


def scores_by_item(project: Project, items: QuerySet[Item]) -> dict[int, dict[str, float | None]]:
    names = {metric.pk: name for name, metric in current_metrics(project).items()}
    found: dict[int, dict[str, float | None]] = defaultdict(dict)
    rows = Score.objects.filter(metric__in=names, item__in=listed_rows(items))
    for item, metric, value in rows.values_list("item", "metric", "value"):
        found[item][names[metric]] = value
    return found


def score_summary(project: Project) -> list[dict[str, Any]]:
    """For each metric: its mean by system over kept items, and which scores are missing."""
    systems = list(project.systems.order_by("pk"))
    counts = item_counts(systems)
    kept = {}
    for system in systems:
        own = counts[system.pk]
        kept[system.name] = own["kept", ""] + own["kept", RELATED]
    signatures = Counter(project.metrics.values_list("name", flat=True))
    return [
        entry | {"has_other_signatures": signatures[entry["name"]] > 1}
        for entry in summaries(current_metrics(project), kept)
    ]
