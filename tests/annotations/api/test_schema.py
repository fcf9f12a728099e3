"""Schemathesis, from the served schema, against a server with real rows behind the ids.

QGEVAL_TEST_FUZZ=50 makes a thorough run, with that many random cases for each operation.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from drf_spectacular.drainage import GENERATOR_STATS, reset_generator_stats
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from annotations.domain.accounts import users
from tests.annotations.access_table import RULES, plain
from tests.annotations.action_rows import add_rows
from tests.annotations.actions import ACTIONS, Action, filled
from tests.annotations.undoing import Checkpoint

pytestmark = pytest.mark.slow

THOROUGH = int(os.environ.get("QGEVAL_TEST_FUZZ") or 0)
QUERIES_THAT_NAME_ROWS = {
    "api/projects/<pk>/items/",
    "api/studies/<pk>/adjudication/",
    "api/studies/<pk>/preferences.jsonl",
}
CALLS = {
    (method, route)
    for route, (needs, _) in RULES.items()
    if route.startswith("api/") and route != "api/openapi.json"
    for method in needs
}


def test_the_schema_is_valid_and_describes_every_call():
    reset_generator_stats()
    schema = SchemaGenerator().get_schema(public=True)
    assert not GENERATOR_STATS
    validate_schema(schema)
    described = {
        (method.upper(), path) for path, calls in schema["paths"].items() for method in calls
    }
    assert described == {(method, _path_of(route)) for method, route in CALLS}


def test_schemathesis_succeeds_with_every_call_and_finds_no_fault(world, tmp_path):
    add_rows(world)
    token = f"Token {users.issue_token(world.owner)}"
    reads = [Action(f"GET {route[4:]}") for method, route in sorted(CALLS) if method == "GET"]
    (tmp_path / "schemathesis.toml").write_text(_configuration(world, token, reads + ACTIONS))
    with _serving(Checkpoint(world, tmp_path)) as (address, succeeded):
        schema = schemathesis.openapi.from_url(f"{address}/api/openapi.json")
        for action in ACTIONS:
            response = _case(schema, action, world).call_and_validate(
                headers={"Authorization": token}
            )
            assert response.status_code < 300, f"{action.call}: {response.text}"
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{address}/api/openapi.json"]
        assert subprocess.run(command, cwd=tmp_path).returncode == 0
    assert CALLS - succeeded == set()


def _path_of(route):
    return "/" + route.replace("<pk>", "<id>").replace("<", "{").replace(">", "}")


def _path_parameters(action, world):
    values = action.path_values(world, action.route)
    names = re.findall(r"<(\w+)>", action.route)
    return {"id" if name == "pk" else name: values[name] for name in names}


def _case(schema, action, world):
    operation = schema[_path_of(action.route)][action.method]
    parts, values = _path_parameters(action, world), filled(action.body, world)
    if action.method == "DELETE" or not values:
        return operation.Case(path_parameters=parts, query=values)
    if "file" in values:
        content = values["file"].read()
        values["file"] = content if action.route == "api/archives/" else [content]
        return operation.Case(path_parameters=parts, body=values, media_type="multipart/form-data")
    return operation.Case(path_parameters=parts, body=values, media_type="application/json")


def _configuration(world, token, actions):
    lines = [
        "seed = 1",
        "warnings = false",
        f"headers = {{ Authorization = '{token}' }}",
        f"generation = {{ max-examples = {THOROUGH or 3}, database = 'none' }}",
        # The server takes every request back, so no sequence of them could show anything.
        "phases.stateful.enabled = false",
    ]
    if not THOROUGH:
        # Boundary cases take longer than all the rest. The access test tries calls with no token.
        lines += ["phases.coverage.enabled = false", "checks.ignored_auth.enabled = false"]
    for action in {action.call: action for action in actions}.values():
        parts = _path_parameters(action, world).items()
        named = ", ".join(f"'path.{name}' = {json.dumps(value)}" for name, value in parts)
        lines += ["[[operations]]", f"include-name = '{action.method} {_path_of(action.route)}'"]
        lines.append(f"parameters = {{ {named} }}")
        if action.method != "GET" or action.route in QUERIES_THAT_NAME_ROWS:
            # No schema can say that a study must be a draft, or that a metric's name must exist.
            lines.append("checks.positive_data_acceptance.enabled = false")
        if "file" in action.body:
            # A form sends every value as text, so a null or a number arrives as a valid name.
            lines.append("checks.negative_data_rejection.enabled = false")
    return "\n".join(lines)


@contextmanager
def _serving(checkpoint):
    """Gives the address, and the methods and routes that have answered with success."""
    succeeded = set()

    class Site(WSGIHandler):
        def get_response(self, request):
            with checkpoint.restored_after():
                response = super().get_response(request)
            if response.status_code < 300:
                succeeded.add((request.method, plain(request.resolver_match.route)))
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
