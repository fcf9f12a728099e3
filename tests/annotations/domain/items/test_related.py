"""Related questions in a job of several chunks. tests/worker runs the real models."""

from io import BytesIO

import pytest

from annotations.domain.items import inputs, systems
from annotations.domain.items.importing.imports import import_files
from annotations.domain.items.scores import score_summary, start_scoring
from annotations.domain.jobs import chunks, job_control
from annotations.domain.studies import launch, lifecycle
from annotations.models import Item, Job, StudyItem
from qgeval.analysis.funnel import RELATED
from qgeval.errors import QgevalError
from qgeval.tables import records
from qgeval.tables.source import Upload
from tests.annotations.views.page_forms import form_with
from worker import tasks

CITIES = {"a": "Rome", "b": "Oslo", "c": "Lima", "d": "Oslo", "e": "Rome"}


class OneQuestionEach:
    signature = "scripted"

    def __init__(self, settings, *, system, language):
        self.system = system

    def generate(self, documents):
        return [
            records.Item(
                one,
                self.system,
                f"Where is {one.input_id}?",
                extra={"entities": one.context.split()[-1]},
            )
            for one in documents
        ]


@pytest.fixture
def upload(owner, project, monkeypatch):
    monkeypatch.setattr("worker.generation.generator.Generator", OneQuestionEach)

    def add(cities):
        texts = {f"{name}.txt": f"The house {name} is in {city}" for name, city in cities.items()}
        files = [Upload(name, BytesIO(text.encode())) for name, text in texts.items()]
        import_files(owner, project, files, {"kind": "documents"})

    return add


@pytest.fixture
def job(signed_in, project, upload):
    upload(CITIES)
    form = form_with(signed_in, f"/projects/{project.pk}/systems/model/", "Generate")
    form.send(model="google/flan-t5-small", related_questions=2)
    return project.jobs.get()


def drain(job):
    while tasks.run_job(job.pk):
        pass
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.error


def links():
    copies = Item.objects.filter(reason=RELATED).order_by("input__key", "rank")
    return [item.input.key + item.extra["source_document"] for item in copies]


def test_linking_waits_for_the_slowest_chunk_and_survives_a_cancel(owner, job, signed_in):
    slow = chunks.claim_chunk(job.pk)
    while tasks.run_job(job.pk):
        pass
    assert (Item.objects.count(), links()) == (3, [])
    tasks._generate(slow)
    job_control.cancel_job(owner, job)
    job_control.retry_job(owner, job)
    drain(job)
    assert (links(), job.done) == (["ae", "bd", "db", "ea"], 5)
    funnel = systems.funnel_of(job.system)
    assert (funnel.kept, funnel.related, funnel.documents_per_100_questions) == (5, 4, 100)
    assert "Both name <bdi>Rome</bdi>" in signed_in.get(f"/systems/{job.system_id}/").text


def test_later_documents_draw_on_all_and_earlier_links_stay(owner, job, upload):
    drain(job)
    upload({"f": "Rome", "g": "Lima"})
    drain(systems.complete_system(owner, job.system))
    assert links() == ["ae", "bd", "cg", "db", "ea", "fa", "fe", "gc"]


def test_the_api_adds_such_a_system_and_its_questions_are_scored(api, owner, project, upload):
    upload(CITIES)
    settings = {"model": "google/flan-t5-small", "pipeline": {"related_questions": 1}}
    api("post", f"projects/{project.pk}/systems/", 201, name="s", settings=settings)
    drain(project.jobs.get())
    drain(start_scoring(owner, project, {"metrics": ["length"]}))
    assert len(links()) == 4
    assert score_summary(project)[0]["counts"] == {"s": 9}


def test_copies_go_with_a_document_that_is_deleted_or_corrected(owner, project, job):
    drain(job)
    inputs.delete_input(owner, project.inputs.get(key="a"))
    inputs.correct_input(owner, project.inputs.get(key="b"), {"context": "It moved to Faro"})
    assert links() == []
    assert not project.passages.filter(text__regex="house [ab]").exists()
    assert Item.objects.count() == 3


def test_a_document_stays_while_a_study_holds_a_copy_from_it(owner, project, job):
    drain(job)
    values = {"name": "S", "attention_checks": 0, "workload": "document"}
    study = launch.launch_study(owner, lifecycle.create_study(owner, project, values))
    StudyItem.objects.filter(study=study, item__input__key="a").delete()
    with pytest.raises(QgevalError, match="about the input a,"):
        inputs.delete_input(owner, project.inputs.get(key="a"))


def test_an_uploaded_runs_related_questions_are_counted_apart_too(project, add_items):
    row = {"input_id": "a", "system": "s", "context": "It rained.", "question": "When?"}
    add_items([row | {"rank": 1, "reason": ""}, row | {"rank": 2, "reason": RELATED}])
    funnel = systems.funnel_of(project.systems.get())
    assert (funnel.generated, funnel.kept, funnel.related) == (1, 1, 1)
