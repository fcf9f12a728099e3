"""Times every page, API endpoint, button, import and export, in projects of three sizes.

python -m benchmarks.everywhere [--items 3000 30000 300000] [--postgres SERVER_URL]

Requests go through the whole of Django, without a socket. Jobs are run and timed afterwards.
"""

import argparse
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from harness.stack import fresh_database


def measure(count, postgres):
    with ExitStack() as context:
        home = context.enter_context(tempfile.TemporaryDirectory())
        os.environ |= {
            "QGEVAL_HOME": home,
            "DJANGO_SETTINGS_MODULE": "qgeval.site.settings",
            "DATABASE_URL": context.enter_context(fresh_database(postgres)) if postgres else "",
        }
        # Django reads its settings once, so it is imported only now.
        from qgeval.site.startup import prepare

        prepare()
        from benchmarks.tour import tour

        return tour(count, Path(home))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    parser.add_argument("--postgres", help="a server on which a database may be created")
    arguments = parser.parse_args()
    columns = {}
    for count in arguments.items:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            columns[count] = pool.submit(measure, count, arguments.postgres).result()
    table = pd.DataFrame(columns) * 1000
    for kind, rows in table.groupby(level=0):
        print(f"\n{kind}: {len(rows)}, in milliseconds")
        print(rows.droplevel(0).sort_values(count, ascending=False).round().to_string())


if __name__ == "__main__":
    main()
