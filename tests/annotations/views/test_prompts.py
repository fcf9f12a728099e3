"""A chat model's prompt, given on the page or through the API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.annotations.domain.jobs.test_jobs import drain
from tests.annotations.views.page_forms import form_with
from tests.worker.conftest import service  # noqa: F401

pytestmark = pytest.mark.usefixtures("service")
EXAMPLE = {"context": "Ur rose.", "answer": "Ur", "question": ["What rose?"]}


@pytest.fixture
def inputs(add_items):
    passages = ["Rome fell.", "Filler words. " * 100 + "Rome fell."]
    rows = {"context": passages, "answer": "Rome", "system": "s", "question": "What fell?"}
    add_items(rows | {"input_id": ["a", "b"]})


def send(client, project, examples, **entries):
    form = form_with(client, f"/projects/{project.pk}/systems/model/", "Generate")
    file = SimpleUploadedFile("examples.csv", examples)
    return form.send(model="endpoint:fake", examples=file, **entries)


def test_the_page_takes_examples_and_shows_what_was_cut(signed_in, project, inputs):
    examples = b"context,answer,question\nUr rose.,Ur,What rose?"
    send(signed_in, project, examples, system_message="Be brief.", max_input_tokens=128)
    job = project.jobs.get(kind="generate")
    assert job.settings["examples"] == [EXAMPLE | {"columns": {}}]
    assert drain(job) == ("done", 2)
    assert project.systems.get(name="endpoint:fake").passages_cut == 1
    page = signed_in.get(f"/systems/{job.system_id}/").text
    assert "read only in part" in page
    assert page.count("characters of the text.") == 1


def test_the_page_says_what_is_wrong_with_a_prompt(signed_in, project, inputs):
    assert "has no question" in send(signed_in, project, b"context,answer\nUr rose.,Ur").text
    examples = b"context,question\nUr rose.,What rose?"
    page = send(signed_in, project, examples, template="{context} {bloom}").text
    assert "no column {bloom}" in page
    assert "Choose the file again" in page
    assert not project.jobs.filter(kind="generate").exists()


def test_the_api_takes_the_same_settings(api, project, inputs):
    settings = {"model": "endpoint:fake", "examples": [EXAMPLE], "reply": "list", "questions": 2}
    added = api("post", f"projects/{project.pk}/systems/", 201, settings=settings)
    assert drain(project.jobs.get(kind="generate")) == ("done", 2)
    found = api("get", f"systems/{added['id']}/")
    assert (found["funnel"]["kept"], found["passages_cut"]) == (2, 0)
    assert "|examples:1#" in found["signature"]
