import pytest

from annotations.models import Project
from tests.bot import items_table


@pytest.fixture
def project(run, tmp_path):
    run("project", "create", "First")
    made = Project.objects.get()
    items_table(3).to_csv(tmp_path / "items.csv", index=False)
    run("project", "import", made.pk, "items", tmp_path / "items.csv")
    return made


def test_an_input_is_corrected_only_in_what_is_given(run, project):
    before = project.inputs.get(key="in0")
    command = ("project", "correct-input", project.pk, "in0")
    assert "Give --context" in run(*command, "--yes", code=2)
    run(*command, "--reference", "Quem?", "--reference", "من؟", typed="y\n")
    after = project.inputs.get(key="in0")
    assert (after.references, after.answer) == (["Quem?", "من؟"], before.answer)
    run(*command, "--answer", "", "--yes")
    assert project.inputs.get(key="in0").answer == ""


def test_inputs_are_deleted_only_after_a_yes(run, project):
    command = ("project", "delete-input", project.pk, "in1")
    run(*command, typed="n\n", code=1)
    assert project.inputs.count() == 3
    run(*command, "--yes")
    assert {row.key for row in project.inputs.all()} == {"in0", "in2"}
    assert "has no input in1" in run(*command, "--yes", code=1)
    run("project", "delete-all-inputs", project.pk, "--yes")
    assert not project.inputs.exists()


def test_a_system_is_renamed_and_deleted(run, project):
    assert "already" in run("project", "rename-system", project.pk, "alpha", "beta", code=1)
    run("project", "rename-system", project.pk, "alpha", "gamma")
    run("project", "delete-system", project.pk, "beta", "--yes")
    assert [system.name for system in project.systems.all()] == ["gamma"]
