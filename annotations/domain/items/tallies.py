"""Each metric's mean by system, kept up to date as scores are stored."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db.models import Count, Sum

from annotations.domain.database import listed
from annotations.models import Metric, ScoreTally
from qgeval.specs.manifest import MetricInfo


@contextmanager
def tallying(metric: Metric, item_ids: list[int]) -> Iterator[None]:
    """Wrap any change to these items' scores, in a transaction with the project locked."""
    rows = {(one.system_id, one.scored, one.note): one for one in metric.tallies.all()}

    def change(system: int, scored: bool, note: str, total: float, count: int) -> None:
        new = ScoreTally(
            metric=metric, system_id=system, scored=scored, note=note, total=0, count=0
        )
        row = rows.setdefault((system, scored, note), new)
        row.count += count
        row.total = row.total + total if row.count else 0

    def add(sign: int) -> None:
        # Grouped by status, and not filtered by it, so that the query starts from the few ids.
        scores = metric.scores.filter(item__in=listed(item_ids))
        groups = scores.values_list("item__status", "item__system", "note").annotate(
            Sum("value", default=0), Count("value"), Count("pk")
        )
        for status, system, note, total, scored, count in groups:
            if status == "kept":
                change(system, True, "", sign * total, sign * scored)
                change(system, False, note, 0, sign * (count - scored))

    add(-1)
    yield
    add(1)
    metric.tallies.all().delete()
    ScoreTally.objects.bulk_create(row for row in rows.values() if row.count)


def summaries(metrics: Mapping[str, Metric], kept: Mapping[str, int]) -> list[dict[str, Any]]:
    """For each metric: its mean by system over kept items, and which scores are missing.

    `kept` is each system's number of kept items.
    """
    summary: dict[int, dict[str, Any]] = {
        metric.pk: MetricInfo.model_validate(metric.info).model_dump()
        | {"name": name, "scored": 0, "means": {}, "counts": {}}
        | {"missing": Counter(), "unscored": Counter(kept)}
        for name, metric in metrics.items()
    }
    tallies = ScoreTally.objects.filter(metric__in=summary).select_related("system")
    for tally in tallies.order_by("system"):
        entry, system = summary[tally.metric_id], tally.system.name
        entry["unscored"][system] -= tally.count
        if tally.scored:
            entry["means"][system] = tally.total / tally.count
            entry["counts"][system] = tally.count
            entry["scored"] += tally.count
        else:
            entry["missing"][tally.note] += tally.count
    return [entry | {"unscored": +entry["unscored"]} for entry in summary.values()]
