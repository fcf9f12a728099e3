"""Every route, with every method, as every kind of caller, against `access_table`."""

import json
import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.test import Client

from annotations.domain.accounts import passwords, users
from annotations.domain.accounts.projects import create_project
from harness.routes import routes
from tests.annotations.access_table import RULES, path_values, plain
from tests.annotations.panels.fake_prolific import TOKEN
from tests.annotations.undoing import Checkpoint
from tests.bot import Bot

pytestmark = pytest.mark.slow

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
RANKS = {"anyone": 0, "user": 1, "viewer": 2, "editor": 3, "owner": 4}
CALLERS = {"stranger": 0, "rater": 0, "outsider": 1, "viewer": 2, "editor": 3, "owner": 4}
STUDIES = ("draft", "study", "imported", "by_invitation", "prolific", "team")
# Enough for the forms that check the role only once they are valid.
FORM = {"name": "x", "names": "x", "reason": "x", "role": "editor", "folds": 2, "seed": 0}
# Following these links is what they are for.
WRITE_ON_GET = ("sign-in/<user_id>/<token>/",)
# Django's view moves the token from the link into the caller's session, whatever the method.
RESET_LINK = "sign-in/reset/<user_id>/<token>/"


def test_the_table_knows_every_route_and_no_other():
    assert sorted(map(plain, routes())) == sorted(RULES)


def test_each_caller_gets_what_the_table_says_and_nothing_more(world, tmp_path):
    walk = Walk(world, tmp_path)
    for route, (needs, _) in RULES.items():
        for caller in CALLERS:
            for method in METHODS:
                walk.visit(caller, method, route, needs)
        # A page may tell more of one kind of study than of another.
        if "studies/<pk>" in route and needs.get("GET") == "viewer":
            for kind in STUDIES:
                walk.visit("viewer", "GET", route, needs, kind)
    assert not walk.faults, "\n".join(walk.faults)
    assert walk.shown == set(walk.secrets) - walk.never_shown


def test_the_walk_sees_a_rating_that_raw_sql_stores(world, tmp_path):
    """If the table said that the page only reads, storing the rating would be a fault."""
    walk = Walk(world, tmp_path)
    walk.visit("rater", "POST", "r/<token>/<number>/", {"GET": "token"})
    assert walk.faults == ["rater POST r/<token>/<number>/ : wrote to the database"]


class Walk:
    def __init__(self, world, folder):
        self.world, self.checkpoint = world, Checkpoint(world, folder)
        self.faults, self.shown = [], set()
        outsider = users.add_user("outsider")
        create_project(outsider, {"name": "Elsewhere"})
        members = {"viewer": world.viewer.user, "editor": world.editor.user, "owner": world.owner}
        self.clients = {name: _signed_in(user) for name, user in members.items()}
        self.clients |= {"outsider": _signed_in(outsider), "stranger": Client()}
        self.clients["rater"] = Client(headers={"Authorization": f"Token {world.rater_token}"})
        self.clients["rater"].cookies.load(
            dict.fromkeys(("qgeval_rater", "qgeval_session"), world.rater_token)
        )
        self.cookies = {
            name: {key: one.value for key, one in client.cookies.items()}
            for name, client in self.clients.items()
        }
        self.linked = users.add_user("linked")
        self.entry = Bot(world.study, "?participantId=new")
        self.form = FORM | dict(self.entry.page.forms[0].form_values()) | _rating_form(world)
        launched = (world.study, world.by_invitation, world.prolific)
        keys = [world.by_invitation.invitations.get().code, *world.prolific.codes.values()]
        keys += [world.annotator_token]
        keys += [study.slug for study in launched]
        self.never_shown = {TOKEN, world.owner.password, world.invitation.digest}
        # Each with the lowest rank that may see it.
        self.secrets = {"MEMBERS": 2, "Hidden reference": 2, "EDITORS": 3, "OWNERS": 4}
        self.secrets[world.rater.key] = 4
        self.secrets |= dict.fromkeys(keys, 3) | dict.fromkeys(self.never_shown, 5)

    def visit(self, caller, method, route, needs, row=None):
        client, address = self.clients[caller], self._address(caller, route, row)
        client.cookies.clear()
        client.cookies.load(self.cookies[caller])
        with self.checkpoint.restored_after():
            if route.startswith("api/"):
                response = client.generic(method, address, json.dumps({}), "application/json")
            else:
                response = getattr(client, method.lower())(
                    address, self.form if method == "POST" else {}
                )
            text = _readable(response.getvalue())

        def check(holds, fault):
            if not holds:
                self.faults.append(f"{caller} {method} {route} {row or ''}: {fault}")

        got = _outcome(response)
        if method in needs:
            allowed = {_expected(caller, needs[method]), *["hidden"] * bool(row)}
        else:
            # Whatever refuses first: the wrong method, or the check that any of the others gets.
            allowed = {"wrong method", *(_expected(caller, one) for one in needs.values())}
            allowed -= set() if "GET" in needs and not route.startswith("api/") else {"in"}
        check(got in allowed, f"{got} ({response.status_code}), not {allowed}")
        may_write = got == "in" and method in needs and (method != "GET" or route in WRITE_ON_GET)
        may_write |= route == RESET_LINK
        check(may_write or not self.checkpoint.rows_written, "wrote to the database")
        check(not re.search(r'<(script|link|img)[^>]*="(https?:)?//', text), "loads from elsewhere")
        for secret, rank in self.secrets.items():
            if secret in text:
                self.shown.add(secret)
                check(CALLERS[caller] >= rank or self._is_given(secret, route), f"shows {secret}")

    def _is_given(self, secret, route):
        """A link's holder sees what the link is about."""
        if route.startswith("t/"):
            return secret == self.world.annotator_token
        if route.startswith("s/"):
            return secret == self.world.study.slug
        return route == "sign-in/invitation/<token>/" and secret == "MEMBERS"

    def _address(self, caller, route, row):
        links = {
            "s/<slug>/": lambda: self.entry.address,
            "sign-in/invitation/<token>/": lambda: self.world.join_link,
            "sign-in/<user_id>/<token>/": lambda: users.sign_in_link(self.linked),
            "sign-in/reset/<user_id>/<token>/": lambda: passwords.reset_link(self.linked),
        }
        if route in links:
            return links[route]()
        # All but the rater hold only the key that the token signs.
        key = self.world.study.raters.get(panel_id="EDITORS-own").key if "<token>" in route else ""
        own = self.world.annotator_token if route.startswith("t/") else self.world.rater_token
        token = own if caller == "rater" else key
        values = {"token": token, "number": 1}
        values |= path_values(route, self.world, row)
        return "/" + re.sub(r"<(\w+)>", lambda part: str(values[part[1]]), route)


def _rating_form(world):
    """What stores a rating, if the rater's token comes with it."""
    bot = Bot(world.study).open(f"/r/{world.rater_token}/")
    return dict(bot.page.forms[0].form_values()) | dict.fromkeys(bot.criteria, 3)


def _expected(caller, need):
    if need == "token":
        return "in" if caller == "rater" else "hidden"
    if CALLERS[caller] >= RANKS[need]:
        return "in"
    return ("sign in", "hidden", "forbidden", "forbidden")[CALLERS[caller]]


def _outcome(response):
    status = response.status_code
    if status == 401 or response.get("Location", "").startswith("/sign-in/?next="):
        return "sign in"
    named = {403: "forbidden", 404: "hidden", 405: "wrong method"}
    return named.get(status, "in" if status < 500 else "broken")


def _readable(content):
    if not content.startswith(b"PK"):
        return content.decode(errors="replace")
    with ZipFile(BytesIO(content)) as archive:
        return "".join(_readable(archive.read(name)) for name in archive.namelist())


def _signed_in(user):
    client = Client(headers={"Authorization": f"Token {users.issue_token(user)}"})
    client.force_login(user)
    return client
