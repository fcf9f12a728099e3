"""Importing questions, beside Pearmut: whole commands, and the import alone within them.

    python -m benchmarks.import_speed --pearmut PYTHON_WITH_PEARMUT --postgres SERVER_URL

The public QGEval items are repeated, with new ids and passages. Each figure is the median of runs
into an empty instance, in seconds on the clock and of the command's own CPU. The import alone is
the command less the same command on a file of one question.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rating_speed import RATERS
from harness.stack import Stack, fresh_database


def repeated_items(data, count):
    items = pd.read_csv(data / "qgeval/items.csv", dtype=str, keep_default_na=False)
    copies = (
        items.assign(input_id=items["input_id"] + f"-{n}", context=items["context"] + f" ({n})")
        for n in range(-(-count // len(items)))
    )
    return pd.concat(copies)[:count]


def timed(run):
    def now():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    started = now()
    run()
    return now() - started


def qgeval_seconds(items, postgres=""):
    with ExitStack() as context:
        database = context.enter_context(fresh_database(postgres)) if postgres else ""
        stack = Stack(context.enter_context(tempfile.TemporaryDirectory()), DATABASE_URL=database)
        items.to_csv(stack.folder / "items.csv", index=False)
        stack.run("project", "create", "Speed")
        return timed(lambda: stack.run("project", "import", 1, "items", "items.csv"))


def pearmut_seconds(items, python, named):
    """It makes up a name for each rater unless they are `named`, and that is most of its time."""
    rows = [[{"src": row.context, "tgt": {row.system: row.question}}] for row in items.itertuples()]
    tasks = [rows[start::RATERS] for start in range(min(RATERS, len(rows)))]
    info = {"assignment": "task-based", "protocol": "DA"}
    if named:
        info["users"] = [f"rater{number}" for number in range(len(tasks))]
    with tempfile.TemporaryDirectory() as folder:
        campaign = {"campaign_id": "speed", "info": info, "data": tasks}
        Path(folder, "campaign.json").write_text(json.dumps(campaign))
        add = [Path(python).with_name("pearmut"), "add", "campaign.json"]
        options = {"cwd": folder, "env": os.environ | {"PEARMUT_ROOT": folder}}
        return timed(lambda: subprocess.run(add, check=True, capture_output=True, **options))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default="../shared/data")
    parser.add_argument("--pearmut", help="a Python 3.12 that has Pearmut installed")
    parser.add_argument("--postgres", help="a server on which a database may be created")
    parser.add_argument("--questions", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    # Installed packages come compiled; a checkout's modules are compiled by their first run.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    tools = {"SQLite": qgeval_seconds}
    if arguments.postgres:
        tools["PostgreSQL"] = partial(qgeval_seconds, postgres=arguments.postgres)
    if arguments.pearmut:
        pearmut = partial(pearmut_seconds, python=arguments.pearmut)
        tools[f"Pearmut, naming {RATERS} raters itself"] = partial(pearmut, named=False)
        tools["Pearmut, given the raters' names"] = partial(pearmut, named=True)
    start_up = {}
    for count in (1, *arguments.questions):
        items = repeated_items(arguments.data, count)
        # In turns, so that a busy spell falls on all alike.
        runs = [[measure(items) for measure in tools.values()] for _ in range(arguments.runs)]
        for name, whole in zip(tools, np.median(runs, axis=0), strict=True):
            alone = whole - start_up.setdefault(name, whole)
            print(
                f"{count:>7,}  {name:34} command {whole[0]:5.2f} s, CPU {whole[1]:5.2f} s;"
                f"  alone {alone[0]:5.2f} s, CPU {alone[1]:5.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
