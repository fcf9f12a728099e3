"""500 raters arrive within ten seconds, then rate at a human pace until the study is complete.

python -m benchmarks.rating_load [--postgres SERVER_URL]
"""

import argparse
import asyncio
import tempfile
import time
from contextlib import ExitStack
from random import Random

import numpy as np
import pandas as pd

from harness.crowd import Rater, questions_table
from harness.stack import Stack, fresh_database

RATERS, ARRIVAL_SECONDS, RATINGS_PER_ITEM, WORKLOAD = 500, 10, 4, 10
# Quicker than people read and rate, so the load is on the heavy side.
READING_SECONDS, RATING_SECONDS = (1, 3), (3, 9)


async def take_part(port, link, rng):
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    rater = Rater(port)
    await rater.join(link, lambda: asyncio.sleep(rng.uniform(*READING_SECONDS)))
    joining = len(rater.seconds)
    for number in range(1, rater.length + 1):
        await asyncio.sleep(rng.uniform(*RATING_SECONDS))
        await rater.rate(number)
    await rater.finish()
    rater.close()
    return rater.seconds[:joining], rater.seconds[joining:]


async def crowd(port, link):
    raters = (take_part(port, link, Random(seed)) for seed in range(RATERS))
    return await asyncio.gather(*raters, return_exceptions=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", help="a server on which a database may be created")
    postgres = parser.parse_args().postgres
    with ExitStack() as context:
        database = context.enter_context(fresh_database(postgres)) if postgres else ""
        stack = Stack(context.enter_context(tempfile.TemporaryDirectory()), DATABASE_URL=database)
        items = questions_table(RATERS * WORKLOAD // RATINGS_PER_ITEM)
        design = {"ratings_per_item": RATINGS_PER_ITEM, "questions_per_rater": WORKLOAD}
        study = stack.launch(items, attention_checks=2, **design)
        with stack.serving():
            # The workers are still importing when the web server first answers.
            time.sleep(10)
            results = asyncio.run(crowd(stack.port, study["link"]))
        stack.run("study", "export", study["id"], "--out", "export")
        ratings = pd.read_csv(stack.folder / "export/ratings.csv", low_memory=False)

    errors = [result for result in results if isinstance(result, BaseException)]
    print(f"{len(errors)} raters met an error", *errors[:3])
    joining, rating = (
        np.concatenate(part) for part in zip(*(r for r in results if r not in errors), strict=True)
    )
    for name, seconds in (
        ("joining", joining),
        ("rating", rating),
        ("all", np.r_[joining, rating]),
    ):
        middle, high = np.percentile(seconds, [50, 95]) * 1000
        print(f"{name}: {len(seconds):,} requests, median {middle:.0f} ms, p95 {high:.0f} ms")
    counts = (
        ratings[ratings["counts"]].groupby(["input_id", "system", "criterion"])["rater"].nunique()
    )
    exact = (counts == RATINGS_PER_ITEM).groupby(["input_id", "system"]).all().sum()
    print(f"{exact:,} of {len(items):,} items have exactly {RATINGS_PER_ITEM} ratings")


if __name__ == "__main__":
    main()
