"""Archives that are damaged, newer, or edited."""

import json
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from random import Random

import pytest
from django.core.files.storage import default_storage

from annotations.domain.archives import moving, tables
from annotations.domain.jobs import job_control
from annotations.models import Item, Project
from qgeval.errors import QgevalError
from qgeval.specs.calibration import read_record
from tests.annotations.archives.whole_project import RECORD
from worker.tasks import run_job

ITEMS = "tables/Item.jsonl"
FAULTS = [
    (lambda a: a.manifest.update(format_version=3, tables=[]), r"newer qgeval \(format 3\)"),
    (lambda a: a.manifest.update(migration="9999_later"), "newer qgeval"),
    (lambda a: a.manifest.update(format="qgeval-backup"), "not a project archive"),
    (lambda a: a.add_table("Membership"), "unknown table Membership"),
    (lambda a: a.manifest["tables"]["Job"]["columns"].append("started_by_id"), "unknown column"),
    (lambda a: a.manifest["tables"]["Item"].update(rows=10**8), "at most 50,000,000 rows"),
    (lambda a: a.manifest["tables"]["Item"].update(rows=10**6), "lacks rows"),
    (lambda a: a.manifest["tables"]["Item"].update(rows=11), "should have 11 rows"),
    (lambda a: a.manifest["tables"]["Item"].update(rows=13), "should have 13 rows"),
    (lambda a: a.files.pop(ITEMS), "has no tables/Item"),
    (lambda a: a.files.update({ITEMS: b"[" * 10**5}), "row 1 of Item"),
    (lambda a: a.files.update({"files/reports/../../../x": b""}), "holds a file named"),
    (lambda a: a.files.update({"/x": b""}), "holds a file named"),
    (lambda a: a.change("Score", item_id=Item.objects.first().pk), "row 1 of Score"),
    (lambda a: a.change("Score", item_id=-1), "row 1 of Score"),
    (lambda a: a.change("Item", question="\0"), "row 1 of Item"),
    (lambda a: a.change("Item", question="x" * tables.ROW_BYTES), "row 1 of Item"),
    (lambda a: a.change("Item", rank=2**40), "row 1 of Item"),
    (lambda a: a.change("Study", state="other"), "row 1 of Study"),
    (lambda a: a.change("Study", settings={"criteria": 3}), "a row of Study"),
    (lambda a: a.change("Job", kind="unpack"), "a row of Job"),
    (lambda a: a.change("Workload", task_ids=["1"]), "a row of Workload"),
    (lambda a: a.change("Listing", remote_id="../users/me"), "a row of Listing"),
    (lambda a: a.change("Submission", other_bonuses=["1"]), "a row of Submission"),
    (lambda a: a.change("Input", key="same"), "clash"),
]


def test_a_faulty_archive_is_explained_and_leaves_nothing(
    whole, pack, unpack, storage, monkeypatch
):
    monkeypatch.setattr(tables, "ROW_BYTES", 50_000)
    (storage / "archives").mkdir()
    sound, stored = pack(whole), sorted(storage.rglob("*"))
    for tamper, message in FAULTS:
        tamper(archive := deepcopy(sound))
        with pytest.raises(QgevalError, match=message):
            unpack(archive)
        assert list(Project.objects.all()) == [whole]
        assert sorted(storage.rglob("*")) == stored
    assert pack(whole).files == sound.files


def test_a_cut_or_garbled_file_is_refused_or_whole(project, add_items, pack, guest):
    add_items()
    sound, rng = pack(project).file().getvalue(), Random(0)
    for place in rng.sample(range(len(sound)), 20):
        garbled = sound[:place] + bytes([sound[place] ^ 0xFF]) + sound[place + 1 :]
        for data in (sound[:place], garbled):
            try:
                copy = moving.import_project(guest, BytesIO(data), lambda done, total: None)
            except QgevalError:
                continue
            assert pack(copy).files == pack(project).files


def test_an_archive_chooses_no_path_and_gets_nothing_of_others(
    whole, pack, unpack, guest, storage, tmp_path
):
    archive, theirs = pack(whole), whole.trainings.get()
    private = tmp_path / "private"
    private.mkdir()
    archive.files = {name: data for name, data in archive.files.items() if "tables/" in name}
    archive.change("Report", files=["report.html", "../../../secret_key"])
    archive.change("Training", key="../../private", pairs=theirs.pairs)
    archive.change("Job", settings={"model": str(private)})
    archive.change("Workload", task_ids=[whole.studies.last().tasks.first().pk])
    folder = f"files/{whole.calibrations.get().folder}"
    models = {"reader": default_storage.path(theirs.folder), "bertscore": "org/model"}
    archive.files[f"{folder}/calibration.json"] = json.dumps(RECORD | {"models": models})
    for name in ("code.py", "pytorch_model.bin", "model.safetensors.index.json", "a/config.json"):
        archive.files[f"{folder}/{name}"] = b""
    copy = unpack(archive)

    report = copy.studies.get(reports__isnull=False).reports.get()
    assert report.files == []
    assert not default_storage.exists(report.folder)
    training = copy.trainings.get()
    assert Path(default_storage.path(training.folder)).parent == storage / "trainings"
    assert (training.pairs, default_storage.listdir(training.folder)) == ("", ([], []))
    calibration = copy.calibrations.get()
    assert default_storage.listdir(calibration.folder) == ([], ["calibration.json"])
    assert read_record(default_storage.path(calibration.folder)).models == {
        "bertscore": "org/model"
    }
    assert [workload.task_ids for workload in copy.studies.last().workloads.all()] == [[], []]
    job = copy.jobs.get(kind="generate")
    assert job.state == "cancelled"
    job_control.retry_job(guest, job)
    run_job(job.pk)
    assert "operator" in copy.jobs.get(pk=job.pk).error


def test_a_column_that_an_older_archive_lacks_takes_its_default(project, launched, pack, unpack):
    launched()
    archive = pack(project)
    for table, column in {"TaskItem": "stage", "Item": "raw"}.items():
        rows = [{k: v for k, v in row.items() if k != column} for row in archive.rows(table)]
        archive.manifest["tables"][table]["columns"].remove(column)
        lines = (json.dumps([*row.values()]) for row in rows)
        archive.files[f"tables/{table}.jsonl"] = "\n".join(lines).encode()
    copy = pack(unpack(archive))
    assert [copy.rows(name) for name in ("TaskItem", "Item")] == [
        pack(project).rows(name) for name in ("TaskItem", "Item")
    ]


def test_the_page_says_what_is_wrong_with_an_upload(signed_in):
    response = signed_in.post("/projects/import/", {"file": BytesIO(b"input_id,context")})
    assert (response.status_code, Project.objects.count()) == (400, 0)
    assert "not a whole ZIP file" in response.text
