"""The database's means are those of the responses that every other result is made from."""

from collections import defaultdict
from itertools import cycle
from statistics import fmean

import pytest

from annotations.domain.rating import exclusions
from annotations.domain.rating.responses import read_responses
from annotations.domain.results.mean_ratings import mean_ratings
from qgeval.responses.numeric import CANNOT_JUDGE
from qgeval.tables.records import Reason
from tests.bot import Bot, items_table


def test_only_the_ratings_that_count_are_averaged(owner, launched):
    items = items_table(4)
    items.loc[1, "question"] = items.loc[0, "question"]
    study = launched(items, criteria=["fluency"], ratings_per_item=4, repeats=1, attention_checks=1)
    values = cycle([1, 5, CANNOT_JUDGE, 2, 4, 4, 3])
    raters = [Bot(study).start() for _ in range(4)]
    for bot in raters[:3]:
        bot.finish(lambda _: next(values))
    raters[3].rate(5)
    exclusions.exclude_rater(owner, study.raters.get(number=1), reason="Careless")

    responses = list(read_responses(study))
    assert {Reason.CANNOT_JUDGE, Reason.REPEAT, Reason.CHECK} <= {one.reason for one in responses}
    ratings = defaultdict(list)
    for response in responses:
        for item_id in response.task.item_ids if response.counts else ():
            ratings[item_id].append(response.value)
    expected = {item_id: fmean(own) for item_id, own in ratings.items()}
    assert len(expected) == 8
    assert dict(mean_ratings(study, "fluency")) == pytest.approx(expected)
