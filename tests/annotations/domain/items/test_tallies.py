from collections import Counter
from importlib import import_module
from random import Random

import pandas as pd
import pytest
from django.apps import apps

from annotations.domain.items import scores
from annotations.models import Item, Score, ScoreTally
from qgeval.specs.manifest import MetricInfo


@pytest.mark.parametrize("seed", range(5))
def test_running_totals_equal_a_recount_after_any_rescoring(project, add_items, seed):
    add_items()
    rng, ids = Random(seed), list(Item.objects.values_list("pk", flat=True))
    Item.objects.filter(pk__in=rng.sample(ids, 2)).update(status="dropped")
    for _ in range(6):
        cells = [(rng.random(), ""), (rng.random(), "cut"), (None, "empty"), (None, "")]
        chosen = rng.sample(ids, rng.randint(1, len(ids)))
        scores.store_scores(project, "m", MetricInfo(), {pk: rng.choice(cells) for pk in chosen})
    kept = Score.objects.filter(item__status="kept")
    table = pd.DataFrame(kept.values("item__system__name", "value", "note"))
    means = table.dropna().groupby("item__system__name")["value"].mean().to_dict()
    expected = pytest.approx(means), table["value"].count(), Counter(table[table.value.isna()].note)

    def summary():
        (found,) = scores.score_summary(project)
        return found["means"], found["scored"], found["missing"]

    assert summary() == expected
    ScoreTally.objects.all().delete()
    import_module("annotations.migrations.0003_tally_scores").tally_scores(apps, None)
    assert summary() == expected
