import os
import random
import sqlite3
import time
from contextlib import closing

import pytest
from filelock import FileLock

from qgeval.errors import QgevalError
from worker.runtime.cache_table import CacheTable
from worker.runtime.conversion import prune_conversions

TABLE = CacheTable("scores.sqlite3", "score cache")
# With a cache of 2 MB.
ROOM = 200_000


@pytest.fixture(autouse=True)
def small_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path))
    monkeypatch.setenv("QGEVAL_CACHE_GB", "0.002")


def results(seed, count=50):
    rng = random.Random(seed)
    return {rng.randbytes(32): rng.randbytes(40).hex() for _ in range(count)}


def test_the_file_stays_within_its_room_and_keeps_what_is_recent_or_in_use(tmp_path):
    in_use = results("in use", 5)
    TABLE.save(in_use)
    for seed in range(80):
        TABLE.save(results(seed))
        assert TABLE.load(in_use) == in_use
        assert (tmp_path / TABLE.file_name).stat().st_size <= 1.15 * ROOM
    assert TABLE.load(results(0)) == {}
    assert all(TABLE.load(results(seed)) == results(seed) for seed in range(74, 80))


def test_an_earlier_releases_file_is_read_and_shrinks_as_it_is_used(tmp_path):
    old = results("old", 5000)
    with closing(sqlite3.connect(tmp_path / TABLE.file_name)) as connection, connection:
        connection.execute("CREATE TABLE results (key BLOB PRIMARY KEY, result) WITHOUT ROWID")
        connection.executemany("INSERT INTO results VALUES (?, ?)", old.items())
    assert TABLE.load(old) == old
    TABLE.save(results(1))
    TABLE.save(results(2))
    assert (tmp_path / TABLE.file_name).stat().st_size <= ROOM
    assert TABLE.load(results(1)) == results(1)


def test_a_removed_result_is_gone_however_old():
    TABLE.save(results(0, 1000))
    TABLE.save(results(1))
    TABLE.remove(results(0, 1000))
    assert TABLE.load(results(0, 1000)) == {}


def test_the_conversions_loaded_longest_ago_go_unless_they_are_in_use(tmp_path):
    hours_ago = {"1/locked": 9, "1/killed.partial": 8, "1/old": 7, "2/kept": 2, "2/loading": 0}
    for name, hours in hours_ago.items():
        folder = tmp_path / f"ctranslate2-{name}"
        folder.mkdir(parents=True)
        (folder / "model.bin").write_bytes(bytes(500_000))
        os.utime(folder, (time.time() - 3600 * hours,) * 2)
    with FileLock(tmp_path / "ctranslate2-1" / "locked.lock"):
        prune_conversions()
    left = {path.parent.name for path in tmp_path.rglob("model.bin")}
    assert left == {"locked", "kept", "loading"}


@pytest.mark.parametrize("size", ["5 GB", "0", "-1", "nan"])
def test_a_size_that_is_no_positive_number_is_named(size, monkeypatch):
    monkeypatch.setenv("QGEVAL_CACHE_GB", size)
    with pytest.raises(QgevalError, match="QGEVAL_CACHE_GB is"):
        TABLE.save(results(0))
