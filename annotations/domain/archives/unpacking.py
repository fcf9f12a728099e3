"""Filling an empty project from an archive, which is a user's file and is trusted in nothing."""

import json
import pickle
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from django.conf import settings
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import DateTimeField, JSONField, Model

from annotations.domain.archives import contents
from annotations.domain.archives.contents import Contents
from annotations.domain.archives.copies import mark_as_copies
from annotations.domain.archives.renumbering import Renumbering
from annotations.domain.archives.stored_files import KEY, IncomingFiles
from annotations.domain.archives.tables import check_sizes, open_tables, read_table
from annotations.domain.archives.upgrades import SHAPE_ERRORS, Row, Tables, migrations_after
from annotations.domain.database import insert_rows
from annotations.models import Calibration, Chunk, Job, Project, Report, Study, Training
from annotations.models.prolific import Listing, Submission
from annotations.models.studies import new_key
from qgeval.archive import Damaged, reading, require_room
from qgeval.progress import Progress
from qgeval.specs.manifest import Manifest
from qgeval.specs.study import StudySpec

_Batch = tuple[type[Model], list[str], list[tuple[Any, ...]]]
_PATH_CLASHES = (FileExistsError, IsADirectoryError, NotADirectoryError)
# The database and the rows that wait for it take this many times an archive's unpacked size.
_ROOM = 3
_encode = json.JSONEncoder(allow_nan=False).encode


def inspect(file: IO[bytes]) -> Contents:
    with reading(file, Contents) as (archive, found):
        _check(archive, found)
    return found


def unpack(
    file: IO[bytes],
    project: Project,
    scratch: Path,
    progress: Progress,
    commit: AbstractContextManager[Any],
) -> None:
    """All is checked and set aside in `scratch` first, so the transaction `commit` is short."""
    with reading(file, Contents) as (archive, found), TemporaryFile(dir=scratch) as waiting:
        _check(archive, found)
        tables = open_tables(archive, found)
        files = IncomingFiles(archive, scratch)
        batches = 0
        try:
            for batch in _batches(tables, project, files, progress):
                pickle.dump(batch, waiting)
                batches += 1
            waiting.seek(0)
            with commit:
                for _ in range(batches):
                    insert_rows(*pickle.load(waiting))
                mark_as_copies(project.studies.all())
                files.store()
        except BaseException as error:
            files.discard()
            if isinstance(error, IntegrityError | DataError):
                raise Damaged("its rows clash with each other, or with the project's") from None
            raise


def _check(archive: ZipFile, found: Contents) -> None:
    # Refuses the archive of a later release.
    migrations_after(found.migration)
    check_sizes(archive, found)
    require_room(archive, settings.MEDIA_ROOT.parent, _ROOM)


def _batches(
    tables: Tables, project: Project, files: IncomingFiles, progress: Progress
) -> Iterator[_Batch]:
    models = {name: one for name, one in contents.carried_models().items() if name in tables}
    ids = {
        model: _reserve_ids(model, tables[name].row_count)
        for name, model in models.items()
        if model in contents.linked_models()
    }

    def new_id(model: type[Model], number: int) -> int | None:
        reserved = ids.get(model, ())
        return reserved[number - 1] if 0 < number <= len(reserved) else None

    adjust: dict[type[Model], Callable[[Row], object]] = {
        Job: _adjust_job,
        Chunk: _adjust_chunk,
        Study: _check_study,
        Listing: _check_remote_id,
        Submission: _check_submission,
        Report: files.report,
        Training: files.training,
        Calibration: partial(files.model_folder, Calibration),
    }
    renumbering = Renumbering(new_id)
    done = 0
    total = sum(table.row_count for table in tables.values())
    for name, model in models.items():
        renumber = renumbering.of(model)
        try:
            for rows in read_table(tables, name):
                for row in rows:
                    renumber(row)
                    if model in adjust:
                        adjust[model](row)
                yield _batch(model, rows, ids.get(model), project)
                done += len(rows)
                progress(done, total)
        except SHAPE_ERRORS + _PATH_CLASHES as error:
            raise Damaged(f"a row of {name} is not valid") from error


def _batch(
    model: type[Model], rows: list[Row], ids: Sequence[int] | None, project: Project
) -> _Batch:
    """The rows as the database takes them."""
    columns: dict[str, list[Any]] = {}
    for name, field in contents.columns_of(model).items():
        values = [row[name] for row in rows]
        if isinstance(field, JSONField):
            values = [None if field.null and one is None else _encode(one) for one in values]
        elif isinstance(field, DateTimeField):
            values = list(map(connection.ops.adapt_datetimefield_value, values))
        elif field.unique and not field.is_relation:
            values = _free_keys(model, name, values)
        columns[name] = values
    if ids is not None:
        columns["id"] = [ids[row["id"] - 1] for row in rows]
    for field in model._meta.fields:
        if field.related_model is Project:
            columns[field.attname] = [project.pk] * len(rows)
    return model, list(columns), list(zip(*columns.values(), strict=True))


def _free_keys(model: type[Model], name: str, keys: list[str]) -> list[str]:
    """The keys in raters' links are kept, unless this instance has them already."""
    same = model._default_manager.filter(**{f"{name}__in": keys})
    taken = set(same.values_list(name, flat=True))
    return [key if KEY.fullmatch(key) and key not in taken else new_key() for key in keys]


@transaction.atomic
def _reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """In rising order, since much depends on the order of rows."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            take = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
            cursor.execute(take, [table, count])
            return array("q", (pk for (pk,) in cursor))
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone() or (0,)
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count])
        return range(last + 1, last + 1 + count)


def _adjust_job(row: Row) -> None:
    """No job starts by being imported. A retry checks its settings against this instance's."""
    if row["kind"] not in contents.CARRIED_JOBS:
        raise ValueError
    if row["state"] in Job.ACTIVE:
        row["state"] = Job.State.CANCELLED.value


def _adjust_chunk(row: Row) -> None:
    if row["state"] == Chunk.State.RUNNING:
        row["state"] = Chunk.State.WAITING.value


def _check_study(row: Row) -> None:
    if row["state"] == Study.State.IMPORTED:
        Manifest.model_validate(row["manifest"])
    else:
        StudySpec.model_validate(row["settings"])


def _check_submission(row: Row) -> None:
    _check_remote_id(row)
    if not all(isinstance(cents, int) for cents in row["other_bonuses"]):
        raise ValueError


def _check_remote_id(row: Row) -> None:
    """It becomes part of an address at Prolific."""
    if not re.fullmatch(r"[\w-]*", row["remote_id"], re.ASCII):
        raise ValueError
