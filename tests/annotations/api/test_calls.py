import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.domain.accounts import users
from annotations.domain.accounts.projects import create_project
from annotations.domain.jobs import job_control
from annotations.domain.studies import lifecycle
from tests.bot import Bot, items_table
from worker.tasks import run_job


@pytest.fixture
def raw(owner):
    return Client(headers={"Authorization": f"Token {users.issue_token(owner)}"})


def test_following_next_gives_each_row_once(raw, owner):
    ids = [create_project(owner, {"name": "Project"}).pk for _ in range(7)]

    @settings(max_examples=15, suppress_health_check=[HealthCheck.differing_executors])
    @given(limit=st.integers(1, 9) | st.just(10**30), offset=st.integers(0, 9) | st.just(10**30))
    def follow(limit, offset):
        seen, address = [], f"/api/projects/?limit={limit}&offset={offset}"
        while address:
            page = raw.get(address).json()
            assert page["count"] == 7
            seen, address = seen + [row["id"] for row in page["results"]], page["next"]
        assert seen == ids[offset:]

    follow()


def test_links_to_pages_keep_the_filter_and_the_public_address(api, project, add_items, settings):
    add_items()
    settings.BASE_URL = "https://ratings.example.org"
    items = f"systems/{project.systems.first().pk}/items/"
    page = api("get", f"{items}?limit=2&offset=1&status=kept")
    assert page["next"] == f"{settings.BASE_URL}/api/{items}?limit=2&offset=3&status=kept"
    assert "offset=0" in page["previous"]
    assert api("get", f"{items}?status=failed")["count"] == 0


@pytest.mark.parametrize("rows", ["studies", "jobs", "members", "invitations"])
def test_a_list_takes_as_many_queries_for_three_rows_as_for_one(api, owner, project, rows):
    counts = []
    for number in range(3):
        lifecycle.create_study(owner, project, {"name": "Draft"})
        job_control.create_job(project, kind="score", title="", settings={}, chunks=[])
        project.memberships.create(user=users.add_user(f"user{number}"), role=1)
        api("post", f"projects/{project.pk}/invitations/", 201)
        with CaptureQueriesContext(connection) as queries:
            api("get", f"projects/{project.pk}/{rows}/")
        counts.append(len(queries))
    assert len(set(counts)) == 1


@pytest.mark.parametrize(
    "body",
    [
        *("[]", "null", "{", '{"name": "\\ud800"}', '{"name": "x", "seed": NaN}', "[" * 10**5),
        *('{"name": "x", "seed": 1e999}', '{"name": "x", "seed": true}'),
        *('{"name": "x", "feedback": "no"}', '{"name": "x", "feedback": 0}'),
        '{"name": "x", "criteria": [{"name": "fluency", "points": "3"}]}',
        *('{"name": "x", "seed": "3"}', '{"name": "x", "recruiting": {"pay_per_hour": "12"}}'),
        '{"name": "' + "x" * 3_000_000 + '"}',
    ],
    ids=lambda body: body[:30],
)
def test_a_faulty_body_is_refused_briefly_in_json(raw, project, body):
    response = raw.post(f"/api/projects/{project.pk}/studies/", body, "application/json")
    assert (response.status_code, len(response.json()["detail"]) < 200) == (400, True)


@pytest.mark.parametrize(
    "path", ["nothing/", "projects/-1/", f"projects/{10**30}/", "reports/1/%00"]
)
def test_an_unknown_address_is_refused_in_json(raw, path):
    response = raw.get(f"/api/{path}", headers={"Accept": "application/zip"})
    assert (response.status_code, list(response.json())) == (404, ["detail"])


def test_the_shorthands_of_a_study_file_are_taken(api, project, add_items):
    add_items()
    criteria = ["Fluency", {"name": "relevance", "points": 3, "hides": "answer"}]
    body = {"name": "Pilot", "systems": "alpha", "criteria": criteria}
    draft = api("post", f"projects/{project.pk}/studies/", 201, **body)
    assert draft["settings"]["criteria"][1]["hides"] == ["answer"]
    assert api("patch", f"studies/{draft['id']}/", **draft["settings"]) == draft
    assert list(api("patch", f"studies/{draft['id']}/", 400, repeats=-1)["fields"]) == ["repeats"]
    api("post", f"projects/{project.pk}/scores/", 202, metrics="bleu4,chrf")
    settings = {"model": "google/flan-t5-small", "beams": 0}
    refusal = api("post", f"projects/{project.pk}/systems/", 400, settings=settings)
    assert list(refusal["fields"]) == ["beams"]


def test_an_upload_is_previewed_corrected_and_imported(api, project):
    table = items_table().rename(columns={"system": "who", "question": "what"})
    file = SimpleUploadedFile("mine.csv", table.to_csv(index=False).encode())
    form = {"kind": "items", "file": file, "column": "system=who"}
    upload = api("post", f"projects/{project.pk}/uploads/preview/", 201, **form)
    assert "question" in upload["preview"]["problem"]
    at, columns = f"uploads/{upload['id']}/", {"system": "who", "question": "what"}
    assert api("patch", at, columns=columns)["preview"]["adds"]["count"] == 10
    assert not project.inputs.exists()
    assert api("post", f"{at}import/")["result"]["count"] == 10


def test_members_are_invited_changed_and_removed(api, project):
    maria = users.add_user("maria")
    hers = Client(headers={"Authorization": f"Token {users.issue_token(maria)}"})
    link = api("post", f"projects/{project.pk}/invitations/", 201, role="viewer")["link"]
    body = {"token": link.split("/")[-2]}
    assert hers.post("/api/account/join/", body, "application/json").json()["id"] == project.pk
    mine, new = api("get", f"projects/{project.pk}/members/")["results"]
    api("delete", f"members/{mine['id']}/", 400)
    assert api("patch", f"members/{new['id']}/", role="owner")["role"] == "owner"
    api("delete", f"members/{mine['id']}/", 204)
    api("get", f"projects/{project.pk}/", 404)


def test_a_project_is_archived_deleted_and_imported(transactional_db, api, project, launched):
    study = launched()
    rater = Bot(study).start()
    rater.rate(2, _comment="Não sei")
    job = api("post", f"projects/{project.pk}/archive/", 202)
    run_job(job["id"])
    file = SimpleUploadedFile("project.zip", api("get", f"jobs/{job['id']}/archive.zip"))
    api("post", f"studies/{study.pk}/close/")
    api("delete", f"projects/{project.pk}/?name=Project", 400)
    rater.finish()
    api("delete", f"projects/{project.pk}/?name=Project", 204)
    job = api("post", "archives/", 202, file=file)
    run_job(job["id"])
    (copy,) = api("get", f"projects/{job['project']}/studies/")["results"]
    assert api("get", f"studies/{copy['id']}/remarks/")["results"][0]["comment"] == "Não sei"


def test_an_upload_may_be_larger_than_a_json_body(api, project, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 500
    file = SimpleUploadedFile("items.csv", items_table().to_csv(index=False).encode())
    done = api("post", f"projects/{project.pk}/uploads/", 201, kind="items", file=file)
    assert done["imported"] == 10
