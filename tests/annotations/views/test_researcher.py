import io
import zipfile

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from lxml import html

from annotations.domain.accounts import users
from annotations.domain.items import scores
from annotations.domain.studies import lifecycle
from annotations.models import Job, Report, Study
from tests.bot import Bot, items_table
from worker.tasks import run_job


def submit(client, address, **entries):
    """Sends the page's main form with its preset values, and these on top."""
    page = html.fromstring(client.get(address).content)
    (form,) = (form for form in page.forms if form.find_class("field"))
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    return client.post(address, values | entries)


def errors(response):
    assert response.status_code == 400
    page = html.fromstring(response.content)
    return {one.get("id", ""): one.text_content() for one in page.xpath("//*[@role='alert']")}


@pytest.fixture
def draft(owner, project, add_items):
    add_items()
    return lifecycle.create_study(owner, project, {"name": "Draft"})


def spec_of(study):
    return Study.objects.get(pk=study.pk).spec


def test_a_sign_in_link_works_once_and_there_is_no_default_password(db):
    user = users.operator()
    assert not user.has_usable_password()
    link, client = users.sign_in_link(user), Client()
    assert client.get(link).url == "/"
    assert Client().get(link).url == "/sign-in/"
    submit(client, "/account/", new_password1="a long phrase", new_password2="a long phrase")
    assert (
        submit(Client(), "/sign-in/", username=user.username, password="a long phrase").url == "/"
    )
    assert not User.objects.exclude(pk=user.pk).exists()


def test_the_model_form_stores_settings_and_explains_bad_ones(signed_in, project, add_items):
    add_items()
    address, model = f"/projects/{project.pk}/systems/model/", "google/flan-t5-small"
    assert list(errors(submit(signed_in, address, model=model, beams=99))) == ["id_beams_error"]
    assert list(errors(submit(signed_in, address, model="/etc"))) == ["id_model_error"]
    assert list(errors(submit(signed_in, address, model=model, name="beta"))) == ["id_name_error"]
    submit(signed_in, address, model=model, beams=5, from_documents="on")
    settings = Job.objects.get().settings
    assert (settings["beams"], settings["style"], settings["pipeline"]["reader"]) == (5, None, True)


def test_bertscore_can_be_asked_for_in_int8(signed_in, project, draft):
    submit(
        signed_in, f"/projects/{project.pk}/scores/new/", metrics=["bertscore"], precision="int8"
    )
    assert Job.objects.get().settings["precision"] == "int8"


def test_a_judge_starts_only_after_its_cost_is_shown(signed_in, project, draft):
    address = f"/projects/{project.pk}/scores/new/"
    entries = {"metrics": ["judge"], "judge": "google/flan-t5-small", "study": draft.pk}
    page = html.fromstring(submit(signed_in, address, **entries).content)
    (cost,) = page.xpath("//input[@name='confirmed']/@value")
    assert "50 prompts" in cost
    assert not Job.objects.exists()
    submit(signed_in, address, confirmed=cost, **entries)
    assert Job.objects.get().settings["criteria"] == draft.settings["criteria"]


@pytest.mark.parametrize(
    "page", ["items", "workload", "checks", "recruiting", "wording", "criteria/3"]
)
def test_saving_a_design_page_untouched_changes_nothing(signed_in, draft, page):
    assert submit(signed_in, f"/studies/{draft.pk}/design/{page}/").status_code == 302
    assert spec_of(draft) == draft.spec


def test_a_draft_is_designed_through_its_pages(signed_in, draft):
    design = f"/studies/{draft.pk}/design/"
    own = {"name": "wit", "title": "Wit", "definition": "Is it witty?", "hides": ["answer"]}
    assert "id_labels_error" in errors(
        submit(signed_in, design + "criteria/new/", labels="One", **own)
    )
    submit(signed_in, design + "criteria/new/", labels="No\r\n-\r\nYes", **own)
    for button in ({"remove": 0}, {"preset": "clarity"}, {"up": 4}):
        signed_in.post(design + "criteria/", button)
    example = {"context": "It rained.", "question": "Did it?", "expected_wit": [1, 2]}
    submit(signed_in, design + "gold/new/", **example)
    submit(signed_in, design + "items/", systems=["beta"], sample_inputs=2)
    submit(signed_in, design + "wording/", title="Our study")
    spec = spec_of(draft)
    assert list(spec.by_name) == [
        "relevance",
        "answerability",
        "coherence",
        "wit",
        "syntax",
        "clarity",
    ]
    assert (spec.gold[0].expected, spec.wording) == ({"wit": (1, 2)}, {"title": "Our study"})
    signed_in.post(f"/studies/{draft.pk}/launch/")
    assert set(draft.study_items.values_list("item__system__name", flat=True)) == {"beta"}
    assert draft.study_items.count() == 2
    assert "frozen" in errors(submit(signed_in, design + "items/"))[""]


def test_a_report_is_made_from_the_page_and_is_served_inert(signed_in, launched, owner, project):
    study = launched()
    run_job(scores.start_scoring(owner, project, {"metrics": ["chrf", "bleu1"]}).pk)
    for value in (2, 3, 5):
        Bot(study).start().finish(value)
    address = f"/studies/{study.pk}/reports/"
    page = submit(signed_in, address, metrics=["chrf"], exclude_raters=["r3"], resamples=200).url
    kept = html.fromstring(signed_in.get(address).text).get_element_by_id("carried-over").text
    assert "chrf" in kept
    assert "r3" not in kept
    run_job(Report.objects.get().job_id)
    assert b"report.pdf" in signed_in.get(page).content
    served = signed_in.get(page + "report.html?inline")
    assert "default-src 'none'" in served["Content-Security-Policy"]
    assert b"bleu1" not in served.getvalue()
    assert b"alpha,fluency,2.5," in signed_in.get(page + "systems.csv").getvalue()
    assert signed_in.get(page + "../../secret_key").status_code == 404
    archive = zipfile.ZipFile(io.BytesIO(signed_in.get(f"/studies/{study.pk}/export/").getvalue()))
    assert {"items.csv", "ratings.csv", "scores.csv", "study.json"} < set(archive.namelist())


def test_lists_make_as_many_queries_for_three_rows_as_for_one(signed_in, launched, owner, project):
    study = launched(items_table(1, ["only"]))

    def queries():
        pages = [
            f"/projects/{project.pk}/{name}/"
            for name in ("inputs", "systems", "scores", "studies", "jobs")
        ]
        pages += ["/", *(f"/studies/{study.pk}/{name}" for name in ("", "raters/", "remarks/"))]
        with CaptureQueriesContext(connection) as captured:
            assert {signed_in.get(page).status_code for page in pages} == {200}
        return len(captured)

    def grow():
        Bot(study).start().rate(_comment="Odd").finish()
        job = scores.start_scoring(owner, project, {"metrics": ["chrf"]})
        while run_job(job.pk):
            pass

    grow()
    before = queries()
    launched(items_table(3).iloc[2:])
    grow()
    grow()
    assert queries() == before


def test_the_dashboard_warns_of_a_local_link_and_drops_it_when_complete(
    signed_in, launched, settings
):
    study = launched(ratings_per_item=1)
    pages = [f"/studies/{study.pk}/{page}" for page in ("", "recruiting/")]
    assert all("only on this computer" in signed_in.get(page).text for page in pages)
    settings.BASE_URL = "https://rate.example"
    assert not any("only on this computer" in signed_in.get(page).text for page in pages)
    Bot(study).start().finish()
    text = signed_in.get(pages[0]).text
    assert "The study is complete" in text
    assert "Send raters this link" not in text


def test_the_design_page_words_its_values(signed_in, launched):
    study = launched(language="pt", ratings_per_item=1, overlap_share=0.07)
    shown = html.fromstring(signed_in.get(f"/studies/{study.pk}/design/").text).xpath("//dd/bdi")
    expected = {"Portuguese", "Tell the systems apart", "By an open link", "7%", "12.00"}
    assert expected <= {value.text_content() for value in shown}
