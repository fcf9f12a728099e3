"""Writing a project to an archive, as it was at one moment, while raters carry on."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from django.db import connections
from django.db.models import Model
from pydantic_core import to_json

from annotations.domain.accounts.projects import ProjectSpec
from annotations.domain.archives import contents
from annotations.domain.archives.contents import Contents, Table
from annotations.domain.archives.renumbering import Renumbering
from annotations.domain.archives.stored_files import pack_files
from annotations.domain.archives.upgrades import migration_names
from annotations.domain.database import snapshot
from annotations.models import Project
from qgeval.archive import MANIFEST, writing
from qgeval.progress import Progress

_BATCH = 2000


def pack(project: Project, path: Path, progress: Progress) -> None:
    with writing(path) as archive:
        with snapshot(), _through_another_thread(progress) as report:
            tables = _pack_tables(project, archive, report)
            stored = [
                row
                for model in contents.carried_models().values()
                if hasattr(model, "folder")
                for row in contents.carried_rows(model, project)
            ]
        pack_files(stored, archive)
        spec = ProjectSpec.parse({"name": project.name, "language": project.language})
        manifest = Contents(migration=migration_names()[-1], project=spec, tables=tables)
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))


def _pack_tables(project: Project, archive: ZipFile, progress: Progress) -> dict[str, Table]:
    models = contents.carried_models()
    rows = {one: contents.carried_rows(one, project) for one in models.values()}
    ids = {
        model: array("q", rows[model].values_list("pk", flat=True).iterator(_BATCH))
        for model in contents.linked_models()
    }

    def position(model: type[Model], pk: int) -> int | None:
        known = ids[model]
        place = bisect_left(known, pk)
        return place + 1 if place < len(known) and known[place] == pk else None

    tables = {
        name: Table(columns=tuple(contents.columns_of(model)), rows=rows[model].count())
        for name, model in models.items()
    }
    renumbering = Renumbering(position)
    done = 0
    total = sum(table.rows for table in tables.values())
    for name, model in models.items():
        columns = tables[name].columns
        renumber = renumbering.of(model)
        found = rows[model].values("id", *columns).iterator(_BATCH)
        with archive.open(contents.table_file(name), "w", force_zip64=True) as file:
            while batch := list(islice(found, _BATCH)):
                lines = []
                for row in batch:
                    renumber(row)
                    lines.append(to_json([row[column] for column in columns]) + b"\n")
                file.write(b"".join(lines))
                done += len(batch)
                progress(done, total)
    return tables


@contextmanager
def _through_another_thread(progress: Progress) -> Iterator[Progress]:
    """Progress may be a write, so it goes through another thread's connection."""
    with ThreadPoolExecutor(1) as thread:
        try:
            yield lambda done, total: thread.submit(progress, done, total).result()
        finally:
            thread.submit(connections.close_all)
