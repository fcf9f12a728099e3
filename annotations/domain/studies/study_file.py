"""A study file: a `StudySpec` in YAML, with the files or the project that its items come from."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from annotations.domain.accounts.access import find
from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files, with_side_files
from annotations.domain.items.importing.outcome import Imported
from annotations.domain.studies.lifecycle import create_study
from annotations.models import Project, Study
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError
from qgeval.specs.study import StudySpec
from qgeval.specs.study_sources import split_sources
from qgeval.tables.yaml_file import read_yaml


@transaction.atomic
def draft_from_file(user: User, path: Path) -> tuple[Study, list[Imported]]:
    values = read_yaml(path)
    try:
        sources, values = split_sources(values)
        if sources.project is not None:
            project = find(user, Project, sources.project)
        elif sources.items:
            spec = StudySpec.parse(values)
            project = create_project(user, {"name": spec.name, "language": spec.language})
        else:
            raise SpecError({"items": "name a file of items, or give a project's id as `project`"})
        study = create_study(user, project, values)
    except SpecError as error:
        raise QgevalError(f"{path}: {error}") from None
    imports = []
    for kind, names in (("items", sources.items), ("scores", sources.scores)):
        if names:
            files = with_side_files([path.parent / name for name in names])
            settings = {"kind": kind, **sources.read_settings()}
            imports.append(import_files(user, project, files, settings))
    return study, imports
