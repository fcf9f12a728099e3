"""Schemathesis, from the served schema, against a server with real rows behind the ids.

QGEVAL_TEST_FUZZ=50 makes a thorough run, with that many random cases for each operation.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.handlers.wsgi import WSGIHandler
from django.db import connections

from annotations.api.openapi import address_of, part_name
from annotations.api.urls import OPERATIONS
from annotations.domain.accounts import users
from annotations.domain.accounts.projects import create_project
from annotations.domain.items import systems
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import reports
from annotations.domain.studies import launch, lifecycle
from tests.annotations.access_table import path_values, plain
from tests.annotations.world import stage
from tests.bot import Bot, items_table

THOROUGH = int(os.environ.get("QGEVAL_TEST_FUZZ") or 0)
# Boundary cases for every setting of these take longer than all the rest.
LARGE_BODIES = {
    *("create_study", "edit_study", "add_system", "start_training", "start_scoring"),
    *("estimate_judge_cost", "start_report", "start_plan", "start_calibration"),
}


def test_schemathesis_finds_nothing(world, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(_configuration(world))
    with _serving() as (address, succeeded):
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{address}/api/openapi.json"]
        status = subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"})
    unreached = [one for one in OPERATIONS if (one.method, f"api/{one.route}") not in succeeded]
    print("Never succeeded:", *(one.name for one in unreached))
    assert status.returncode == 0
    # A run that met only refusals would pass too.
    assert [one.name for one in unreached if one.method == "GET"] == []
    assert len(unreached) < len(OPERATIONS) / 4


def _configuration(world):
    lines = [
        "seed = 1",
        "warnings = false",
        f"headers = {_header(world.owner)}",
        f"generation = {{ max-examples = {THOROUGH or 2}, database = 'none' }}",
    ]
    spares = _spares(world)
    for one in OPERATIONS:
        values = path_values(plain(f"api/{one.route}"), world)
        if one.name in spares:
            values["pk"] = spares[one.name].pk
        named = (f"'path.{part_name(one, key)}' = {json.dumps(v)}" for key, v in values.items())
        lines += ["[[operations]]", f"include-name = '{one.method} {address_of(one)}'"]
        lines.append(f"parameters = {{ {', '.join(named)} }}")
        if one.route == "account/token/":
            lines.append(f"headers = {_header(users.add_user(one.name))}")
        # No schema can say that a study must be a draft, or that a metric's name must exist.
        if one.method != "GET":
            lines.append("checks.positive_data_acceptance.enabled = false")
        if one.name in LARGE_BODIES and not THOROUGH:
            lines.append("phases.coverage.enabled = false")
    return "\n".join(lines)


def _spares(world):
    """Rows for the operations that use up theirs, so that the others still find something."""
    owner = world.owner

    def draft():
        return lifecycle.clone_study(owner, world.study)

    spare = create_project(owner, {"name": "Spare"})
    import_files(owner, spare, [items_table(1)], {"kind": "items"})
    elsewhere = launch.launch_study(owner, lifecycle.create_study(owner, spare, {"name": "Spare"}))
    Bot(elsewhere).start()
    paused = lifecycle.move_study(owner, launch.launch_study(owner, draft()), "pause")
    return {
        "delete_study": draft(),
        "launch_study": draft(),
        "edit_study": draft(),
        "start_plan": draft(),
        "resume_study": paused,
        "pause_study": launch.launch_study(owner, draft()),
        "close_study": launch.launch_study(owner, draft()),
        "delete_report": reports.start_report(owner, world.study, {}),
        "delete_system": systems.add_references(owner, world.project),
        "remove_member": world.viewer,
        "remove_prolific_token": spare,
        "start_archive": spare,
        "erase_rater": elsewhere.raters.get(),
        "discard_upload": stage(owner, world.project),
        "import_upload": stage(owner, world.project),
    }


def _header(user):
    return f"{{ Authorization = 'Token {users.issue_token(user)}' }}"


@contextmanager
def _serving():
    """Gives the address, and the methods and routes that have answered with success."""
    succeeded = set()

    class Site(WSGIHandler):
        def get_response(self, request):
            response = super().get_response(request)
            if response.status_code < 300:
                succeeded.add((request.method, request.resolver_match.route))
            return response

    class Quiet(WSGIRequestHandler):
        def log_message(self, *_):
            pass

    def serve():
        server.serve_forever(0.05)
        connections.close_all()

    with make_server("127.0.0.1", 0, Site(), handler_class=Quiet) as server:
        thread = Thread(target=serve)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", succeeded
        finally:
            server.shutdown()
            thread.join()
