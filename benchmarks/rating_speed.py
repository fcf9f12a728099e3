"""Rating cycles a second beside Pearmut: store five ratings, get the next question.

python -m benchmarks.rating_speed --pearmut PYTHON_WITH_PEARMUT --postgres SERVER_URL
"""

import argparse
import asyncio
import json
import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from harness.crowd import CRITERIA, Connection, Rater, questions_table
from harness.stack import Stack, free_port, fresh_database
from qgeval.site.ports import answers

RATERS, WORKLOAD, SPELLS = 32, 90, 3
# The first cycles are not timed, since both servers load templates and data on first use.
WARM_UP = 6
LARGEST_FOR_PEARMUT = 30_000


async def cycles_a_second(raters):
    """The median over equal spells, in which all the raters work without pause."""

    async def work(rater, numbers):
        for number in numbers:
            await rater.rate(number)

    await asyncio.gather(*(work(rater, range(1, WARM_UP + 1)) for rater in raters))
    length = (min(rater.length for rater in raters) - WARM_UP) // SPELLS
    rates = []
    for first in range(WARM_UP + 1, WARM_UP + 1 + SPELLS * length, length):
        started = time.perf_counter()
        await asyncio.gather(*(work(rater, range(first, first + length)) for rater in raters))
        rates.append(len(raters) * length / (time.perf_counter() - started))
    for rater in raters:
        rater.close()
    return median(rates)


def qgeval_rate(items, postgres=None):
    async def run(port, link):
        raters = [Rater(port) for _ in range(RATERS)]
        await asyncio.gather(*(rater.join(link) for rater in raters))
        return await cycles_a_second(raters)

    with ExitStack() as context:
        database = context.enter_context(fresh_database(postgres)) if postgres else ""
        stack = Stack(context.enter_context(tempfile.TemporaryDirectory()), DATABASE_URL=database)
        study = stack.launch(items, ratings_per_item=1, questions_per_rater=WORKLOAD)
        context.enter_context(stack.serving())
        # The workers are still importing when the web server first answers.
        time.sleep(10)
        return asyncio.run(run(stack.port, study["link"]))


class PearmutRater(Connection):
    length = WORKLOAD

    def __init__(self, port, user):
        super().__init__(port)
        self.who = {"campaign_id": "speed", "user_id": user}

    async def rate(self, number):
        sliders = dict.fromkeys(CRITERIA, 1 + number % 5)
        payload = {"annotation": [{"system": {"sliders": sliders}}]}
        answer = self.who | {"item_i": number - 1, "payload": payload}
        await self.send("/log-response", json.dumps(answer), "application/json")
        _, item = await self.send("/get-next-item", json.dumps(self.who), "application/json")
        assert number == self.length or "harbour" in item


def pearmut_rate(items, python):
    """The same workloads as a task-based campaign, its cheapest kind."""
    rows = [[{"src": row.context, "tgt": {"system": row.question}}] for row in items.itertuples()]
    sliders = [{"name": name, "min": 1, "max": 5, "step": 1} for name in CRITERIA]
    tasks = [rows[start : start + WORKLOAD] for start in range(0, len(rows), WORKLOAD)]
    users = [f"rater{number}" for number in range(len(tasks))]
    info = {"assignment": "task-based", "protocol": "DA", "sliders": sliders, "users": users}
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        campaign = {"campaign_id": "speed", "info": info, "data": tasks}
        Path(folder, "campaign.json").write_text(json.dumps(campaign))
        options = {"cwd": folder, "env": os.environ | {"PEARMUT_ROOT": folder}}
        add = [Path(python).with_name("pearmut"), "add", "campaign.json"]
        subprocess.run(add, check=True, stdout=subprocess.DEVNULL, **options)
        # Its own launcher would listen on every interface.
        serve = f"-m uvicorn pearmut.app:app --host 127.0.0.1 --port {port} --log-level warning"
        with subprocess.Popen([python, *serve.split()], **options) as server:
            try:
                while not answers("127.0.0.1", port) and server.poll() is None:
                    time.sleep(0.2)
                return asyncio.run(cycles_a_second([PearmutRater(port, u) for u in users[:RATERS]]))
            finally:
                server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pearmut", help="a Python 3.12 that has Pearmut installed")
    parser.add_argument("--postgres", help="a server on which a database may be created")
    parser.add_argument("--questions", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    arguments = parser.parse_args()
    for count in arguments.questions:
        items = questions_table(count)
        rates = {"SQLite": qgeval_rate(items)}
        if arguments.postgres:
            rates["PostgreSQL"] = qgeval_rate(items, arguments.postgres)
        if arguments.pearmut and count <= LARGEST_FOR_PEARMUT:
            rates["Pearmut"] = pearmut_rate(items, arguments.pearmut)
        print(
            f"{count:,} questions:",
            ", ".join(f"{k} {v:.0f}/s" for k, v in rates.items()),
            flush=True,
        )


if __name__ == "__main__":
    main()
