import pytest

from annotations.domain.rating.pay import planned_reward
from annotations.models.prolific import ProlificToken
from annotations.panels.prolific import drafts, listings, offer, quotes, tokens
from qgeval.errors import QgevalError
from tests.annotations.panels.fake_prolific import TOKEN
from tests.bot import Bot


def test_a_token_is_checked_and_stored_encrypted(owner, project, fake, settings):
    for wrong in ("not-the-token", "two words", "ção", ""):
        with pytest.raises(QgevalError, match="token"):
            tokens.set_token(owner, project, wrong)
    assert not tokens.has_token(project.pk)
    tokens.set_token(owner, project, f" {TOKEN}\n")
    assert TOKEN not in str(list(ProlificToken.objects.values()))
    tokens.client_of(project.pk).check_token()
    settings.SECRET_KEY = "another"
    with pytest.raises(QgevalError, match="set again"):
        tokens.client_of(project.pk)


def test_the_draft_follows_from_the_study(new_run, fake):
    run = new_run(name="Secret", language="pt", recruiting={"first_places": 2, "pay_per_hour": 15})
    run.do(listings.set_options, {"project": "abc123", "description": "Is 2<3?"})
    run.do(drafts.write_draft)
    draft, minutes = fake.study, run.study.minutes
    assert (draft["status"], draft["project"]) == ("UNPUBLISHED", "abc123")
    assert (draft["name"] != "Secret", draft["description"]) == (True, "<p>Is 2&lt;3?</p>")
    assert draft["total_available_places"] == 2
    assert (draft["estimated_completion_time"], draft["reward"]) == (minutes, 25 * minutes)
    assert draft["filters"] == [{"filter_id": "fluent-languages", "selected_values": ["54"]}]
    names = {code: name for name, code in run.study.codes.items()}
    assert {
        names[one["code"]]: (one["code_type"], one["actions"][0]["action"])
        for one in draft["completion_codes"]
    } == {
        "finished": ("COMPLETED", "MANUALLY_REVIEW"),
        "failed_attention": ("FAILED_ATTENTION_CHECK", "MANUALLY_REVIEW"),
        "no_consent": ("NO_CONSENT", "REQUEST_RETURN"),
        "failed_comprehension": ("OTHER", "REQUEST_RETURN"),
        "no_work": ("OTHER", "REQUEST_RETURN"),
    }
    assert run.do(drafts.estimate_cost)["total_cents"] == 3 * 35 * minutes


def test_drafting_again_updates_the_one_draft_until_it_is_published(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    run.do(listings.set_options, {"screen_language": False})
    with pytest.raises(QgevalError, match="Update the draft"):
        run.do(quotes.quote_publishing)
    run.do(drafts.write_draft)
    assert (len(fake.studies), fake.study["filters"]) == (1, [])
    fake.studies.clear()
    run.publish()
    with pytest.raises(QgevalError, match="published"):
        run.do(drafts.write_draft)
    with pytest.raises(QgevalError, match="published"):
        run.do(listings.set_options, {"title": "New"})
    assert len(fake.studies) == 1


def test_updating_the_draft_keeps_the_screening_that_was_added_on_prolific(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    [language] = fake.study["filters"]
    students = {"filter_id": "student-status", "selected_values": ["0"]}
    fake.study["filters"].append(students)
    run.do(drafts.write_draft)
    assert fake.study["filters"] == [language, students]
    run.do(listings.set_options, {"screen_language": False})
    run.do(drafts.write_draft)
    assert fake.study["filters"] == [students]


def test_pay_under_the_floor_is_refused_and_the_floor_is_a_setting(new_run, fake, monkeypatch):
    run = new_run(recruiting={"pay_per_hour": 7})
    with pytest.raises(QgevalError, match=r"minimum is 8\.00"):
        run.do(drafts.write_draft)
    monkeypatch.setenv("QGEVAL_PROLIFIC_MINIMUM_USD", "lots")
    with pytest.raises(QgevalError, match="QGEVAL_PROLIFIC_MINIMUM_USD"):
        run.do(drafts.write_draft)
    monkeypatch.setenv("QGEVAL_PROLIFIC_MINIMUM_USD", "7")
    run.do(drafts.write_draft)
    assert "Prolific recommends at least 12.00 USD an hour." in run.data["cautions"]


def test_rounding_never_takes_the_least_pay_under_the_floor(new_run, fake):
    run = new_run(recruiting={"pay_per_hour": 8})
    for run.study.minutes in range(1, 61):
        offer.check_pay(run.study, reward := planned_reward(run.study))
        assert 0 <= 3 * reward - 40 * run.study.minutes < 3


def test_a_workspace_in_another_currency_is_not_published_to(new_run, fake):
    fake.currency = "GBP"
    with pytest.raises(QgevalError, match="pays in GBP"):
        new_run().publish()


def test_raters_of_earlier_studies_are_kept_out_on_both_sides(new_run, fake):
    linked = new_run().publish()
    veteran = linked.take_part().submission
    by_hand = new_run(token=False)
    by_hand.study.raters.create(key="k", number=1, panel_id="b" * 24, submission_id="c" * 24)
    run = new_run(recruiting={"keep_out_earlier_raters": True}).publish()
    assert fake.study["filters"][1:] == [
        {"filter_id": "previous_studies_blocklist", "selected_values": [veteran["study_id"]]},
        {"filter_id": "custom_blocklist", "selected_values": ["b" * 24]},
    ]
    assert run.arrive(fake.accept(veteran["participant"])).code == run.study.codes["no_work"]


def test_only_a_study_that_leads_here_can_be_linked(new_run, fake):
    new_run().publish()
    run = new_run()
    for remote_id in (fake.study["id"], "missing", "not an id"):
        with pytest.raises(QgevalError):
            run.do(listings.link_study, remote_id)
    assert run.listing.remote_id == ""


def test_an_unknown_currency_is_not_taken_for_ours(new_run, fake):
    run = new_run()
    fake.fail("balance", 403)
    with pytest.raises(QgevalError, match="does not say which currency"):
        run.publish()
    run.buy(quotes.quote_publishing)


def test_a_draft_that_moved_to_another_currency_since_the_quote_is_not_published(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    quote = run.do(quotes.quote_publishing)
    fake.currency = "GBP"
    with pytest.raises(QgevalError, match="pays in GBP"):
        run.confirm(quote)


def test_a_study_published_by_hand_is_quoted_in_the_currency_that_it_pays(new_run, fake):
    run = new_run()
    run.do(drafts.write_draft)
    fake.currency, fake.study["status"] = "GBP", "ACTIVE"
    run.take_part()
    assert run.do(quotes.quote_approval).summary.endswith("GBP each")


def test_a_study_that_ran_without_a_token_is_not_bought_again(new_run, fake):
    run = new_run(token=False)
    Bot(run.study, "?PROLIFIC_PID=a&STUDY_ID=b&SESSION_ID=c").start().finish()
    tokens.set_token(run.owner, run.study.project, TOKEN)
    with pytest.raises(QgevalError, match="on Prolific already"):
        run.do(drafts.write_draft)
    assert fake.studies == {}
