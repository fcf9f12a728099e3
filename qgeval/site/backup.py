"""Backing up a live instance, and restoring one: database, stored files and secret key."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Literal
from zipfile import ZipFile

from django.conf import settings
from django.db import connection
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from qgeval.archive import MANIFEST, Header, member, reading, require_room, writing
from qgeval.errors import QgevalError
from qgeval.site import home, startup
from qgeval.specs.calibration import RECORD

_DATABASE, _KEY, _FILES = "database", "secret_key", "files"
# Archives and uploads that are kept for a day, and the checkpoints of runs, which can start again.
_LEFT_OUT = ("archives/*", "uploads/*", "training-files/*", "trainings/*/checkpoints/*")
_TITLES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


class Backup(Header):
    TITLE = "a backup"
    format: str = "qgeval-backup"
    format_version: int = 1
    database: Literal["sqlite", "postgresql"]
    migrations: list[str]


def back_up(path: Path) -> str:
    """Returns the kind of database. No migration runs, so this can save an older release's."""
    has_database = os.environ.get("DATABASE_URL") or home.DATABASE_FILE.exists()
    if not (has_database and (os.environ.get("QGEVAL_SECRET_KEY") or home.KEY_FILE.exists())):
        raise _no_instance(str(home.HOME))
    startup.set_up()
    with startup.reaching_the_database():
        migrations = startup.applied_migrations()
    if not migrations:
        raise _no_instance("The database")
    with writing(path) as archive, TemporaryDirectory(dir=path.parent) as folder:
        # Files are stored before the rows that name them, so the database goes first.
        _dump(Path(folder) / _DATABASE)
        archive.write(Path(folder) / _DATABASE, _DATABASE)
        _add_stored_files(archive)
        archive.writestr(_KEY, settings.SECRET_KEY)
        manifest = Backup.model_validate({"database": connection.vendor, "migrations": migrations})
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return _TITLES[connection.vendor]


def restore(file: IO[bytes]) -> None:
    """Into an empty data folder and database; then bring it up to date."""
    with reading(file, Backup) as (archive, backup), home.start_lock():
        key = archive.read(member(archive, _KEY)).decode()
        _use_key(key)
        startup.set_up()
        startup.refuse_newer(backup.migrations)
        _require_empty(backup)
        require_room(archive, home.HOME)
        home.write(home.KEY_FILE, key)
        home.RESTORED_FILE.touch()
        with TemporaryDirectory(dir=home.HOME) as name:
            _unpack(archive, Path(name))
    _update_model_paths()
    startup.prepare()


def _add_stored_files(archive: ZipFile) -> None:
    for parent, _, names in os.walk(settings.MEDIA_ROOT, onerror=_unless_gone, followlinks=True):
        for name in names:
            file = Path(parent, name)
            stored_name = file.relative_to(settings.MEDIA_ROOT).as_posix()
            if not any(fnmatch(stored_name, pattern) for pattern in _LEFT_OUT):
                with suppress(FileNotFoundError):
                    archive.write(file, f"{_FILES}/{stored_name}")


def _no_instance(where: str) -> QgevalError:
    return QgevalError(
        f"{where} holds no instance. Are QGEVAL_HOME and DATABASE_URL set as for the server?"
    )


def _update_model_paths() -> None:
    """The data folder may lie elsewhere than it did."""
    # Late, since it needs Django set up.
    from annotations.domain.archives.stored_files import rename_models

    def here(name: str, stored: str) -> str:
        path = settings.MEDIA_ROOT / stored
        return str(path) if Path(name).is_absolute() and path.is_dir() else name

    for record in settings.MEDIA_ROOT.glob(f"calibrations/*/{RECORD}"):
        # A damaged record says so when it is used, and must not stop a restore.
        with suppress(QgevalError):
            rename_models(record.parent, here)


def _unless_gone(error: OSError) -> None:
    """A folder that cannot be read must not be left out in silence."""
    if not isinstance(error, FileNotFoundError):
        raise error


def _use_key(key: str) -> None:
    """Before the settings load, which would generate another."""
    if home.KEY_FILE.exists() and home.KEY_FILE.read_text() != key:
        raise _not_empty(f"{home.HOME} belongs to another instance")
    if (os.environ.get("QGEVAL_SECRET_KEY") or key) != key:
        raise QgevalError(
            "QGEVAL_SECRET_KEY is not the backup's key, which raters' links need. Unset it."
        )
    os.environ["QGEVAL_SECRET_KEY"] = key


def _require_empty(backup: Backup) -> None:
    if backup.database != connection.vendor:
        raise QgevalError(
            f"This is a backup of {_TITLES[backup.database]}, and DATABASE_URL must name the same "
            "kind of database. To change kinds, restore it, then export and import each project."
        )
    if any(settings.MEDIA_ROOT.glob("*")):
        raise _not_empty(f"{home.HOME} holds stored files")
    with startup.reaching_the_database():
        if connection.introspection.table_names():
            raise _not_empty("The database has tables")
    connection.close()


def _not_empty(what: str) -> QgevalError:
    return QgevalError(
        f"{what}, and a restore overwrites nothing. Use an empty QGEVAL_HOME and an empty database."
    )


def _dump(path: Path) -> None:
    """Either way one snapshot, which blocks no rater."""
    if connection.vendor == "postgresql":
        _run("pg_dump", "--format=custom", f"--file={path}")
        return
    try:
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
    except sqlite3.Error as error:
        raise QgevalError(f"The database cannot be copied: {error}.") from None


def _unpack(archive: ZipFile, folder: Path) -> None:
    member(archive, _DATABASE)
    archive.extractall(folder)
    if connection.vendor == "postgresql":
        options = ("--single-transaction", "--no-owner", "--no-privileges")
        _run("pg_restore", *options, str(folder / _DATABASE))
    else:
        shutil.move(folder / _DATABASE, connection.settings_dict["NAME"])
    if (folder / _FILES).exists():
        shutil.copytree(
            folder / _FILES, settings.MEDIA_ROOT, dirs_exist_ok=True, copy_function=shutil.move
        )


def _run(program: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise QgevalError(f"This needs {program}, from PostgreSQL's client programs.")
    address = conninfo_to_dict(os.environ["DATABASE_URL"])
    # Other users of the machine can read a command's arguments, and not its environment.
    password = {"PGPASSWORD": str(address.pop("password"))} if "password" in address else {}
    command = [program, "--no-password", f"--dbname={make_conninfo('', **address)}", *arguments]
    done = subprocess.run(command, env=os.environ | password, capture_output=True, text=True)
    if done.returncode:
        raise QgevalError(f"{program} failed: {done.stderr.strip()}")
