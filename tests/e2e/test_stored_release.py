"""What commit 7c54cc8 stored of a project in progress, and what it exported of it then.

Its raters are simulated. Study 1 has a gate, checks, a corrected rating and raters in every
state; 2 is a search, 3 holds imported ratings, 4 recruits on Prolific, and 5 has a power plan.
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from harness.stack import Stack
from tests.annotations.archives.conftest import Archive

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored/release-1"
INSTANCE = json.loads((STORED / "instance.json").read_text())


def new_stack(folder):
    (folder / "home").mkdir(parents=True)
    return Stack(folder)


def from_the_database(stack):
    with closing(sqlite3.connect(stack.folder / "home/qgeval.sqlite3")) as database:
        database.executescript((STORED / "database.sql").read_text(encoding="utf-8"))


def from_the_backup(stack):
    kind = "postgresql" if "DATABASE_URL" in stack.environment else "sqlite"
    stack.run("restore", STORED / f"backup-{kind}.zip")


def from_the_archive(stack):
    stack.run("project", "import-archive", STORED / "project.zip")


def assert_holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        for new, old in zip(now, then, strict=True):
            assert_holds(new, old)
    else:
        assert now == then


def open_and_check(stack, load):
    """Gives the project as this release archives it, before the rater goes on."""
    stack.environment["QGEVAL_SECRET_KEY"] = INSTANCE["secret_key"]
    load(stack)
    resume = ["-m", "tests.e2e.resume_rating", INSTANCE["unfinished_rater"], stack.folder]
    code = subprocess.check_output([sys.executable, *resume], env=stack.environment, cwd=ROOT)
    assert len(code.strip()) == 8

    for then in STORED.glob("exports/*/*"):
        now = stack.folder / then.relative_to(STORED)
        if then.suffix == ".json":
            assert_holds(json.loads(now.read_bytes()), json.loads(then.read_bytes()))
        else:
            assert now.read_bytes() == then.read_bytes(), then
    raters = pd.read_csv(stack.folder / "finished/raters.csv", index_col="rater")
    assert raters.loc["r7", "status"] == "finished"
    ratings = pd.read_csv(stack.folder / "finished/ratings.csv")
    assert ratings.query("rater == 'r7'")["counts"].any()
    return Archive(stack.folder / "project.zip")


def assert_same_rows(migrated, imported):
    """A difference means that a migration and its `upgrade_archive` do different things."""
    for table in migrated.manifest["tables"]:
        for one, other in zip(migrated.rows(table), imported.rows(table), strict=True):
            # An import moves a report's files.
            assert one | {"folder": ""} == other | {"folder": ""}, table


def is_held_back(archive):
    """Whether its study waits for a person before it changes anything on Prolific."""
    (listing,) = archive.rows("Listing")
    return listing["awaits_take_over"]


def test_on_sqlite(tmp_path):
    upgraded = open_and_check(new_stack(tmp_path / "database"), from_the_database)
    restored = open_and_check(new_stack(tmp_path / "backup"), from_the_backup)
    imported = open_and_check(new_stack(tmp_path / "archive"), from_the_archive)
    assert_same_rows(restored, imported)
    assert [is_held_back(one) for one in (upgraded, restored, imported)] == [False, True, True]


@pytest.mark.parametrize("load", [from_the_backup, from_the_archive])
def test_on_postgresql(full_stack, load):
    assert is_held_back(open_and_check(full_stack, load))
