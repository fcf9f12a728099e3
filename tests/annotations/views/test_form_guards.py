"""Double clicks, reloads, stale tabs and ended sessions, in a browser without scripts."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from lxml import html

from annotations.domain import large_actions
from annotations.domain.accounts import sent_forms, users
from annotations.domain.items import scores
from annotations.domain.items.importing import staging
from annotations.domain.studies import lifecycle
from annotations.models import SentForm, Study
from tests.annotations.views.page_forms import form_with, press
from tests.annotations.world import stage

GOLD = [{"context": "Text", "question": name, "expected": {"fluency": [5]}} for name in "ABC"]


@pytest.fixture
def draft(owner, project, add_items):
    add_items()
    design = {"name": "Draft", "criteria": ["fluency"], "gold": GOLD}
    return lifecycle.create_study(owner, project, design)


def design_page(study):
    return f"/studies/{study.pk}/design/"


def spec_of(study):
    return Study.objects.get(pk=study.pk).spec


def gold_of(study):
    return "".join(example.question for example in spec_of(study).gold)


def test_without_scripts_a_button_asks_before_anything_is_lost(signed_in, draft):
    question = form_with(signed_in, design_page(draft), "Remove", 2).send()
    assert "Remove “B”?" in question.text
    assert gold_of(draft) == "ABC"
    press(signed_in, design_page(draft), "Remove", 2)
    assert gold_of(draft) == "AC"


def test_a_double_click_removes_one_entry(signed_in, draft):
    remove = form_with(signed_in, design_page(draft), "Remove", 1).confirmed()
    assert remove.send().url == remove.send().url == design_page(draft)
    assert gold_of(draft) == "BC"
    assert "sent twice" in signed_in.get(design_page(draft)).text


def test_simultaneous_clicks_act_once(transactional_db, owner, project, signed_in):
    create = form_with(signed_in, f"/projects/{project.pk}/studies/new/", "Create draft")

    def click(_):
        browser = Client()
        browser.cookies = signed_in.cookies
        try:
            return browser.post(create.address, create.values | {"name": "Once"}).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(click, range(4)))
    assert pages == {design_page(project.studies.get())}


def test_a_form_that_was_refused_changed_or_opened_again_can_be_sent(signed_in, project):
    address = f"/projects/{project.pk}/studies/new/"
    create = form_with(signed_in, address, "Create draft")
    assert [create.send(name="").status_code for _ in range(2)] == [400, 400]
    create.send(name="One")
    create.send(name="Two")
    form_with(signed_in, address, "Create draft").send(name="Two")
    assert sorted(project.studies.values_list("name", flat=True)) == ["One", "Two", "Two"]


def test_a_second_click_shows_why_the_first_was_refused(signed_in, draft):
    remove = form_with(signed_in, design_page(draft), "Remove", 0).confirmed()
    remove.send()
    del signed_in.cookies["messages"]
    assert "A study needs a criterion" in remove.send(follow=True).text


def test_a_click_does_not_wait_for_ever_on_a_slow_first_one(signed_in, draft, monkeypatch):
    monkeypatch.setattr(sent_forms, "_WAIT_SECONDS", 0)
    up = form_with(signed_in, design_page(draft), "Up")
    up.send()
    SentForm.objects.update(location="")
    assert "still being carried out" in up.send(follow=True).text
    assert gold_of(draft) == "BAC"


@pytest.mark.parametrize(
    ("label", "number"), [("Remove", 2), ("Up", 1), ("Launch", 0), ("Delete", 0)]
)
def test_a_button_in_a_stale_tab_does_nothing(signed_in, draft, label, number):
    stale = form_with(signed_in, design_page(draft), label, number).confirmed()
    press(signed_in, design_page(draft), "Remove", 1)
    assert "has been changed since" in stale.send(follow=True).text
    assert gold_of(draft) == "BC"
    assert Study.objects.get().state == "draft"


@pytest.mark.parametrize("index", [1, 2])
def test_a_stale_entry_overwrites_no_other_and_keeps_what_was_typed(signed_in, draft, index):
    stale = form_with(signed_in, f"{design_page(draft)}gold/{index}/", "Save")
    press(signed_in, design_page(draft), "Remove", 1)
    page = stale.send(question="Typed").text
    assert "has been changed since" in page
    assert "Open this form again" in page
    assert 'value="Typed"' in page
    assert gold_of(draft) == "BC"


def test_two_tabs_may_save_different_sections_but_not_the_same(signed_in, draft):
    first, second = (form_with(signed_in, design_page(draft) + "workload/", "Save") for _ in "12")
    checks = form_with(signed_in, design_page(draft) + "checks/", "Save")
    first.send(ratings_per_item=5)
    assert second.send(lease_minutes=9).status_code == 400
    checks.send(repeats=1)
    spec = spec_of(draft)
    assert (spec.ratings_per_item, spec.lease_minutes, spec.repeats) == (5, None, 1)


def test_two_people_who_each_ask_for_one_more_rating_add_one(signed_in, launched):
    study = launched(ratings_per_item=1)
    tabs = [form_with(signed_in, f"/studies/{study.pk}/", "Add a rating per item") for _ in "12"]
    for tab in tabs:
        tab.confirmed().send()
    assert spec_of(study).ratings_per_item == 2


def test_a_new_token_survives_a_second_click_and_a_reload(signed_in, owner):
    make = form_with(signed_in, "/account/", "Make a new token")
    address = make.send().url
    assert make.send().url == address
    pages = [html.fromstring(signed_in.get(address).text) for _ in "12"]
    (token,) = {page.get_element_by_id("token").text for page in pages}
    assert users.user_of_token(token) == owner
    assert token not in address
    other_browser = Client()
    other_browser.force_login(owner)
    assert token not in other_browser.get(address).text


def test_a_new_invitation_survives_a_reload(signed_in, project):
    invite = form_with(signed_in, f"/projects/{project.pk}/members/", "Invite")
    address = invite.send(email="maria@example.org").url
    pages = [html.fromstring(signed_in.get(address).text) for _ in "12"]
    (link,) = {page.get_element_by_id("invitation").text for page in pages}
    assert Client().get(link).status_code == 200


def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(signed_in, draft):
    up = form_with(signed_in, design_page(draft), "Up")
    del signed_in.cookies["qgeval_session"]
    sign_in = up.send().url
    assert "nothing was done" in signed_in.get(sign_in).text
    form = form_with(signed_in, sign_in, "Sign in")
    assert form.send(username="owner", password="correct horse").url == design_page(draft)
    assert gold_of(draft) == "ABC"


def test_discarding_an_upload_that_has_been_imported_says_so(signed_in, owner, project):
    upload = stage(owner, project)
    discard = form_with(signed_in, f"/uploads/{upload.pk}/", "Discard the upload")
    staging.import_upload(owner, upload, {})
    assert "imported already" in discard.send(follow=True).text
    assert project.systems.exists()


def test_a_button_whose_work_is_waiting_in_a_job_starts_no_second(signed_in, launched, monkeypatch):
    monkeypatch.setattr(large_actions, "MOST_ROWS_IN_A_REQUEST", 1)
    study = launched()
    tabs = [form_with(signed_in, f"/studies/{study.pk}/", "Add a rating per item") for _ in "12"]
    assert {tab.confirmed().send().url for tab in tabs} == {f"/jobs/{study.project.jobs.get().pk}/"}


def test_cancel_and_retry_stay_on_the_tab_that_shows_the_job(signed_in, owner, project, add_items):
    add_items()
    scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    tab = f"/projects/{project.pk}/scores/"
    for label in ("Cancel", "Retry"):
        assert form_with(signed_in, tab, label).send().url == tab
