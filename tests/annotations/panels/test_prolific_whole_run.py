"""From draft to payment through the pages, the API and the commands, and who may see them."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.test import Client

from annotations.domain.accounts.members import set_role
from annotations.domain.accounts.users import issue_token
from annotations.domain.rating import exclusions
from annotations.domain.results.export import write_export
from annotations.domain.studies import lifecycle
from annotations.models import Role
from annotations.panels.prolific import quotes, review
from qgeval.cli import main
from tests.annotations.panels.fake_prolific import TOKEN
from tests.annotations.panels.people import Researcher, attentive

pytestmark = pytest.mark.slow


def api_of(user):
    client = Client(headers={"Authorization": f"Token {issue_token(user)}"})

    def call(method, path, **body):
        return client.generic(method, f"/api/{path}", json.dumps(body), "application/json")

    return call


def test_a_whole_run_through_the_pages(new_run, fake, signed_in, tmp_path, caplog):
    run = new_run(token=False, attention_checks=2, recruiting={"first_places": 2})
    me = Researcher(signed_in, f"/studies/{run.study.pk}/recruiting/")
    assert "does not accept" in me.press("Add a Prolific").press("Check", token=TOKEN + "x").text
    me.press("Check", token=TOKEN).press("Options").press("Save", title="Judge questions")
    reward = run.data["reward_cents"]
    assert f"cost {3 * reward * 1.4 / 100:.2f} USD" in me.press("Estimate").text
    me.press("Make the draft").press("Publish")
    assert fake.study["status"] == "UNPUBLISHED"
    me.press(f"Spend {2 * reward * 1.4 / 100:.2f} USD")
    assert (fake.study["name"], fake.study["status"]) == ("Judge questions", "ACTIVE")

    good, careless = [run.take_part(attentive)], run.take_part("x")
    run.do(lifecycle.open_all_places)
    me.press("Sync").press("Add places").press("Spend")
    quitter = run.arrive().start().rate()
    fake.complete(quitter.submission, "NOCODE")
    me.press("Sync").press("Reject")
    assert "required" in me.press("Reject").text
    me.press("Reject", confirmed="on")
    exclusions.exclude_rater(run.owner, run.rater(2), reason="Failed the checks")
    me.open(me.address + "submissions/r3/return/").press("Send")
    quitter.submission["status"] = "RETURNED"
    me.press("Sync")
    good += [run.take_part(attentive), run.take_part(attentive)]
    me.press("Sync").press("Approve…").press("Spend").press("Approve 2").press("Spend")
    fake.work_in_background()
    me.press("Pay a bonus").press("See the total", amount="0.50", reason="Thanks").press(
        "Spend 2.10"
    )
    run.do(lifecycle.move_study, "close")
    me.press("Sync")

    people = [bot.submission["participant"] for bot in good]
    assert fake.rewards == dict.fromkeys(people, reward)
    assert fake.bonuses == dict.fromkeys(people, 50)
    assert (careless.submission["status"], quitter.submission["asked"]) == (
        "REJECTED",
        ["Did not finish the study"],
    )
    assert (fake.study["status"], fake.study["total_available_places"]) == ("COMPLETED", 3)
    assert [one["state"] for one in run.data["payments"]] == ["done"] * 5
    assert TOKEN not in "".join(me.seen) + caplog.text
    write_export(run.study, tmp_path)
    written = "".join(file.read_text() for file in tmp_path.iterdir()) + caplog.text
    ids = [one[key] for one in fake.submissions.values() for key in ("id", "participant")]
    assert [one for one in ids if one in written] == []


def test_a_whole_run_through_the_api(new_run, fake):
    run = new_run(token=False, attention_checks=2)
    call, at = api_of(run.owner), f"studies/{run.study.pk}/prolific/"

    def buy(what, **body):
        quote = call("POST", f"{at}{what}/", **body).json()
        confirm = f"{at}payments/{quote['id']}/confirm/"
        bodies = [{}, *[{"total_cents": quote["total_cents"]}] * 2]
        assert [call("POST", confirm, **one).status_code for one in bodies] == [400, 200, 400]

    assert "token" in call("POST", at + "draft/").json()["detail"]
    token_at = f"projects/{run.study.project_id}/prolific/token/"
    assert call("PUT", token_at, token=TOKEN).status_code == 204
    assert call("PATCH", at, api_url=fake.url).status_code == 400
    assert call("PATCH", at, title="Judge").json()["title"] == "Judge"
    assert call("GET", at + "estimate/").json()["places"] == 3
    assert call("POST", at + "draft/").json()["status"] == "UNPUBLISHED"
    buy("publish")
    good, _ = run.take_part(attentive), run.take_part("x")
    assert call("POST", at + "sync/").json()["to_approve"] == 1
    rows = call("GET", at + "submissions/").json()["results"]
    assert [row["advice"] for row in rows] == ["approve", "approve or reject"]
    buy("approve")
    buy("bonus", amount=2, reason="Thanks")
    assert call("POST", at + "submissions/r2/return/", reason="Why").json()["asked_to_return"]
    reject = at + "submissions/r2/reject/"
    assert call("POST", reject, message="x" * 100).status_code == 400
    assert call("POST", reject, message="x" * 100, confirmed=True).json()["rejected_by"] == "owner"
    assert fake.bonuses == {good.submission["participant"]: 200}
    assert call("DELETE", token_at).status_code == 204
    assert call("GET", at).json()["has_token"] is False


def test_a_whole_run_through_the_commands(new_run, fake, monkeypatch):
    monkeypatch.setattr("qgeval.site.startup.prepare", lambda **_: None)
    run = new_run(token=False, attention_checks=2)

    def command(name, *args, typed="", code=0):
        result = CliRunner().invoke(main, ["prolific", name, str(run.study.pk), *args], typed)
        assert result.exit_code == code, result.output
        return result.output

    assert TOKEN not in command("token", typed=TOKEN + "\n")
    command("options", "--no-screen-language")
    assert "with fees and VAT" in command("estimate")
    command("draft")
    assert "Spend" in command("publish", code=1)
    assert (fake.study["status"], fake.study["filters"]) == ("UNPUBLISHED", [])
    command("publish", typed="y\n")
    good, careless = run.take_part(attentive).submission, run.take_part("x").submission
    assert "r1\tAWAITING REVIEW\tfinished\tapprove" in command("sync")
    assert "no valid ground" in command("reject", "r1", typed="y\n", code=1)
    command("ask-return", "r2", "--reason", "Failed the checks")
    command("reject", "r2", typed="y\n")
    command("approve", typed="y\n")
    for code in (0, 1):
        command("bonus", "--amount", "30", "--reason", "Thanks", typed="y\n", code=code)
    assert (good["status"], careless["status"]) == ("APPROVED", "REJECTED")
    assert fake.bonuses == {good["participant"]: 3000}
    assert len(json.loads(command("status", "--json"))["payments"]) == 3
    assert "places_needed: 2" in command("status")


@pytest.mark.parametrize("way", ["page", "api", "command"])
def test_an_uncertain_bonus_is_settled(run, fake, signed_in, monkeypatch, way):
    monkeypatch.setattr("qgeval.site.startup.prepare", lambda **_: None)
    monkeypatch.setattr(review, "PAYING_TIME", timedelta(0))
    run.take_part()
    quote = run.do(quotes.quote_bonus, {"amount": 1, "reason": "Thanks", "submissions": ["r1"]})
    at = f"studies/{run.study.pk}/prolific/payments/{quote.pk}/"
    fake.fail("/pay/", None, done=True)
    me = Researcher(signed_in, f"/{at}").press("Spend")
    assert "may have been paid" in me.text
    if way == "page":
        me.press("Pay r1").press("Prolific shows it as paid")
    elif way == "api":
        api_of(run.owner)("POST", at + "settle/", paid=True)
    else:
        CliRunner().invoke(main, ["prolific", "settle", str(run.study.pk), str(quote.pk), "paid"])
    assert (run.data["payments"][0]["state"], run.sync()["r1"]["bonus_cents"]) == ("done", 100)


def test_viewers_and_outsiders_get_nothing_and_only_owners_set_the_token(run, fake):
    submission = run.take_part().submission
    quote, at = run.do(quotes.quote_approval), f"studies/{run.study.pk}/prolific/"
    shared = ["draft", "link", "sync", "publish", "add-places", "approve", "bonus"]
    shared += ["submissions/r1/return", "submissions/r1/reject"]
    before = len(fake.calls)
    for role, status in ((None, 404), (Role.VIEWER, 403), (Role.EDITOR, 403)):
        user, client = User.objects.create_user(f"user{role}"), Client()
        if role:
            set_role(run.owner, run.study.project, member=user, role=role)
        client.force_login(user)
        call = api_of(user)
        replies = [
            client.post(f"/{at}token/", {"token": TOKEN}),
            client.post(f"/{at}remove-token/"),
            call("PUT", f"projects/{run.study.project_id}/prolific/token/", token=TOKEN),
        ]
        if role != Role.EDITOR:
            pages = (*shared, "options", "estimate", f"payments/{quote.pk}")
            replies += [client.get(f"/{at}"), *(client.post(f"/{at}{one}/") for one in pages)]
            replies += [call("GET", at + one) for one in ("", "estimate/", "submissions/")]
            replies += [call("POST", f"{at}{one}/") for one in shared]
            replies += [call("POST", f"{at}payments/{quote.pk}/confirm/", total_cents=quote.total)]
            listed = client.get(f"/studies/{run.study.pk}/raters/").text
            assert submission["participant"] not in listed
        assert {reply.status_code for reply in replies} == {status}
    assert len(fake.calls) == before
