"""Times every page, API endpoint, button, import and export, in projects of three sizes.

python -m benchmarks.everywhere [--items 3000 30000 300000] [--postgres SERVER_URL]
python -m benchmarks.everywhere --cpu [PART ...]

Requests go through the whole of Django, without a socket. Jobs are run and timed afterwards.
`--cpu` measures other things, in CPU time: a study of each task and kind from design to report,
corrections, and reading other tools' exports.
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


def measure(count, postgres, parts):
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
        if parts is not None:
            return measure_cpu(count, Path(home), parts)
        from benchmarks.tour import tour

        return tour(count, Path(home))


def measure_cpu(count, home, parts):
    from benchmarks.kinds_tour import DESIGNS, KindsTour
    from benchmarks.project_tours import CorrectionsTour, OtherToolsTour

    tours = dict.fromkeys(DESIGNS, KindsTour)
    tours |= {"corrections": CorrectionsTour, "other tools": OtherToolsTour}
    times = {}
    for part in parts or tours:
        tour = tours[part](count, home, part)
        tour.run()
        times |= tour.times
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    parser.add_argument("--postgres", help="a server on which a database may be created")
    parser.add_argument("--cpu", nargs="*", metavar="PART", help="such as pairwise, or else all")
    arguments = parser.parse_args()
    columns = {}
    for count in arguments.items:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            measuring = pool.submit(measure, count, arguments.postgres, arguments.cpu)
            columns[count] = measuring.result()
    table = pd.DataFrame(columns) * 1000
    for kind, rows in table.groupby(level=0):
        print(f"\n{kind}: {len(rows)}, in milliseconds")
        print(rows.droplevel(0).sort_values(count, ascending=False).round().to_string())


if __name__ == "__main__":
    main()
