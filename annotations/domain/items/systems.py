"""A project's systems, and filling them with questions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from annotations.domain.accounts.access import require
from annotations.domain.database import batches, locked
from annotations.domain.items import item_storage
from annotations.domain.items.held_out import unfit_inputs
from annotations.domain.items.model_names import resolve_models, training_named
from annotations.domain.jobs.job_control import create_job
from annotations.models import Input, Item, Job, Project, StudyItem, System, Training
from annotations.models.material import NOT_KEPT
from qgeval.analysis.funnel import RELATED, Funnel, funnel
from qgeval.errors import QgevalError
from qgeval.specs.base import Language, SpecError
from qgeval.specs.formats import column_key
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.pipeline import PipelineSettings
from qgeval.tables import limits, records

INPUTS_PER_CHUNK = 64
DOCUMENTS_PER_CHUNK = 2
# An uploaded document is stored as an input with no answer, under the document's own id.
IS_DOCUMENT = Q(answer="", references=[], key=F("passage__document"))


def language_of(project: Project) -> Language:
    return project.language


def checked_settings(project: Project, values: Any) -> GenerationSettings:
    """The settings as a worker needs them."""
    settings = GenerationSettings.parse(values)
    return resolve_models(project, settings, settings.model_names(language_of(project)))


def holds_documents(project: Project) -> bool:
    return project.inputs.filter(IS_DOCUMENT).exists()


def holds_only_documents(project: Project) -> bool:
    return not project.inputs.exclude(IS_DOCUMENT).exists() and holds_documents(project)


@transaction.atomic
def add_model(user: User, project: Project, *, name: str, values: Any) -> Job:
    """Add a model as a system, and start generating its questions."""
    require(user, project)
    settings = GenerationSettings.parse(values)
    if settings.pipeline is None and holds_only_documents(project):
        settings = settings.model_copy(update={"pipeline": PipelineSettings()})
    checked_settings(project, settings.model_dump())
    _check_columns(project, settings)
    training = training_named(project, settings.model)
    system = _add(
        project, name or settings.model, System.Kind.MODEL, settings.model_dump(), training
    )
    return _start_generating(system)


def add_held_out(training: Training, name: str, settings: GenerationSettings) -> System:
    """Add a system that generates only for the inputs that a training has not seen."""
    project = training.project
    if project.systems.filter(name=name).exists():
        name = f"{name[:180]} ({training.pk})"
    system = _add(project, name, System.Kind.MODEL, settings.model_dump(), training)
    _start_generating(system)
    return system


def generate_lacking(system: System) -> None:
    """Start on the inputs that a model's system lacks, if any, unless it is at work already."""
    if not system.jobs.filter(state__in=Job.ACTIVE).exists() and _inputs_to_generate_for(system):
        _start_generating(system)


@transaction.atomic
def add_references(user: User, project: Project, *, name: str = "") -> System:
    """Make each input's first reference an item, so that raters judge those too."""
    require(user, project)
    system = _add(project, name or "references", System.Kind.REFERENCES, {})
    _copy_references(system)
    return system


@transaction.atomic
def complete_system(user: User, system: System) -> Job | None:
    """Give the system a question for the inputs that came after it, or on which it failed."""
    require(user, system.project)
    locked(system.project)
    if system.kind == System.Kind.UPLOAD:
        raise QgevalError("Upload a file to add to this system.")
    if system.kind == System.Kind.REFERENCES:
        _copy_references(system)
        return None
    if system.jobs.filter(state__in=Job.ACTIVE).exists():
        raise QgevalError("This system is generating already.")
    system.items.filter(status="failed", study_items=None).delete()
    return _start_generating(system)


@transaction.atomic
def delete_system(user: User, system: System) -> None:
    require(user, system.project)
    # In the order in which a worker takes these locks.
    list(system.jobs.select_for_update())
    locked(system.project)
    uses = StudyItem.objects.filter(item__system=system)
    if uses.filter(study__preview_of=None).exists():
        raise QgevalError("A study has rated this system's questions, so it cannot be deleted.")
    system.project.studies.filter(pk__in=uses.values("study")).delete()
    system.delete()


def store_generated(
    system: System, items: Sequence[records.Item], *, input_ids: Mapping[str, int], signature: str
) -> None:
    """Store a chunk's items. Call inside the chunk's transaction."""
    locked(system.project)
    system.refresh_from_db()
    if system.signature not in ("", signature):
        raise QgevalError(
            "The model or its software has changed since this system's other questions were "
            f"generated. Add it as a new system. Before: {system.signature} Now: {signature}"
        )
    # A retried job may overlap with a newer one for the same system.
    done = set(system.items.filter(input__in=input_ids.values()).values_list("input", flat=True))
    new = [item for item in items if input_ids[item.input.input_id] not in done]
    cut = system.passages_cut + records.count_cut(new)
    System.objects.filter(pk=system.pk).update(signature=signature, passages_cut=cut)
    item_storage.store_items(
        system.project, new, input_ids=input_ids, system_ids={system.name: system.pk}
    )


def item_counts(systems: Sequence[System]) -> dict[int, Counter[tuple[str, str]]]:
    """Each system's items by status and reason. The first two queries read only an index."""
    items = Item.objects.filter(system__in=systems)
    counts = {system.pk: Counter[tuple[str, str]]() for system in systems}
    for system, count in items.values_list("system").annotate(count=Count("*")):
        counts[system]["kept", ""] = count
    others = items.filter(NOT_KEPT).values_list("system", "status", "reason")
    for system, status, reason, count in others.annotate(count=Count("*")):
        counts[system].update({(status, reason): count, ("kept", ""): -count})
    # A related question is never a document's first, so the index rules out most rows.
    copies = items.filter(rank__gt=1, status="kept", reason=RELATED).values_list("system")
    for system, count in copies.annotate(count=Count("*")):
        counts[system].update({("kept", RELATED): count, ("kept", ""): -count})
    return counts


def funnel_of(system: System) -> Funnel:
    return funnel(
        item_counts([system])[system.pk],
        system.items.values("input").distinct().count(),
        reader=(system.settings.get("pipeline") or {}).get("reader", True),
    )


def free_name(project: Project, name: str) -> str:
    name = name.strip()
    if not name.isprintable() or not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise SpecError({"name": f"Use 1 to {limits.NAME_CHARACTERS} printable characters."})
    if locked(project).systems.filter(name=name).exists():
        raise SpecError({"name": f"A system is named {name} already. Choose another name."})
    return name


def _add(
    project: Project,
    name: str,
    kind: System.Kind,
    settings: dict[str, Any],
    held_out_from: Training | None = None,
) -> System:
    return project.systems.create(
        name=free_name(project, name), kind=kind, settings=settings, held_out_from=held_out_from
    )


def _check_columns(project: Project, settings: GenerationSettings) -> None:
    present = set(records.KNOWN_COLUMNS)
    wanted = set(map(column_key, settings.columns))
    for extra in project.inputs.values_list("extra", flat=True).iterator():
        if wanted <= set(map(column_key, present)):
            break
        present.update(extra)
    settings.check_columns(present)


def _lacking(system: System) -> QuerySet[Input]:
    return system.project.inputs.exclude(pk__in=system.items.values("input")).order_by("pk")


def _inputs_to_generate_for(system: System) -> list[int]:
    seen = unfit_inputs(system.held_out_from) if system.held_out_from else set()
    inputs = _lacking(system)
    from_documents = bool(system.settings["pipeline"])
    if not from_documents:
        inputs = inputs.exclude(IS_DOCUMENT)
    elif holds_documents(system.project):
        inputs = inputs.filter(IS_DOCUMENT)
    return [pk for pk in inputs.values_list("pk", flat=True) if pk not in seen]


def _start_generating(system: System) -> Job:
    ids = _inputs_to_generate_for(system)
    from_documents = bool(system.settings["pipeline"])
    if not ids and system.items.exists():
        raise QgevalError("This system has a question for every input that it can take.")
    if not ids:
        raise QgevalError("There are no inputs to generate questions for. Upload some first.")
    # Training can teach a model to run on, and its comparison with its base must show that.
    held_out = {"keep_cut_off": True} if system.held_out_from else {}
    return create_job(
        system.project,
        kind=Job.Kind.GENERATE,
        title=f"Generate with {system.name}",
        settings=system.settings | held_out,
        chunks=batches(ids, DOCUMENTS_PER_CHUNK if from_documents else INPUTS_PER_CHUNK),
        system=system,
    )


def _copy_references(system: System) -> None:
    inputs = {pk: one for pk, one in item_storage.input_records(_lacking(system)) if one.references}
    if not inputs:
        raise QgevalError("There are no inputs with a reference question to add.")
    item_storage.store_items(
        system.project,
        [
            # Scored against itself, a reference would get every similarity metric's top score.
            records.Item(
                replace(one, references=one.references[1:]), system.name, one.references[0]
            )
            for one in inputs.values()
        ],
        input_ids={one.input_id: pk for pk, one in inputs.items()},
        system_ids={system.name: system.pk},
    )
