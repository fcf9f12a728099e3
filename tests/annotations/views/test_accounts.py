import re
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from annotations.domain.accounts import mail, passwords, throttling, users
from annotations.domain.accounts.throttling import Visitor
from annotations.models.projects import Allowance
from qgeval.errors import QgevalError

RIGHT, NEW = "correct horse", "another long phrase"
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}


def sign_in(password=RIGHT, name="owner", client=None, address="192.0.2.1", **headers):
    """What the page says."""
    form = {"username": name, "password": password}
    response = (client or Client()).post("/sign-in/", form, REMOTE_ADDR=address, **headers)
    if response.status_code == 302:
        return "in"
    return "wait" if b"Too many attempts" in response.content else "wrong"


def is_signed_in(client):
    return client.get("/account/").status_code == 200


@pytest.fixture
def letters(settings, mailoutbox):
    """Sets mail up, and gives each letter so far as its address and its link."""
    settings.EMAIL_HOST = "127.0.0.1"

    def read():
        mail.background.submit(int).result()
        return [(one.to[0], re.search(r"http\S+", one.body)[0]) for one in mailoutbox]

    return read


@pytest.mark.parametrize("name", ["owner", "nobody"])
def test_guessing_is_stopped_alike_for_any_name(owner, name):
    assert [sign_in("guess", name) for _ in range(6)] == ["wrong"] * 5 + ["wait"]
    assert sign_in(RIGHT, name) == "wait"


def test_a_limit_ends_however_often_it_is_hit(owner):
    for _ in range(5):
        sign_in("guess")
    ends = dict(Allowance.objects.values_list("key", "ends_at"))
    assert {sign_in("guess") for _ in range(40)} == {"wait"}
    assert dict(Allowance.objects.values_list("key", "ends_at")) == ends
    assert sign_in(address="192.0.2.2") == "in"
    Allowance.objects.update(ends_at=timezone.now())
    assert sign_in() == "in"


@pytest.mark.parametrize(("name", "typed"), [("Ed", "ed"), ("Édson", "éDSON")])
def test_a_name_is_the_same_in_any_case(db, letters, name, typed):
    passwords.set_address(users.add_user(name, RIGHT), "ed@example.org")
    assert sign_in(name=typed) == "in"
    Client().post("/sign-in/reset/", {"who": typed})
    assert [address for address, _ in letters()] == ["ed@example.org"]
    with pytest.raises(QgevalError, match="taken"):
        users.add_user(typed)
    guesses = [sign_in("guess", spelling) for spelling in (name, typed) * 3]
    assert guesses == ["wrong"] * 5 + ["wait"]


def test_signing_in_uses_up_nothing(owner):
    assert {sign_in() for _ in range(7)} == {"in"}


def test_one_network_cannot_try_many_accounts(owner):
    tries = [sign_in("guess", f"user{n}", address=f"2001:db8::{n}") for n in range(51)]
    assert tries == ["wrong"] * 50 + ["wait"]
    assert sign_in(address="2001:db8:1::1") == "in"


def test_guesses_from_everywhere_do_not_lock_the_owner_out(owner):
    usual, other_account = Client(), Client()
    sign_in(client=usual)
    usual.post("/sign-out/")
    sign_in(name=users.add_user("other", RIGHT).username, client=other_account)
    tries = [sign_in("guess", address=f"192.0.2.{n}") for n in range(31)]
    assert tries == ["wrong"] * 30 + ["wait"]
    assert sign_in(client=other_account) == "wait"
    assert sign_in(client=usual) == "in"
    owner.refresh_from_db()
    locked_out = Client()
    assert locked_out.post(locked_out.get(passwords.reset_link(owner)).url, NEW_TWICE).url == "/"
    assert [sign_in("guess", client=usual) for _ in range(6)] == ["wrong"] * 5 + ["wait"]


@pytest.mark.parametrize(("proxies", "neighbour"), [(0, "wait"), (1, "in")])
def test_only_what_a_proxy_wrote_is_believed(owner, settings, proxies, neighbour):
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"NUM_PROXIES": proxies}
    claims = [f"198.51.100.{n}, 203.0.113.1" for n in range(6)]
    assert [sign_in("guess", HTTP_X_FORWARDED_FOR=one) for one in claims][-1] == "wait"
    assert sign_in(HTTP_X_FORWARDED_FOR="203.0.113.2") == neighbour


def test_parallel_tries_do_not_pass_a_limit(transactional_db):
    def attempt(_):
        try:
            throttling.spend({("wide",): 100, ("narrow",): 5})
        except QgevalError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(attempt, range(24))) == 5
    assert list(Allowance.objects.values_list("used", flat=True)) == [5, 5]


@pytest.mark.parametrize(
    ("onward", "expected"),
    [("/account/", "/account/"), ("//example.org/", "/"), ("https://example.org/", "/")],
)
def test_signing_in_leads_on_only_within_the_site(owner, onward, expected):
    form = {"username": "owner", "password": RIGHT, "next": onward}
    assert Client().post("/sign-in/", form).url == expected


def test_a_reset_by_mail_works_once_and_shuts_others_out(owner, signed_in, api, letters):
    passwords.set_address(owner, "Owner@example.org")
    Client().post("/sign-in/reset/", {"who": "owner@example.org"}, HTTP_HOST="localhost:1")
    ((address, link),) = letters()
    assert address == "Owner@example.org"
    assert link.startswith("http://127.0.0.1:8000/")
    client, late = Client(), Client()
    page = client.get(link).url
    assert late.get(link, follow=True).status_code == 200
    assert not is_signed_in(client)
    assert client.post(page, dict.fromkeys(NEW_TWICE, "password")).status_code == 400
    assert client.post(page, NEW_TWICE | {"new_password2": RIGHT}).status_code == 400
    client.post(page, NEW_TWICE)
    assert (is_signed_in(client), is_signed_in(signed_in)) == (True, False)
    api("get", "projects/", 401)
    assert late.post(page, dict.fromkeys(NEW_TWICE, RIGHT)).url == "/sign-in/reset/"
    assert (sign_in(RIGHT), sign_in(NEW)) == ("wrong", "in")


def test_asking_for_a_reset_tells_nothing_and_is_limited(owner, letters):
    passwords.set_address(owner, "owner@example.org")
    users.add_user("no-address")

    def answers(who):
        pages = (Client().post("/sign-in/reset/", {"who": who}, follow=True) for _ in range(4))
        return [re.findall(r'class="note.*?>(.*?)<', page.text) for page in pages]

    assert answers("owner") == answers("no-address") == answers("nobody")
    assert len(letters()) == 3
    with pytest.raises(QgevalError, match="Too many"):
        for number in range(21):
            passwords.ask_for_reset(f"user{number}", Visitor("192.0.2.9"))


def test_a_reset_link_expires_and_is_no_sign_in_link(owner, monkeypatch):
    link = passwords.reset_link(owner)
    assert Client().get(link.replace("/reset", "")).url == "/sign-in/"
    later = timezone.now().replace(tzinfo=None) + timedelta(days=4)
    monkeypatch.setattr(passwords._ResetTokens, "_now", lambda self: later)
    assert Client().get(link).url == "/sign-in/reset/"


def test_without_mail_the_page_names_the_command(owner, mailoutbox):
    passwords.set_address(owner, "owner@example.org")
    assert "qgeval user reset" in Client().post("/sign-in/reset/", {"who": "owner"}).text
    assert mailoutbox == []


def test_an_address_needs_the_password_the_mailbox_and_the_account(owner, signed_in, letters):
    form = {"email": "new@example.org", "old_password": "guess"}
    assert signed_in.post("/account/", form).status_code == 400
    signed_in.post("/account/", form | {"old_password": RIGHT})
    ((_, link),) = letters()
    other = Client()
    other.force_login(users.add_user("other"))
    for client in (Client(), other):
        client.get(link)
    assert not User.objects.exclude(email="").exists()
    signed_in.get(link)
    assert User.objects.get(email="new@example.org") == owner


def test_a_mail_server_that_is_down_is_reported(owner, settings, caplog):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        with pytest.raises(QgevalError, match="could not be sent"):
            passwords.propose_address(owner, "new@example.org")
    assert "ConnectionRefusedError" in caplog.text


def test_a_new_password_needs_the_old_one(owner, signed_in):
    assert signed_in.post("/account/", NEW_TWICE | {"old_password": "guess"}).status_code == 400
    signed_in.post("/account/", NEW_TWICE | {"old_password": RIGHT})
    assert (is_signed_in(signed_in), sign_in(NEW)) == (True, "in")


def test_a_token_can_be_revoked(signed_in, api):
    assert "Revoke" not in signed_in.post("/account/", {"revoke": ""}, follow=True).text
    api("get", "projects/", 401)


def test_nothing_opens_a_disabled_account(owner, signed_in, api):
    owner.refresh_from_db()
    links = users.sign_in_link(owner), passwords.reset_link(owner)
    users.set_active(owner, False)
    assert [Client().get(link).url for link in links] == ["/sign-in/", "/sign-in/reset/"]
    assert (sign_in(), is_signed_in(signed_in)) == ("wrong", False)
    api("get", "projects/", 401)
