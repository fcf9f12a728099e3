"""A study's Human Evaluation Datasheet from its design alone, as for a preregistration."""

from collections import Counter
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.auth.models import User
from django.db.models import Count

from annotations.domain.accounts.access import require
from annotations.domain.items.systems import item_counts
from annotations.domain.results.export import manifest_of
from annotations.domain.studies.estimates import estimate_study
from annotations.domain.studies.searches import new_search
from annotations.models import Role, Study, TaskItem
from qgeval.errors import QgevalError
from qgeval.reports.datasheet.form import Facts
from qgeval.reports.datasheet.render import render_datasheet
from qgeval.reports.folder import EXPORT_LISTING, adding_to


def write_datasheet(user: User, study: Study, out: Path) -> None:
    files = _files(user, study)
    with adding_to(out, EXPORT_LISTING) as staging:
        for name, text in files.items():
            (staging / name).write_text(text, encoding="utf-8")


def zipped_datasheet(user: User, study: Study) -> bytes:
    files, content = _files(user, study), BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def _files(user: User, study: Study) -> dict[str, str]:
    require(user, study.project, Role.VIEWER)
    if study.state == Study.State.IMPORTED:
        raise QgevalError("Imported ratings have no design here. Each report holds a datasheet.")
    return render_datasheet(_drafted(study) if study.launched_at is None else _launched(study))


def _drafted(study: Study) -> Facts:
    """A large draft is only estimated here, so what needs exact counts waits for the launch."""
    spec = study.spec
    manifest = manifest_of(study)
    estimate = estimate_study(study.project, spec)
    allocation = estimate.allocation
    has_answers = any(task.answer for task in allocation.tasks)
    if estimate.scale is not None:
        is_counted = not (spec.sample_inputs or spec.shared_inputs)
        return Facts(manifest, _all_items(study), None, has_answers, is_counted=is_counted)
    if allocation.search:
        search = new_search(spec, len(allocation.search.stages.ends))
        manifest = manifest.model_copy(update={"search": search})
    raters = None if allocation.search else len(allocation.workloads)
    return Facts(manifest, Counter(allocation.rated_systems), raters, has_answers)


def _all_items(study: Study) -> Counter[str]:
    spec, found = study.spec, Counter[str]()
    systems = [
        one for one in study.project.systems.all() if not spec.systems or one.name in spec.systems
    ]
    counts = item_counts(systems)
    for system in systems:
        for (status, _), count in counts[system.pk].items():
            found[system.name] += count * (status in spec.rated_statuses)
    return +found


def _launched(study: Study) -> Facts:
    manifest = manifest_of(study)
    asked = TaskItem.objects.filter(task__study=study)
    counts = dict(asked.values_list("item__system").annotate(count=Count("item", distinct=True)))
    systems = study.project.systems.filter(pk__in=counts).order_by("pk")
    return Facts(
        manifest,
        items={system.name: counts[system.pk] for system in systems},
        raters=None if manifest.search else study.workloads.count(),
        has_answers=asked.exclude(task__answer="").exists(),
    )
