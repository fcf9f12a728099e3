from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.domain.accounts.users import issue_token
from annotations.models import Study
from tests.bot import Bot, items_table
from worker.tasks import run_job


def test_the_whole_journey(api):
    project = f"projects/{api('post', 'projects/', 201, name='By API')['id']}"
    file = SimpleUploadedFile("items.csv", items_table().to_csv(index=False).encode())
    assert api("post", f"{project}/uploads/", 201, kind="items", file=file)["imported"] == 10
    assert api("get", f"{project}/inputs/", limit=2)["results"][1]["answer"] == "number1"
    references = api("post", f"{project}/systems/", 201)

    job = api("post", f"{project}/scores/", 202, metrics=["chrf"])
    assert job["no_worker"]
    assert api("post", f"jobs/{job['id']}/cancel/")["state"] == "cancelled"
    api("post", f"jobs/{job['id']}/retry/")
    while run_job(job["id"]):
        pass
    assert api("get", f"jobs/{job['id']}/")["state"] == "done"
    assert api("get", f"{project}/metrics/")["results"][0]["scored"] == 10
    (item, *_) = api("get", f"systems/{references['id']}/items/")["results"]
    assert (item["question"], item["scores"]) == ("Hidden reference 0?", {"chrf": None})

    draft = api("post", f"{project}/studies/", 201, name="Pilot", attention_checks=0)
    study = f"studies/{draft['id']}"
    assert api("patch", f"{study}/", ratings_per_item=2)["plan"]["places"] == 2
    assert api("post", f"{study}/preview/")["link"] != api("post", f"{study}/launch/")["link"]
    api("delete", f"systems/{references['id']}/", 400)
    api("post", f"{study}/reports/", 400)
    for value in (2, 4):
        Bot(Study.objects.get(pk=draft["id"])).start().finish(value)
    assert api("get", f"{study}/")["progress"]["finished"] == 2
    second = api("get", f"{study}/raters/")["results"][0]
    assert api("post", f"raters/{second['id']}/exclude/", reason="Test")["status"] == "excluded"

    report = api("post", f"{study}/reports/", 202, formats=["csv"], resamples=200)
    run_job(report["job"]["id"])
    assert "systems.csv" in api("get", f"reports/{report['id']}/")["files"]
    assert b"alpha,fluency,2" in api("get", f"reports/{report['id']}/systems.csv")
    assert api("get", f"{study}/export/").startswith(b"PK")


def test_errors_name_the_field(api, project):
    refusal = api(
        "post", f"projects/{project.pk}/studies/", 400, name="x", ratings_per_item=0, oops=1
    )
    assert set(refusal["fields"]) == {"ratings_per_item", "oops"}
    assert "name" in api("post", "projects/", 400, name="a\0b")["fields"]


def test_a_replaced_token_and_a_session_do_not_open_the_api(api, owner, signed_in):
    issue_token(owner)
    api("get", "projects/", 401)
    assert signed_in.get("/api/projects/").status_code == 401
