"""A project's stored files in an archive. Where they are put is never the archive's choice."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZipFile, ZipInfo

from django.core.files.storage import default_storage

from annotations.domain.archives.tables import ROW_BYTES
from annotations.domain.archives.upgrades import Row
from annotations.domain.jobs.job_folders import remove
from annotations.models import Calibration, Report, Training
from annotations.models.studies import new_key
from qgeval.errors import QgevalError
from qgeval.specs.calibration import RECORD, read_record
from qgeval.specs.operator import check_model_name

KEY = re.compile(r"[0-9a-f]{24}")
_PREFIX = "files/"
# What training and calibrating write. Checkpoints and other pickles stay behind, as do code
# and the files that send a loader on to other paths.
_MODEL_FILE = re.compile(
    r"(?!adapter_)(?!.*\.index\.)\w[\w.-]*\.(json|safetensors|txt|model|spm|jinja|csv|npz)"
)
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,10}")


def pack_files(rows: Iterable[Any], archive: ZipFile) -> None:
    for name in (name for row in rows for name in _stored_names(row)):
        # A rater's withdrawal may have erased it a moment ago.
        with suppress(FileNotFoundError):
            archive.write(default_storage.path(name), _PREFIX + name)


def _stored_names(row: Report | Training | Calibration) -> list[str]:
    if isinstance(row, Report):
        return [f"{row.folder}/{name}" for name in row.files]
    found = sorted(path.name for path in _path(row.folder).glob("*"))
    names = [f"{row.folder}/{name}" for name in found if _MODEL_FILE.fullmatch(name)]
    return [*names, row.pairs] if isinstance(row, Training) and row.pairs else names


def rename_models(folder: Path, rename: Callable[[str, str], str | None]) -> None:
    """A calibration names the project's trained models by their paths, which a move changes.

    `rename` gets each name, and the stored folder that it would be. None drops the model.
    """
    record = read_record(folder)
    models = {}
    for role, name in record.models.items():
        stored_folder = "/".join(PurePath(name).parts[-2:])
        new_name = rename(name, stored_folder)
        if new_name:
            models[role] = new_name
    if models != record.models:
        text = record.model_copy(update={"models": models}).model_dump_json(indent=2)
        (folder / RECORD).write_text(text + "\n", encoding="utf-8")


class IncomingFiles:
    """Gives each row's files a new place, names it in the row, and holds them until `store`."""

    def __init__(self, archive: ZipFile, waiting: Path) -> None:
        self._archive = archive
        self._waiting = waiting
        self._names: list[str] = []
        self._made: list[Path] = []
        self._moved: dict[str, str] = {}
        self._folders: dict[str, dict[str, ZipInfo]] = defaultdict(dict)
        for member in archive.infolist():
            if member.filename.startswith(_PREFIX) and not member.is_dir():
                parts = member.filename.split("/", 3)
                self._folders["/".join(parts[1:3])]["".join(parts[3:])] = member

    def report(self, row: Row) -> None:
        members = self._folders.pop(row["folder"], {})
        row["files"] = [name for name in row["files"] if name and name in members]
        row["folder"] = row["folder"] and f"reports/{new_key()}"
        if row["files"]:
            self._claim(row["folder"])
        for name in row["files"]:
            self._copy(members[name], f"{row['folder']}/{name}")

    def model_folder(self, model: type[Training | Calibration], row: Row) -> str:
        old_folder = model(key=row["key"]).folder
        members = self._folders.pop(old_folder, {})
        # Signatures name a model by its key, so that is kept unless it is in use here.
        while not (
            KEY.fullmatch(row["key"])
            and not model.objects.filter(key=row["key"]).exists()
            and self._claim(model(key=row["key"]).folder)
        ):
            row["key"] = new_key()
        folder = model(key=row["key"]).folder
        self._moved[old_folder] = folder
        for name in filter(_MODEL_FILE.fullmatch, members):
            self._copy(members[name], f"{folder}/{name}")
        if RECORD in members:
            if members[RECORD].file_size > ROW_BYTES:
                raise ValueError
            rename_models(self._waiting / folder, self._allowed_model)
        return folder

    def training(self, row: Row) -> None:
        folder = self.model_folder(Training, row)
        pairs = self._folders.pop(row["pairs"], {}).get("")
        suffix = PurePath(row["pairs"]).suffix
        row["pairs"] = ""
        if pairs:
            row["pairs"] = f"{folder}-pairs{suffix if _SUFFIX.fullmatch(suffix) else ''}"
            self._names.append(row["pairs"])
            self._copy(pairs, row["pairs"])

    def store(self) -> None:
        """Call last before the rows commit, so that a killed import leaves no files in storage."""
        for name in self._names:
            source, target = self._waiting / name, _path(name)
            if source.is_dir():
                # Fails if another import has taken the key meanwhile.
                target.mkdir(parents=True)
            self._made.append(target)
            source.replace(target)

    def discard(self) -> None:
        for path in self._made:
            remove(path)

    def _allowed_model(self, name: str, stored: str) -> str | None:
        """A calibration loads the models that it names, so it keeps those that a user may name."""
        if stored in self._moved:
            return str(_path(self._moved[stored]))
        try:
            check_model_name(name)
        except QgevalError:
            return None
        return name

    def _claim(self, folder: str) -> bool:
        if _path(folder).exists() or (self._waiting / folder).exists():
            return False
        (self._waiting / folder).mkdir(parents=True)
        self._names.append(folder)
        return True

    def _copy(self, member: ZipInfo, name: str) -> None:
        path = self._waiting / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._archive.open(member) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)


def _path(name: str) -> Path:
    return Path(default_storage.path(name))
