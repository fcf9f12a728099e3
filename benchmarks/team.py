"""The time of each page and submission of a team whose annotators have 10,000 tasks each.

python -m benchmarks.team [--postgres SERVER_URL] [--tasks N] [--annotators N] [--pairwise]
"""

import argparse
import os
import tempfile
from contextlib import ExitStack

from harness.stack import fresh_database


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", help="a server on which a database may be created")
    parser.add_argument("--tasks", type=int, default=10_000)
    parser.add_argument("--annotators", type=int, default=3)
    parser.add_argument("--pairwise", action="store_true")
    arguments = parser.parse_args()
    with ExitStack() as context:
        os.environ["QGEVAL_HOME"] = context.enter_context(tempfile.TemporaryDirectory())
        if arguments.postgres:
            os.environ["DATABASE_URL"] = context.enter_context(fresh_database(arguments.postgres))
        # Django reads the settings above when it starts, and the tour imports its models.
        from qgeval.site.startup import prepare

        prepare(broker=False)
        from benchmarks.team_tour import TeamTour

        tour = TeamTour(arguments.tasks, arguments.annotators, pairwise=arguments.pairwise)
        print(f"{'':42}{'ms':>6}{'CPU ms':>8}")
        for name, (seconds, cpu_seconds) in tour.run().items():
            print(f"{name:42}{1000 * seconds:6.0f}{1000 * cpu_seconds:8.0f}")


if __name__ == "__main__":
    main()
