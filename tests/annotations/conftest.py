import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from annotations.domain.accounts.projects import create_project
from annotations.domain.accounts.users import issue_token
from annotations.domain.archives.contents import carried_models
from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating.launched import launched_study
from annotations.domain.studies import launch, lifecycle
from tests.annotations.archives.whole_project import FIRST_ID
from tests.annotations.world import world  # noqa: F401
from tests.bot import items_table


@pytest.fixture(autouse=True)
def _forget_studies():
    """Ids are reused between tests."""
    launched_study.cache_clear()


@pytest.fixture
def large_ids(db):
    """As on an old instance: such ids are easy to spot, and too large to index an array."""
    with connection.cursor() as cursor:
        for table in (model._meta.db_table for model in carried_models().values()):
            if connection.vendor == "postgresql":
                sequence = "pg_get_serial_sequence(%s, 'id')"
                cursor.execute(f"SELECT setval({sequence}, %s)", [table, FIRST_ID])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, FIRST_ID])


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner", password="correct horse")


@pytest.fixture
def project(owner):
    return create_project(owner, {"name": "Project"})


@pytest.fixture
def signed_in(owner):
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture
def add_items(owner, project):
    def add(items=None):
        table = items_table() if items is None else pd.DataFrame(items)
        return import_files(owner, project, [table], {"kind": "items"})

    return add


@pytest.fixture
def launched(owner, project, add_items):
    """Launches a study on `items`, with no attention checks unless asked for."""

    def make(items=None, **settings):
        add_items(items)
        values = {"name": "Study", "attention_checks": 0, **settings}
        return launch.launch_study(owner, lifecycle.create_study(owner, project, values))

    return make


@pytest.fixture
def api(owner):
    client = Client(
        enforce_csrf_checks=True, headers={"Authorization": f"Token {issue_token(owner)}"}
    )

    def call(method, path, status=200, **body):
        as_json = {} if "file" in body or method == "get" else {"content_type": "application/json"}
        response = getattr(client, method)(f"/api/{path}", body, **as_json)
        assert response.status_code == status, response.getvalue()
        return (
            response.json()
            if response.get("Content-Type") == "application/json"
            else response.getvalue()
        )

    return call
