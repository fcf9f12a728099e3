"""The Scores tab, and the comparison of systems behind it."""

from importlib import import_module
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from click.testing import CliRunner
from django.apps import apps
from django.conf import settings
from django.urls import reverse

from annotations.domain import project_deletion
from annotations.domain.items import scores
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import comparisons
from annotations.models import Job
from qgeval.cli.project import compare, download
from tests.annotations.views.page_forms import press
from tests.bot import items_table
from worker.tasks import run_job


def work():
    while any(run_job(job.pk) for job in Job.objects.filter(state__in=Job.ACTIVE)):
        pass


@pytest.fixture
def upload(owner, project, add_items):
    add_items(items_table(23))

    def add(name="mine", **systems):
        rows = [
            {"input_id": f"in{number}", "system": system, name: value}
            for system, values in systems.items()
            for number, value in enumerate(values)
        ]
        import_files(owner, project, [pd.DataFrame(rows)], {"kind": "scores"})

    return add


def test_the_tab_counts_what_is_unscored_and_compares_on_shared_inputs(upload, project, signed_in):
    upload(alpha=[0.9] * 8 + [0.1] * 15, beta=[0.7, 0.72] * 4)
    tab = reverse("scores", args=[project.pk])
    page = signed_in.get(tab).text
    assert "15 questions from <bdi>beta</bdi>" in page
    assert "n&nbsp;=&nbsp;23" in page
    assert "0.710" not in page
    for _ in range(2):
        comparisons.start_comparison(project.memberships.get().user, project)
    assert Job.objects.filter(kind=Job.Kind.COMPARE).count() == 1
    work()
    page = signed_in.get(tab).text
    assert "<b>0.900</b>" in page
    assert "over the 8 inputs that the systems share" in page
    assert "Left out" not in page


def test_the_tab_gives_means_at_once_when_the_counts_are_equal(upload, project, signed_in):
    upload(alpha=[0.9, 0.1], beta=[0.7, 0.72])
    assert "0.710 <small" in signed_in.get(reverse("scores", args=[project.pk])).text


def test_the_tab_names_a_system_that_the_comparison_leaves_out(upload, owner, project, signed_in):
    upload(alpha=[0.9, 0.1, 0.4])
    comparisons.start_comparison(owner, project)
    work()
    page = signed_in.get(reverse("scores", args=[project.pk])).text
    assert "no scores that can be compared: <bdi>beta</bdi>." in " ".join(page.split())


def test_changed_scores_are_never_shown_with_the_earlier_comparison(upload, project, signed_in):
    tab = reverse("scores", args=[project.pk])
    for values, best in (([0.25, 0.25], "0.500"), ([0.75, 0.75], "0.750")):
        upload(alpha=[0.4, 0.6], beta=values)
        file = signed_in.get(reverse("comparison-file", args=[project.pk, "report.xlsx"]))
        assert file.url == tab
        press(signed_in, tab, "Compare the systems")
        work()
        assert f"<b>{best}</b>" in signed_in.get(tab).text
    folder = Path(settings.MEDIA_ROOT, comparisons.stored_folder(project))
    job = Job.objects.get(kind=Job.Kind.COMPARE)
    assert (Path(settings.MEDIA_ROOT, job.settings["folder"])) in list(folder.iterdir())
    project_deletion.delete_project(project.memberships.get().user, project, name=project.name)
    project_deletion.purge_deleted()
    assert not folder.exists()


def test_scoring_ends_with_a_comparison_that_the_api_gives_whole(add_items, project, api):
    add_items()
    path = f"projects/{project.pk}/comparison/"
    assert api("get", path) == {"job": None, "files": []}
    api("post", path, 400)
    api("post", f"projects/{project.pk}/scores/", 202, metrics=["chrf"])
    work()
    files = api("get", path)["files"]
    table = pd.read_csv(BytesIO(api("get", f"{path}metric_systems.csv")))
    assert list(table["metric"].unique()) == ["chrf", "corpus_chrf"]
    assert ZipFile(BytesIO(api("get", f"{path}report.zip"))).namelist() == files
    assert "latex/main-table.tex" in ZipFile(BytesIO(api("get", f"{path}latex.zip"))).namelist()
    api("get", f"{path}.overview.json", 404)


def test_a_computed_metric_neither_hides_nor_deletes_an_uploaded_one(upload, owner, project):
    upload("bleu4", alpha=[30, 40])
    scores.start_scoring(owner, project, {"metrics": ["bleu4"]})
    work()
    assert list(scores.current_metrics(project)) == ["bleu4_uploaded", "bleu4"]
    for _ in range(2):
        scores.delete_metric(owner, project, "bleu4")
    (left,) = scores.score_summary(project)
    assert (left["name"], left["means"]) == ("bleu4_uploaded", {"alpha": 35})


def test_an_upload_that_an_earlier_release_hid_gets_a_name_of_its_own(project):
    for name, signature in (("bleu4", "uploaded"), ("bleu4", "v1"), ("mine", "uploaded")):
        project.metrics.create(name=name, digest=signature, info={"signature": signature})
    import_module("annotations.migrations.0009_comparisons").rename_hidden_uploads(apps, None)
    assert list(scores.current_metrics(project)) == ["bleu4_uploaded", "bleu4", "mine"]


def test_the_commands_compare_a_project_and_download_it_as_xlsx(upload, project, tmp_path):
    upload(alpha=[0.4, 0.6], beta=[0.1, 0.3])
    for command in (compare, download):
        options = [str(project.pk), "--out", str(tmp_path), "--format", "xlsx"]
        assert CliRunner().invoke(command, options).exit_code == 0
    assert sorted(path.stem for path in tmp_path.glob("*.xlsx")) == ["items", "report", "scores"]


def test_a_projects_systems_stay_apart_however_alike_their_names(owner, project, upload):
    project.systems.filter(name="beta").update(name="Alpha")
    upload(alpha=[0.9] * 8 + [None] * 8, Alpha=[None] * 8 + [0.7] * 8)
    comparisons.start_comparison(owner, project)
    work()
    assert Job.objects.get(kind=Job.Kind.COMPARE).state == Job.State.DONE
