"""Behind PgBouncer in transaction mode, many clients take turns on one server connection."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from harness.crowd import Rater, questions_table
from harness.stack import Stack, free_port, fresh_database, wait_until
from qgeval.site.ports import answers

SERVER = os.environ.get("QGEVAL_TEST_DATABASE_URL")
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
SETTINGS = """
[databases]
pooled = host={url.hostname} port={url.port} user={url.username} dbname={name} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
; Nothing that a session sets outlasts its transaction, however the turns happen to fall.
server_reset_query_always = 1
"""


@contextmanager
def pgbouncer(database, folder):
    url, port = urlsplit(database), free_port()
    password = f"password={url.password}" if url.password else ""
    settings = folder / "pgbouncer.ini"
    settings.write_text(SETTINGS.format(url=url, name=url.path[1:], password=password, port=port))
    # It refuses to run as root.
    user = ["--user", "nobody"] if os.geteuid() == 0 else []
    with subprocess.Popen([PGBOUNCER, "--quiet", *user, settings]) as process:
        try:
            wait_until(lambda: answers("127.0.0.1", port), seconds=20)
            yield f"postgres://anyone@127.0.0.1:{port}/pooled"
        finally:
            process.terminate()


async def do_workload(port, link):
    rater = Rater(port)
    await rater.join(link)
    for number in range(1, rater.length + 1):
        await rater.rate(number)
    await rater.finish()
    rater.close()


@pytest.mark.skipif(not (SERVER and PGBOUNCER), reason="needs PostgreSQL and PgBouncer")
def test_raters_finish_a_study_and_it_is_exported(tmp_path):
    async def crowd():
        await asyncio.gather(*(do_workload(stack.port, study["link"]) for _ in range(4)))

    with fresh_database(SERVER) as database, pgbouncer(database, tmp_path) as pooled:
        stack = Stack(tmp_path, DATABASE_URL=pooled)
        study = stack.launch(questions_table(20), ratings_per_item=2, questions_per_rater=10)
        with stack.serving_pages():
            asyncio.run(crowd())
        stack.run("study", "export", study["id"], "--out", "data")
    design = json.loads((tmp_path / "data/study.json").read_text())["design"]
    assert (design["ratings_counting"], design["ratings_not_counting"]) == (200, {})
