import pytest

from annotations.domain.items import systems
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results.export import write_export
from annotations.domain.studies import launch, lifecycle
from annotations.domain.studies.system_renaming import rename_system
from annotations.models import Study
from qgeval.errors import QgevalError
from tests.bot import Bot, exported, items_table


def test_drafts_studies_and_imported_ratings_take_the_new_name(owner, project, launched, tmp_path):
    study = launched(systems=["alpha", "beta"])
    project.systems.update(signature="signed")
    Bot(study).start().finish()
    draft = lifecycle.clone_study(owner, study)
    write_export(study, tmp_path)
    files = [tmp_path / "ratings.csv", tmp_path / "study.json"]
    imported = Study.objects.get(
        pk=import_files(owner, project, files, {"kind": "ratings"}).study_id
    )
    rename_system(owner, project.systems.get(name="alpha"), name=" نظام ")
    assert launch.launch_study(owner, draft).spec.systems == ("نظام", "beta")
    for one in (study, imported):
        assert {row["system"] for row in exported(one, tmp_path)} == {"نظام", "beta"}
        assert "alpha" not in (tmp_path / "study.json").read_text()


def test_a_name_stays_if_it_is_taken_or_a_job_relies_on_it(owner, project, add_items):
    add_items()
    with pytest.raises(QgevalError, match="Choose another name"):
        rename_system(owner, project.systems.get(name="alpha"), name="beta")
    job = systems.add_model(owner, project, name="new", values={"model": "google/flan-t5-small"})
    with pytest.raises(QgevalError, match="is running"):
        rename_system(owner, job.system, name="newer")


def test_a_search_keeps_the_names_that_it_has_recorded(owner, project, launched):
    launched(items_table(40), goal="best", margin=0.5)
    with pytest.raises(QgevalError, match="the name must stay"):
        rename_system(owner, project.systems.get(name="alpha"), name="gamma")
