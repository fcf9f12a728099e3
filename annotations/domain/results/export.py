"""A study as files: what `qgeval analyze` reads, and what its raters entered besides."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, Min, OuterRef, QuerySet
from pydantic import TypeAdapter

from annotations.domain.accounts.access import require
from annotations.domain.database import listed_rows, snapshot
from annotations.domain.items import item_storage
from annotations.domain.items.judge_answers import answers_csv, judge_metrics
from annotations.domain.items.scores import current_metrics, info_of
from annotations.domain.items.systems import item_counts
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import RatersRead, raters_in_export
from annotations.domain.rating.quality import measure_quality
from annotations.domain.rating.rater_status import assignment_of, status_of
from annotations.domain.results.collection import collection_of
from annotations.domain.results.downloads import Files, TableFormat, in_format
from annotations.domain.results.imported_judgements import imported_judgements_csv
from annotations.domain.results.item_rows import Row, items_csv, scores_csv
from annotations.domain.results.judgement_rows import comparisons_csv, rankings_csv
from annotations.domain.results.rating_rows import ratings_csv
from annotations.domain.results.unrated import may_be_combined, unrated_items
from annotations.domain.studies.searches import search_of
from annotations.domain.team.disagreements import disagreements
from annotations.models import (
    Assignment,
    Calibration,
    Item,
    Project,
    Release,
    Report,
    Role,
    Score,
    Study,
    System,
    Task,
)
from qgeval.errors import QgevalError
from qgeval.reports.folder import EXPORT_LISTING, adding_to
from qgeval.specs.manifest import Manifest, MetricInfo
from qgeval.specs.study import PRIVATE_SETTINGS
from qgeval.specs.training import TrainingSettings
from qgeval.tables import judge_answers, unrated
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.writing import write_chunks

_RESPONSE_FILES = {
    "ratings.csv": ratings_csv,
    "comparisons.csv": comparisons_csv,
    "rankings.csv": rankings_csv,
}
_CHECKS = [kind for kind in Task.Kind.values if kind != Task.Kind.ITEM]
_RATER_COLUMNS = (
    "rater",
    "source",
    "status",
    "exclusion",
    "minutes",
    "seconds",
    "straight_lining",
    "self_agreement",
)


@dataclass
class Exported:
    source: str
    counting: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    raters: RatersRead | None = None

    def __str__(self) -> str:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in self.left_out.items())
        marked = f"{self.left_out.total():,} more are marked as not counting ({reasons})"
        rest = marked if reasons else "none is left out"
        return f"{self.counting:,} {self.source} ratings count; {rest}."


def export_study(
    user: User, study: Study, out: Path, table_format: TableFormat = "csv"
) -> Exported:
    _require_exportable(user, study)
    with adding_to(out, EXPORT_LISTING) as staging:
        return write_export(study, staging, table_format)


def export_project(user: User, project: Project, out: Path, table_format: TableFormat) -> None:
    files = in_format(project_files(user, project), table_format)
    with adding_to(out, EXPORT_LISTING) as staging:
        _write_files(files, staging)


def study_files(user: User, study: Study) -> Files:
    """What `export_study` writes, made as it is read."""
    _require_exportable(user, study)
    return _study_files(study, Exported(study.source))


def project_files(user: User, project: Project) -> Files:
    """All of a project's items and scores, with the scores' signatures."""
    require(user, project, Role.VIEWER)
    return _project_files(project)


def responses_file(study: Study) -> str:
    if not study.compares:
        return "ratings.csv"
    return "comparisons.csv" if study.task == "pairwise" else "rankings.csv"


def has_ratings(study: Study) -> bool:
    return places.counting(study.pk).exists() or study.imported_responses.exists()


def write_project(project: Project, out: Path) -> None:
    _write_files(_project_files(project), out)


def write_export(study: Study, out: Path, table_format: TableFormat = "csv") -> Exported:
    exported = Exported(study.source)
    _write_files(in_format(_study_files(study, exported), table_format), out)
    return exported


def export_for(result: Report | Calibration, study: Study, out: Path) -> None:
    """Write the export that a job works from, and record whose withdrawal must erase its result."""
    row = type(result).objects.filter(pk=result.pk)
    row.update(raters_read=None, outdated=False)
    exported = write_export(study, out)
    row.update(raters_read=exported.raters)


def _write_files(files: Files, out: Path) -> None:
    with closing(files):
        for name, chunks in files:
            write_chunks(chunks, out / name)


def _require_exportable(user: User, study: Study) -> None:
    require(user, study.project, Role.VIEWER)
    if study.state == Study.State.DRAFT:
        raise QgevalError("A draft has nothing to export. Launch it first.")


def _study_files(study: Study, exported: Exported) -> Files:
    with snapshot():
        study = Study.objects.get(pk=study.pk)
        exported.raters = raters_in_export(study.pk)
        yield "items.csv", items_csv(_items(study))
        name = responses_file(study)
        write_rows = _RESPONSE_FILES[name]
        if study.compares and study.state == Study.State.IMPORTED:
            write_rows = imported_judgements_csv
        yield name, write_rows(study, exported.left_out)
        exported.counting = exported.left_out.pop("", 0)
        yield "scores.csv", scores_csv(_items(study), current_metrics(study.project))
        yield from _judge_files(study.project, _items(study))
        if study.state != Study.State.IMPORTED:
            yield "raters.csv", csv_chunks(_rater_columns(), _rater_rows(study))
            header = ("rater", "source", "page", "question", "answer")
            yield "answers.csv", csv_chunks(header, _answer_rows(study))
        manifest = manifest_of(study)
        sampling = {}
        if (others := _scored_but_unrated(study, list(manifest.systems))) is not None:
            yield f"{unrated.STEM}.csv", scores_csv(others, current_metrics(study.project))
            sampling[unrated.DRAWN_AT_RANDOM] = study.state != Study.State.IMPORTED
        adjudication = _adjudication(study)
        dropout = _dropout(study.project, list(manifest.systems))
    totals = {"ratings_counting": exported.counting, "ratings_not_counting": exported.left_out}
    # PostgreSQL does not keep the order of JSON keys, and a report must not depend on the database.
    design = manifest.design | totals | dropout | adjudication | sampling
    design = json.loads(json.dumps(design, sort_keys=True))
    manifest = manifest.model_copy(update={"design": design})
    yield "study.json", [manifest.model_dump_json(indent=2).encode(), b"\n"]


def _project_files(project: Project) -> Files:
    with snapshot():
        items = item_storage.items_of(project)
        yield "items.csv", items_csv(items)
        metrics = current_metrics(project)
        if metrics:
            yield "scores.csv", scores_csv(items, metrics)
            infos = {name: info_of(metric) for name, metric in metrics.items()}
            signatures = TypeAdapter(dict[str, MetricInfo]).dump_json(infos, indent=2)
            yield "scores.metrics.json", [signatures, b"\n"]
        yield from _judge_files(project, items)


def _judge_files(project: Project, items: QuerySet[Item]) -> Files:
    if metrics := judge_metrics(project):
        yield f"scores{judge_answers.SUFFIX}", answers_csv(metrics, items)


def _scored_but_unrated(study: Study, systems: list[str]) -> QuerySet[Item] | None:
    """None unless some of the items that the study left out have scores."""
    metrics = list(current_metrics(study.project).values())
    if not (metrics and systems and may_be_combined(study)):
        return None
    items = unrated_items(study, systems)
    scores = Score.objects.filter(
        item__in=listed_rows(items), metric__in=metrics, value__isnull=False
    )
    return items if scores.exists() else None


def _adjudication(study: Study) -> dict[str, Any]:
    """Empty unless an editor has recorded final responses."""
    tasks = study.team_tasks.filter(final__isnull=False).count()
    if not tasks:
        return {}
    unsettled = disagreements(study).filter(final__isnull=True).count()
    return {"adjudication": {"tasks": tasks, "unsettled": unsettled}}


def _dropout(project: Project, names: list[str]) -> dict[str, Any]:
    """How many of each system's items were kept, dropped or failed. Empty if none was dropped."""
    systems = list(project.systems.filter(name__in=names))
    counts = item_counts(systems)
    statuses = {status for own in counts.values() for status, _ in own}
    if "dropped" not in statuses:
        return {}
    outcomes = {}
    for system in systems:
        own = counts[system.pk]
        outcomes[system.name] = {
            "inputs": system.items.values("input").distinct().count(),
            "items": sorted([status, reason, count] for (status, reason), count in own.items()),
        }
    return {"outcomes": outcomes}


def _items(study: Study) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=study.study_items.values("item"))


def _systems_in(study: Study) -> list[System]:
    if study.state == Study.State.DRAFT:
        return []
    # One query a system, since each then stops at the first item that it finds.
    in_study = Exists(study.study_items.filter(item=OuterRef("pk")))
    systems = study.project.systems.order_by("pk")
    return [system for system in systems if system.items.filter(in_study).exists()]


def _trained_variants(project: Project, systems: list[System]) -> list[dict[str, Any]]:
    variants = []
    for training in project.trainings.filter(system__in=systems, base__in=systems):
        if training.system and training.base:
            rewards = list(TrainingSettings.parse(training.job.settings).reward_weights)
            variants.append(
                {"system": training.system.name, "base": training.base.name, "rewards": rewards}
            )
    return variants


def manifest_of(study: Study) -> Manifest:
    project = study.project
    systems = _systems_in(study)
    values: dict[str, Any] = {
        "name": study.name,
        "source": study.source,
        "metrics": {name: info_of(metric) for name, metric in current_metrics(project).items()},
        "variants": _trained_variants(project, systems) or study.manifest.get("variants", []),
        "systems": {system.name: system.signature or system.kind for system in systems},
    }
    if study.state == Study.State.IMPORTED:
        # PostgreSQL does not keep the order of JSON keys, and a report follows that of the scales.
        first = dict(study.imported_responses.values_list("criterion").annotate(Min("pk")))
        scales = sorted(study.manifest["scales"].items(), key=lambda one: first.get(one[0], 0))
        values["accepted"] = sorted(first.keys() - dict(scales)) if not study.compares else []
        return Manifest.parse(study.manifest | values | {"scales": dict(scales)})
    excluded = Assignment.objects.filter(rater__study=study, released=Release.EXCLUDED)
    return Manifest.parse(
        values
        | {
            "language": project.language,
            "scales": _scales(study),
            "exclusions": [
                {"rater": assignment.rater.pseudonym, "reason": assignment.exclusion}
                for assignment in excluded.select_related("rater").order_by("pk")
            ],
            "design": study.spec.model_dump(mode="json", exclude=PRIVATE_SETTINGS),
            "collection": collection_of(study),
            "search": search_of(study),
        }
    )


def _scales(study: Study) -> dict[str, Any]:
    criteria = () if study.compares else study.spec.criteria
    return {criterion.name: criterion.described() for criterion in criteria}


def _rater_columns() -> list[str]:
    columns = list(_RATER_COLUMNS)
    for kind in _CHECKS:
        columns += [f"{kind}_passed", f"{kind}_answered"]
    return columns


def _rater_rows(study: Study) -> Iterator[Row]:
    columns = _rater_columns()
    for rater in study.raters.select_related("assignment").order_by("number").iterator():
        row: dict[str, object] = {
            "rater": rater.pseudonym,
            "source": study.source,
            "status": status_of(rater),
        }
        assignment = assignment_of(rater)
        if assignment:
            if study.spec.is_team:
                # An annotator's work is never final, so it is measured here.
                assignment.quality = measure_quality(study, [assignment.pk])[assignment.pk]
            row |= assignment.quality
            row["exclusion"] = assignment.exclusion
            row["minutes"] = None if study.spec.is_team else rater.minutes
            for kind, (passed, answered) in assignment.quality.get("checks", {}).items():
                row |= {f"{kind}_passed": passed, f"{kind}_answered": answered}
        yield tuple(row.get(column) for column in columns)


def _answer_rows(study: Study) -> Iterator[Row]:
    assignments = Assignment.objects.filter(rater__study=study).select_related("rater")
    for assignment in assignments.order_by("pk").iterator():
        for page, question, answer in assignment.answers:
            yield assignment.rater.pseudonym, study.source, page, question, answer
