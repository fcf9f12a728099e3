"""Correcting and deleting inputs."""

import pytest

from annotations.domain.items import inputs, scores, systems
from annotations.domain.studies import launch, lifecycle
from annotations.domain.training import trainings
from annotations.models import Item, Score, System
from qgeval.errors import QgevalError
from tests.annotations.views.page_forms import form_with, press
from tests.bot import items_table
from worker.tasks import run_job


def score(owner, project):
    job = scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    while run_job(job.pk):
        pass


@pytest.fixture
def first(owner, project, add_items):
    """The first of three scored inputs, with an uploaded, a generated and a reference question."""
    add_items(items_table(3, ("uploaded", "generated")))
    project.systems.filter(name="generated").update(kind=System.Kind.MODEL)
    systems.add_references(owner, project)
    score(owner, project)
    return project.inputs.get(key="in0")


def systems_of(row):
    return set(row.items.values_list("system__name", flat=True))


def assert_means_match_scores(project):
    (summary,) = scores.score_summary(project)
    values = Score.objects.filter(item__system__name="uploaded").values_list("value", flat=True)
    assert summary["means"]["uploaded"] == pytest.approx(sum(values) / len(values))
    assert summary["scored"] == Score.objects.exclude(value=None).count()


def test_a_new_reference_reaches_the_questions_and_ends_their_scores(owner, project, first):
    inputs.correct_input(owner, first, {"references": ["Better?"]})
    assert systems_of(first) == {"uploaded", "generated"}
    assert [item.references for item in first.items.all()] == [["Better?"]] * 2
    assert set(Score.objects.values_list("item__input__key", flat=True)) == {"in1", "in2"}
    assert_means_match_scores(project)
    systems.complete_system(owner, project.systems.get(name="references"))
    assert first.items.get(system__name="references").question == "Better?"


def test_a_new_answer_ends_the_questions_generated_for_the_old(owner, project, first):
    inputs.correct_input(owner, first, {"answer": "says"})
    item = first.items.get()
    assert (item.system.name, item.answer, item.answer_start) == ("uploaded", "says", 10)
    assert_means_match_scores(project)


def test_a_new_passage_holds_for_all_inputs_that_share_it(owner, project, add_items):
    add_items(items_table(2).assign(context="Teh number0 and number1."))
    row = project.inputs.first()
    inputs.correct_input(owner, row, {"context": "See the number0 and number1."})
    assert project.passages.get().text == "See the number0 and number1."
    assert set(Item.objects.values_list("answer", "answer_start")) == {
        ("number0", 8),
        ("number1", 20),
    }


def test_saving_the_form_untouched_loses_nothing(signed_in, project, add_items, owner):
    add_items(items_table(1).assign(context=" Two\nlines of number0. "))
    score(owner, project)
    form = form_with(signed_in, f"/inputs/{project.inputs.get().pk}/correct/", "Save")
    assert form.send(context=" Two\r\nlines of number0. ").status_code == 302
    assert Score.objects.count() == 2


def test_deleting_takes_the_questions_scores_and_passage_along(signed_in, project, first):
    press(signed_in, f"/inputs/{first.pk}/", "Delete")
    assert (project.inputs.count(), project.passages.count(), Item.objects.count()) == (2, 2, 6)
    assert_means_match_scores(project)


def test_after_deleting_all_a_corrected_file_can_be_uploaded(signed_in, owner, project, add_items):
    add_items()
    score(owner, project)
    launch.preview_study(owner, lifecycle.create_study(owner, project, {"name": "Draft"}))
    press(signed_in, f"/projects/{project.pk}/inputs/", "Delete all")
    assert not project.passages.exists()
    assert scores.score_summary(project)[0]["means"] == {}
    assert add_items(items_table().assign(answer="says")).count == 10


def test_delete_all_in_a_stale_tab_spares_a_later_upload(signed_in, project, add_items):
    add_items(items_table(2))
    stale = form_with(signed_in, f"/projects/{project.pk}/inputs/", "Delete all").confirmed()
    add_items(items_table(3))
    stale.send()
    assert project.inputs.count() == 3


@pytest.mark.parametrize("user_of_inputs", ["study", "training", "job"])
def test_an_input_that_something_rests_on_stays_as_it_is(owner, project, add_items, user_of_inputs):
    add_items(items_table(12))
    if user_of_inputs == "study":
        launch.launch_study(owner, lifecycle.create_study(owner, project, {"name": "Study"}))
    elif user_of_inputs == "training":
        trainings.start_training(owner, project, name="", values={"model": "google-t5/t5-small"})
    else:
        scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    row = project.inputs.first()
    with pytest.raises(QgevalError, match=f"The {user_of_inputs}"):
        inputs.correct_input(owner, row, {"answer": "says"})
    with pytest.raises(QgevalError, match=f"The {user_of_inputs}"):
        inputs.delete_input(owner, row)
    assert Item.objects.count() == 24
