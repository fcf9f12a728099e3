"""Deleting a project: hidden at once, and purged of its rows and files by the scheduler."""

import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotations.domain.accounts.access import path_to_project, require
from annotations.domain.accounts.projects import failed_imports
from annotations.domain.archives import moving
from annotations.domain.database import LOOKUP_BATCH, listed, locked, with_pauses
from annotations.domain.items.inputs import delete_unused_passages
from annotations.domain.jobs import job_control
from annotations.domain.jobs.job_folders import remove
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import DONE
from annotations.domain.results import comparisons
from annotations.models import Input, Item, Job, Project, Rater, Release, Role, Study
from annotations.models.prolific import Listing, ProlificToken
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError

_PURGING_SECONDS = 10
_STATUS_TRUSTED_FOR = timedelta(days=1)


@transaction.atomic
def delete_project(user: User, project: Project, *, name: str) -> None:
    """It is gone for everyone at once; `purge_deleted` then removes its rows and files."""
    require(user, project, Role.OWNER)
    if name.split() != project.name.split():
        raise SpecError({"name": "this is not the project's name, so nothing was deleted"})
    # In the order in which a worker takes these locks.
    active = list(project.jobs.filter(state__in=Job.ACTIVE).select_for_update())
    for study in locked(project).studies.filter(launched_at__isnull=False, preview_of=None):
        _require_ended(study)
    for job in active:
        job_control.stop(job, Job.State.CANCELLED)
    project.memberships.all().delete()
    project.member_invitations.all().delete()
    # A worker may write files until it notices that its job was stopped.
    running = any(job.state == Job.State.RUNNING for job in active)
    wait = job_control.STALE_AFTER if running else timedelta()
    Project.objects.filter(pk=project.pk).update(purge_at=timezone.now() + wait)


def _require_ended(study: Study) -> None:
    """Else someone would lose their work, or their way to be paid for it."""
    if study.state != Study.State.CLOSED:
        raise QgevalError(f"Raters may be at work in {study.name}. Close that study first.")
    if _recruits_on_prolific(study):
        raise QgevalError(
            f"Prolific is still sending participants to {study.name}. Sync it on its Recruiting "
            "tab, which stops it there."
        )
    # Closing a study stops a team's work at once.
    rater = None if study.spec.is_team else _raters_at_work(study).first()
    if rater:
        raise QgevalError(
            f"{rater.pseudonym} is still at work in {study.name}. Wait until they have finished, "
            "or exclude them."
        )


def _recruits_on_prolific(study: Study) -> bool:
    listings = Listing.objects.filter(
        study=study, status__in=Listing.RECRUITING, awaits_take_over=False
    )
    if not ProlificToken.objects.filter(project=study.project_id).exists():
        # Nothing will bring the status up to date, and it must not stand in the way for ever.
        listings = listings.filter(synced_at__gte=timezone.now() - _STATUS_TRUSTED_FOR)
    return listings.exists()


def _raters_at_work(study: Study) -> QuerySet[Rater]:
    """Those who were active within their lease, and have not reached the page with their code."""
    since = timezone.now() - launched_study(study.pk).lease
    unfinished = study.raters.filter(assignment__released__in=("", Release.EXPIRED))
    recently = Q(assignment__active_at__gte=since) | Q(assignment__steps__answered_at__gte=since)
    return unfinished.exclude(assignment__page=DONE).filter(recently)


def discard_failed_imports() -> None:
    """Their projects are kept while the archive is, so that the job can be read and retried."""
    old = failed_imports().filter(created_at__lt=timezone.now() - moving.KEPT_FOR)
    abandoned = Project.objects.filter(pk__in=old.values("project"), purge_at=None)
    abandoned.update(purge_at=timezone.now())


def purge_deleted() -> None:
    """Work for a few seconds, since the scheduler has other duties. The next call goes on."""
    deadline = time.monotonic() + _PURGING_SECONDS
    # The newest first, since an import's leftovers refer to the rows of an older project.
    for project in Project.objects.filter(purge_at__lte=timezone.now()).order_by("-pk"):
        for _ in with_pauses(_purge(project)):
            if time.monotonic() > deadline:
                return


def _purge(project: Project) -> Iterator[None]:
    """The files go before the rows that name them, so that after a crash this finishes the work."""
    # An import may have renewed its hidden project meanwhile. After this it cannot.
    due = Project.objects.filter(pk=project.pk, purge_at__lte=timezone.now())
    if not due.update(purge_at=F("created_at")):
        return
    for name in _stored_names(project):
        remove(Path(default_storage.path(name)))
    yield from _purge_abandoned_import(project)
    # `delete` would load every row.
    for rows in _unreferenced_first(_rows_of(project)):
        while ids := list(rows.values_list("pk", flat=True)[:LOOKUP_BATCH]):
            rows.model._default_manager.filter(pk__in=listed(ids, alone=True))._raw_delete(rows.db)
            yield
    # A few rows refer to each other. Foreign keys are checked when the transaction ends.
    with transaction.atomic():
        for rows in _rows_of(project):
            rows._raw_delete(rows.db)


def _purge_abandoned_import(hidden: Project) -> Iterator[None]:
    """Its inputs and items go together with their passages, which the real project holds."""
    items = Item.objects.filter(system__project=hidden)
    inputs = Input.objects.filter(project=hidden)
    for rows in (items, inputs):
        borrowing = rows.exclude(passage__project=hidden)
        while found := list(
            borrowing.values_list("pk", "passage", "passage__project")[:LOOKUP_BATCH]
        ):
            row_ids, passage_ids, project_ids = zip(*found, strict=True)
            with transaction.atomic():
                real = locked(Project(pk=project_ids[0]))
                rows.model.objects.filter(pk__in=listed(row_ids, alone=True))._raw_delete(rows.db)
                delete_unused_passages(real, set(passage_ids))
            yield


def _unreferenced_first(tables: list[QuerySet[Any]]) -> Iterator[QuerySet[Any]]:
    """Each table once none that remains refers to it."""
    referred_to = {field.related_model for rows in tables for field in rows.model._meta.fields}
    unreferenced = [rows for rows in tables if rows.model not in referred_to]
    if unreferenced:
        yield from unreferenced
        yield from _unreferenced_first([rows for rows in tables if rows.model in referred_to])


def _rows_of(project: Project) -> list[QuerySet[Any]]:
    """Every table's rows, each before those through which it belongs to the project."""
    paths = {}
    for model in apps.get_models():
        path = path_to_project(model)
        if path:
            paths[model] = path
    farthest_first = sorted(paths, key=lambda model: -paths[model].count("__"))
    return [model._default_manager.filter(**{paths[model]: project.pk}) for model in farthest_first]


def _stored_names(project: Project) -> list[str]:
    """A model that keeps files in storage names their `folder`."""
    names: list[str] = []
    for rows in _rows_of(project):
        if hasattr(rows.model, "folder"):
            names.extend(row.folder for row in rows)
    names.append(comparisons.stored_folder(project))
    names.extend(project.trainings.values_list("pairs", flat=True))
    return [name for name in names if name]
