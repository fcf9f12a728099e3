"""Adding a model to a project that holds documents."""

from io import BytesIO

import pytest

from annotations.domain.items import systems
from annotations.domain.items.importing.imports import import_files
from qgeval.specs.pipeline import PipelineSettings
from qgeval.tables.source import Upload
from tests.annotations.views.page_forms import form_with

MODEL = "google/flan-t5-small"


@pytest.fixture
def document(owner, project):
    file = Upload("rain.txt", BytesIO(b"It rained in Lisbon. Ana stayed at home."))
    import_files(owner, project, [file], {"kind": "documents"})
    return project.inputs.get()


def add_model(client, project, **entries):
    form = form_with(client, f"/projects/{project.pk}/systems/model/", "Generate")
    return form.send(model=MODEL, **entries)


def test_documents_go_through_the_pipeline_by_default(owner, project, document):
    job = systems.add_model(owner, project, name="", values={"model": MODEL})
    assert job.settings["pipeline"] == PipelineSettings().model_dump()


def test_the_pages_settings_for_documents_are_used(signed_in, project, document):
    add_model(signed_in, project, keyphrases_per_document=3)
    expected = PipelineSettings(keyphrases_per_document=3)
    assert project.jobs.get().settings["pipeline"] == expected.model_dump()


def test_a_system_takes_either_the_documents_or_the_inputs(signed_in, project, document, add_items):
    add_items()
    add_model(signed_in, project, name="inputs")
    add_model(signed_in, project, name="documents", from_documents="on")
    taken = {job.system.name: set(job.chunks.get().ids) for job in project.jobs.all()}
    others = set(project.inputs.exclude(pk=document.pk).values_list("pk", flat=True))
    assert taken == {"inputs": others, "documents": {document.pk}}


def test_settings_that_would_be_ignored_are_refused(signed_in, project, add_items):
    add_items()
    assert "Tick this" in add_model(signed_in, project, keyphrases_per_document=3).text
    assert not project.jobs.exists()
