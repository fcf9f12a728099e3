import json
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User

from annotations.domain.archives import moving
from tests.annotations.archives.whole_project import fill_project


class Archive:
    """An archive's files by name, to read and to tamper with."""

    def __init__(self, path):
        with ZipFile(path) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.manifest = json.loads(self.files.pop("manifest.json"))

    def rows(self, table):
        columns = self.manifest["tables"][table]["columns"]
        lines = self.files[f"tables/{table}.jsonl"].splitlines()
        return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]

    def change(self, table, **values):
        """Sets these columns in every row."""
        lines = (json.dumps([*(row | values).values()]) + "\n" for row in self.rows(table))
        self.files[f"tables/{table}.jsonl"] = "".join(lines).encode()

    def add_table(self, table):
        self.manifest["tables"][table] = {"columns": [], "rows": 0}
        self.files[f"tables/{table}.jsonl"] = b""

    def file(self):
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            for name, data in (self.files | {"manifest.json": json.dumps(self.manifest)}).items():
                archive.writestr(name, data)
        file.seek(0)
        file.name = "project.zip"
        return file


@pytest.fixture(autouse=True)
def storage(transactional_db, settings, tmp_path):
    """An export reports its progress through a second connection, so rows must be committed."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return Path(settings.MEDIA_ROOT)


@pytest.fixture
def whole(large_ids, owner, project):
    """A project with rows in every table, whose ids cannot be mistaken for other numbers."""
    fill_project(owner, project)
    return project


@pytest.fixture
def pack(tmp_path):
    def make(project):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.zip"
        user = project.memberships.get().user
        moving.export_project(user, project, path, lambda done, total: None)
        return Archive(path)

    return make


@pytest.fixture
def guest():
    return User.objects.create_user("guest")


@pytest.fixture
def unpack(guest):
    return lambda archive: moving.import_project(guest, archive.file(), lambda done, total: None)
