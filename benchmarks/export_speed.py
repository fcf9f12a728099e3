"""Exports through a real web server, and how long the imports before them held up a writer.

    python -m benchmarks.export_speed [--items 3000 30000 300000]

On SQLite. Each study has five criteria and three metrics; one was hosted, the other imported.
"""

import argparse
import multiprocessing
import os
import sqlite3
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import httpx
import psutil

from harness.stack import Stack


def build(count, environment, folder):
    """Returns an API token, and the studies' ids by their state."""
    os.environ |= environment
    # Django reads its settings once, so it is imported only now.
    from qgeval.site.startup import prepare

    prepare()
    from django.db import connection

    from annotations.domain.accounts.users import issue_token, operator
    from benchmarks.large_project import build_project

    waits, database = [0.0], connection.settings_dict["NAME"]

    def write_like_a_rater():
        writer = sqlite3.connect(database, timeout=60, isolation_level=None)
        while True:
            started = time.perf_counter()
            writer.executescript("BEGIN IMMEDIATE; COMMIT")
            waits.append(time.perf_counter() - started)
            time.sleep(0.05)

    def note(what, seconds):
        time.sleep(0.2)
        print(
            f"{count:>7,}  {what:16} {seconds:5.2f} s; longest wait {max(waits):.2f} s", flush=True
        )
        waits[:] = [0.0]

    threading.Thread(target=write_like_a_rater, daemon=True).start()
    project = build_project(operator(), count, folder, note)
    studies = project.studies.exclude(state="draft").values_list("state", "pk")
    return issue_token(operator()), dict(studies)


def download(client, path, server):
    """Seconds to the first byte and to the last, the server's CPU, and the memory it added."""
    processes = [server, *server.children(recursive=True)]

    def memory():
        return sum(process.memory_info().rss for process in processes) / 1e6

    def cpu():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    idle, used, started = memory(), cpu(), time.perf_counter()
    with client.stream("GET", path) as response:
        seen = [(time.perf_counter(), memory()) for _ in response.raise_for_status().iter_raw()]
    (first, *_, last), sizes = zip(*seen, strict=True)
    return first - started, last - started, cpu() - used, max(sizes) - idle


def measure(count, folder):
    stack = Stack(folder, DATABASE_URL="", QGEVAL_WEB_WORKERS="1")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        token, studies = pool.submit(build, count, stack.environment, folder).result()
    options = {"headers": {"Authorization": f"Token {token}"}, "timeout": 600}
    options["transport"] = httpx.HTTPTransport(retries=8)
    with stack.serving("web", ready="") as server, httpx.Client(**options) as client:
        client.get(f"{stack.url}/api/projects/").raise_for_status()
        for state, pk in studies.items():
            path = f"{stack.url}/api/studies/{pk}/export/"
            first, last, cpu, memory = download(client, path, psutil.Process(server.pid))
            print(
                f"{count:>7,}  export {'imported' if state == 'imported' else 'hosted':9} "
                f"{last:5.2f} s; first byte {first * 1000:.0f} ms, CPU {cpu:.2f} s, "
                f"memory +{memory:.0f} MB",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    for count in parser.parse_args().items:
        with tempfile.TemporaryDirectory() as folder:
            measure(count, Path(folder))


if __name__ == "__main__":
    main()
