"""Data that was stored by an earlier release, moved between databases, backed up and restored."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import psycopg
import pytest

import qgeval
from harness.stack import Stack, fresh_database
from qgeval.specs.calibration import read_record
from tests.annotations.archives.whole_project import RECORD

OLD_DATABASE = Path(__file__).parents[1] / "stored/database-0001.sql"
REPORT = {"formats": ["csv", "json"], "resamples": 200, "slice_by": ["zona"]}
RENAMED = {
    "annotations_question": "annotations_task",
    "annotations_importedrating": "annotations_importedresponse",
    ("annotations_importedrating", "question_key"): "task_key",
    ("annotations_step", "question_id"): "task_id",
    ("annotations_step", "ratings"): "responses",
    ("annotations_workload", "question_ids"): "task_ids",
}
MOVED_COLUMNS = {
    ("annotations_question", "text"),
    ("annotations_studyitem", "question_id"),
    ("annotations_study", "settings"),
}
MOVED_VALUES = {
    "SELECT id, text FROM annotations_question": (
        "SELECT id, json_extract(outputs, '$[0].question') FROM annotations_task"
    ),
    "SELECT item_id, question_id FROM annotations_studyitem WHERE question_id IS NOT NULL": (
        "SELECT item_id, task_id FROM annotations_taskitem"
    ),
    "SELECT id, settings FROM annotations_study": (
        "SELECT id, iif(state = 'imported', manifest, settings) FROM annotations_study"
    ),
}


def stack_in(folder, **environment):
    (folder / "home").mkdir(parents=True)
    return Stack(folder, **environment)


def sqlite_of(stack):
    return closing(sqlite3.connect(stack.folder / "home/qgeval.sqlite3", timeout=60))


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def old(tmp_path):
    """An instance as the first release left it."""
    stack = stack_in(tmp_path / "old")
    with sqlite_of(stack) as database:
        database.executescript(OLD_DATABASE.read_text(encoding="utf-8"))
        database.execute("PRAGMA journal_mode=WAL")
    (stack.folder / "home/secret_key").write_text("the-old-key")
    return stack


def test_the_first_releases_database_opens_whole_and_a_later_ones_is_refused(old):
    assert "48 human ratings count" in old.run("study", "export", 1, "--out", "data")
    ratings = pd.read_csv(old.folder / "data/ratings.csv")
    totals = ratings[ratings["counts"]].groupby("system")["value"].sum()
    assert (len(ratings), totals.to_dict()) == (80, {"afinado": 84, "base": 78})
    with sqlite_of(old) as now, closing(sqlite3.connect(":memory:")) as then:
        then.executescript(OLD_DATABASE.read_text(encoding="utf-8"))
        own = "type = 'table' AND (name LIKE 'annotations%' OR name = 'auth_user')"
        for (table,) in then.execute(f"SELECT name FROM sqlite_master WHERE {own}"):
            names = [row[1] for row in then.execute(f"PRAGMA table_info({table})")]
            kept = [name for name in names if (table, name) not in MOVED_COLUMNS]
            old_columns = ", ".join(f'"{name}"' for name in kept)
            new_columns = ", ".join(f'"{RENAMED.get((table, name), name)}"' for name in kept)
            before = then.execute(f"SELECT {old_columns} FROM {table} ORDER BY 1")
            after = now.execute(f"SELECT {new_columns} FROM {RENAMED.get(table, table)} ORDER BY 1")
            assert list(after) == list(before), table
        for old_query, new_query in MOVED_VALUES.items():
            assert sorted(now.execute(new_query)) == sorted(then.execute(old_query))
        assert now.execute("SELECT sum(count) FROM annotations_scoretally").fetchone() == (24,)
        with now:
            now.execute("INSERT INTO django_migrations VALUES (99, 'annotations', '9999_x', '')")
    assert "newer qgeval" in old.run("project", "list", status=1)


def test_every_page_and_endpoint_opens_on_it(old):
    visit = [sys.executable, "-m", "tests.e2e.visit_pages"]
    root = Path(__file__).parents[2]
    opened = subprocess.check_output(visit, env=old.environment, cwd=root, text=True).split()
    pages = ("projects/1/scores", "studies/1", "studies/2/reports", "studies/4/design", "reports/1")
    assert {f"/{page}/" for page in (*pages, "trainings/1", "api/studies/2")} <= set(opened)


def test_a_project_moves_to_postgresql_and_back_with_identical_reports(old, full_stack, tmp_path):
    def results(stack, study):
        stack.run("study", "export", study, "--out", data := stack.folder / f"data{study}")
        files = {name: data / f"{name}.csv" for name in ("items", "scores")}
        qgeval.analyze(data / "ratings.csv", **files, out=data / "report", **REPORT)
        return contents(data)

    old.run("project", "export-archive", 1, "--out", there := tmp_path / "there.zip")
    # The first copy is the other project, beside which the second gets different ids.
    for project in (1, 2):
        moved = json.loads(full_stack.run("project", "import-archive", there, "--json"))
        assert (moved["id"], moved["name"]) == (project, "Cidades")
    full_stack.run("project", "export-archive", 2, "--out", back := tmp_path / "back.zip")
    old.run("project", "import-archive", back)
    first = results(old, 1)
    assert {"ratings.csv", "report/systems.csv", "report/correlations.csv"} < set(first)
    assert results(full_stack, 5) == first
    assert results(old, 5) == first


@contextmanager
def writing_meanwhile(connect):
    """Keeps two tables in step, so that a copy of several moments would show."""
    ended = threading.Event()

    def write():
        with connect() as database:
            while not ended.wait(0.002):
                database.execute("UPDATE annotations_assignment SET length = length + 1")
                database.execute("UPDATE annotations_workload SET round = round + 1")
                database.commit()

    (writer := threading.Thread(target=write)).start()
    try:
        yield
    finally:
        ended.set()
        writer.join()


def back_up_and_restore(source, target, connect):
    """`connect` opens a stack's database."""
    (source.folder / "home/files/reports/one").mkdir(parents=True)
    (source.folder / "home/files/reports/one/.relatório").write_text("A report")
    (model := source.folder / "home/files/trainings/one").mkdir(parents=True)
    (model / "config.json").write_text("{}")
    (learned := source.folder / "home/files/calibrations/one").mkdir(parents=True)
    models = {"reader": str(model), "bertscore": "org/model"}
    (learned / "calibration.json").write_text(json.dumps(RECORD | {"models": models}))
    with writing_meanwhile(lambda: connect(source)):
        source.run("backup", "--out", backup := source.folder / "backup.zip")
    assert backup.stat().st_mode & 0o077 == 0
    target.run("restore", backup)
    for name in ("secret_key", "files/reports/one/.relatório"):
        assert len({(one.folder / "home" / name).read_text() for one in (source, target)}) == 1
    files = target.folder / "home/files"
    models["reader"] = str(files / "trainings/one")
    assert read_record(files / "calibrations/one").models == models
    for path in (files, *(target.folder / "home").glob("qgeval.sqlite3*")):
        assert path.stat().st_mode & 0o077 == 0
    lengths, rounds = (
        "min(length) FROM annotations_assignment",
        "min(round) FROM annotations_workload",
    )
    with connect(target) as database:
        length, turn = database.execute(f"SELECT (SELECT {lengths}), (SELECT {rounds})").fetchone()
        assert length - 13 == turn - 1 > 0
        assert database.execute("SELECT count(responses) FROM annotations_step").fetchone() == (40,)
    return backup


def test_a_live_sqlite_instance_is_backed_up_and_a_restore_overwrites_nothing(old, tmp_path):
    new = stack_in(tmp_path / "new")
    assert "holds no instance" in new.run("backup", "--out", "empty.zip", status=1)
    unused = stack_in(tmp_path / "unused")
    unused.run("health", "database", status=1)
    assert "database holds no instance" in unused.run("backup", "--out", "empty.zip", status=1)
    backup = back_up_and_restore(old, new, sqlite_of)
    assert "exists already" in old.run("backup", "--out", backup, status=1)
    assert "holds stored files" in new.run("restore", backup, status=1)
    (new.folder / "home/secret_key").write_text("another")
    assert "belongs to another instance" in new.run("restore", backup, status=1)

    with ZipFile(backup) as sound, ZipFile(tmp_path / "later.zip", "w") as later:
        manifest = json.loads(sound.read("manifest.json")) | {"migrations": ["9999_x"]}
        later.writestr("manifest.json", json.dumps(manifest))
        later.writestr("secret_key", sound.read("secret_key"))
    assert "newer qgeval" in stack_in(tmp_path / "a").run("restore", later.filename, status=1)


def test_so_is_a_live_postgresql_instance(old, full_stack, tmp_path):
    old.run("project", "export-archive", 1, "--out", tmp_path / "project.zip")
    full_stack.run("project", "import-archive", "project.zip")
    with fresh_database(os.environ["QGEVAL_TEST_DATABASE_URL"]) as url:
        backup = back_up_and_restore(
            full_stack,
            stack_in(tmp_path / "new", DATABASE_URL=url),
            lambda stack: psycopg.connect(stack.environment["DATABASE_URL"]),
        )
        again = stack_in(tmp_path / "again", DATABASE_URL=url)
        assert "The database has tables" in again.run("restore", backup, status=1)
