"""The API does all that the pages do: each action leaves the same data by either way."""

import re
from copy import deepcopy
from urllib.parse import urlencode

import pytest
from django.apps import apps
from django.test import Client
from lxml import html

from annotations.domain.accounts import users
from annotations.models import SentForm
from tests.annotations.access_table import RULES
from tests.annotations.action_rows import add_rows
from tests.annotations.actions import ACTIONS, NO_PAGE, filled
from tests.annotations.undoing import Checkpoint

pytestmark = pytest.mark.slow

# Raters have no account. And a token must not be enough to take over an account, so signing in,
# passwords and addresses need a browser.
BROWSER_ONLY = re.compile(r"[rst]/|sign-out/|sign-in/(?!invitation)")
# Routes that differ only in these parts share a view, so that one entry stands for them all.
VARIANTS = re.compile(
    r"(?<=/upload/)\w+|(?<=/design/)(items|task|goal|workload|checks)|"
    r"(?<=/design/)(criteria|gold|practice|comprehension|questionnaire)(?=/)"
)
# This form stores nothing. The API's call is a GET.
ONLY_READS = {"studies/<pk>/prolific/estimate/"}


def test_every_form_of_a_page_is_among_the_actions():
    forms = {
        route
        for route, (needs, _) in RULES.items()
        if "POST" in needs and not route.startswith("api/") and not BROWSER_ONLY.match(route)
    }
    listed = {VARIANTS.sub("*", action.page_route) for action in ACTIONS}
    assert {route for route in forms if VARIANTS.sub("*", route) not in listed} == ONLY_READS


def test_each_action_stores_the_same_by_the_api_as_on_its_page(world, signed_in, tmp_path):
    add_rows(world)
    by_token = Client(headers={"Authorization": f"Token {users.issue_token(world.owner)}"})
    checkpoint = Checkpoint(world, tmp_path)
    before = deepcopy(_rows(world))

    def changes_by(do, client, action):
        with checkpoint.restored_after():
            do(client, action, world)
            return _changes(before, _rows(world))

    faults = []
    for action in ACTIONS:
        if action.page == NO_PAGE:
            continue
        by_api = changes_by(_call, by_token, action)
        again = changes_by(_call, by_token, action)
        by_page = changes_by(_submit, signed_in, action)
        assert by_api, f"{action.call} changed nothing"
        # Times, secrets and new ids differ on each run. The page must only change them too.
        varying = {key for key in by_api if by_api[key] != again.get(key) and key in by_page}
        for key in sorted((by_api.keys() | by_page.keys()) - varying):
            called, submitted = by_api.get(key, "unchanged"), by_page.get(key, "unchanged")
            if called != submitted:
                faults.append(f"{action.call}: {key} is {called!r}, but {submitted!r} by the page")
    assert not faults, "\n".join(faults[:20])


def _call(client, action, world):
    address, body = action.address(world, action.route), filled(action.body, world)
    if action.method == "DELETE":
        response = client.delete(f"{address}?{urlencode(body)}")
    elif "file" in body:
        response = client.post(address, body)
    else:
        response = getattr(client, action.method.lower())(address, body, "application/json")
    assert response.status_code < 300, f"{action.call}: {response.text}"


def _submit(client, action, world):
    """As a browser would, with the fields that were not entered as the page has them."""
    address = action.address(world, action.page_route)
    entered = filled(action.body if action.form is None else action.form, world)
    fields = {}
    if action.shown_on or "GET" in RULES[action.page_route][0]:
        shown_at = action.address(world, action.shown_on or action.page_route)
        page = html.fromstring(client.get(shown_at).text)
        forms = [form for form in page.forms if (form.action or shown_at) == address]
        form = max(forms, key=lambda form: len(entered.keys() & form.xpath(".//@name")))
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        # The page's script removes this once its question has been answered.
        fields.pop("_confirm", None)
    response = client.post(address, fields | entered)
    assert response.status_code < 400, f"{action.call}: its page refused"


def _rows(world):
    """Every row of the product's tables and of the fake Prolific's, by where it is."""
    tables = {
        model.__name__: model._base_manager.order_by("pk").values()
        for model in apps.get_app_config("annotations").get_models()
        if model is not SentForm
    }
    tables["Prolific"] = [*world.fake.studies.values(), *world.fake.submissions.values()]
    return {f"{name}[{at}]": row for name, rows in tables.items() for at, row in enumerate(rows)}


def _changes(before, after):
    """Each value that is new or different, by its dotted key. What is gone is None."""
    changes = {}
    for key in before.keys() | after.keys():
        old, new = before.get(key), after.get(key)
        if old == new:
            continue
        if isinstance(new, dict) and new:
            inner = _changes(old or {}, new)
            changes |= {f"{key}.{name}": value for name, value in inner.items()}
        else:
            changes[key] = deepcopy(new)
    return changes
