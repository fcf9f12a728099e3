import json
from urllib.parse import urlsplit

import pytest
import yaml

from annotations.domain.rating.launched import launched_study
from annotations.models import Project, Study
from tests.annotator import Annotator, team_of
from tests.bot import items_table


def launch(run, tmp_path):
    launched_study.cache_clear()
    items_table(2).to_csv(tmp_path / "items.csv", index=False)
    design = {"name": "S", "items": "items.csv", "criteria": ["fluency"], "attention_checks": 0}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(design | team_of("Ana", "عمر")))
    return run("study", "launch", tmp_path / "study.yaml")


def test_a_team_is_run_from_a_study_file(run, tmp_path):
    assert launch(run, tmp_path).count("/t/") == 2
    study = Study.objects.get()
    for value, name in enumerate(("Ana", "عمر"), 2):
        Annotator(study, name).start().rate(value)

    assert run("team", "add", study.pk, "Noor", "--no-tasks").startswith("Noor\thttp")
    assert run("team", "reassign", study.pk, "Ana", "Noor", "--count", 2) == "Tasks moved: 2."
    rows = json.loads(run("team", "status", study.pk, "--json"))
    assert [(row["done"], row["length"]) for row in rows] == [(1, 2), (1, 4), (0, 2)]
    assert "done: 2" in run("study", "status", study.pk)

    Annotator(study, "Ana").finish(2)
    Annotator(study, "عمر").finish(3)
    first, _ = json.loads(run("team", "disagreements", study.pk, "--json"))
    adjudicate = ("team", "adjudicate", study.pk, first["number"])
    assert "give a final response" in run(*adjudicate, code=1)
    run(*adjudicate, "fluency=5")
    assert '(final)\t{"fluency": 5}' in run(
        "team", "disagreements", study.pk, "--show", "adjudicated"
    )
    assert "final response: 1" in run("study", "export", study.pk, "--out", tmp_path / "out")
    run(*adjudicate, "--remove")
    assert run("team", "disagreements", study.pk, "--show", "adjudicated") == "There are none."


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("study export", "ratings.csv"),
        ("study datasheet", "heds.md"),
        ("project download", "items.csv"),
    ],
)
def test_a_download_replaces_only_an_earlier_one(run, tmp_path, command, name):
    launch(run, tmp_path)
    target = (Project if command.startswith("project") else Study).objects.get()
    download = (*command.split(), target.pk, "--out", tmp_path / "out")
    run(*download)
    run(*download)
    (tmp_path / "out" / name).write_text("mine")
    assert f"{name} would be replaced" in run(*download, code=1)
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_replaced_link_opens_nothing_and_the_new_one_leads_to_the_same_work(
    run, tmp_path, client
):
    launch(run, tmp_path)
    study = Study.objects.get()
    Annotator(study, "Ana").start().rate(2)
    before = json.loads(run("team", "status", study.pk, "--json"))

    _, link = run("team", "replace-link", study.pk, "r1").split("\t")

    after = json.loads(run("team", "status", study.pk, "--json"))
    assert after == [before[0] | {"link": link}, before[1]]
    assert client.get(urlsplit(before[0]["link"]).path).status_code == 404
    assert Annotator(study, "Ana").number == 2
