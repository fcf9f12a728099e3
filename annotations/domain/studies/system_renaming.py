"""Renaming a system, also in the studies that name it. Reports that exist keep the old name."""

from django.contrib.auth.models import User
from django.db import transaction

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.items.systems import free_name
from annotations.models import Job, Study, System
from qgeval.errors import QgevalError

_JOBS_NAMING_SYSTEMS = (Job.Kind.GENERATE, Job.Kind.IMPORT)


@transaction.atomic
def rename_system(user: User, system: System, *, name: str) -> System:
    require(user, system.project)
    project = locked(system.project)
    system = locked(system)
    if name.strip() == system.name:
        return system
    name = free_name(project, name)
    job = project.jobs.filter(kind__in=_JOBS_NAMING_SYSTEMS, state__in=Job.ACTIVE).first()
    if job:
        raise QgevalError(f"The job “{job.title}” is running. Rename the system when it has ended.")
    for study in project.studies.select_for_update(no_key=True):
        _rename_in(study, system, name)
    system.name = name
    system.save(update_fields=["name"])
    return system


def _rename_in(study: Study, system: System, name: str) -> None:
    def renamed(one: str) -> str:
        return name if one == system.name else one

    is_search = study.planned_analyses is not None or study.manifest.get("search")
    if is_search and study.study_items.filter(item__system=system).exists():
        raise QgevalError(
            f"The study {study.name} has recorded its search for the best system under this "
            "name, so the name must stay."
        )
    for design in (study.settings, study.manifest.get("design", {})):
        if "systems" in design:
            design["systems"] = [renamed(one) for one in design["systems"]]
    signatures = study.manifest.get("systems", {})
    if system.name in signatures:
        signatures[name] = signatures.pop(system.name)
    for variant in study.manifest.get("variants", ()):
        variant["system"] = renamed(variant["system"])
        variant["base"] = renamed(variant["base"])
    study.save(update_fields=["settings", "manifest"])
