"""Importing scores that were computed elsewhere."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from django.db import transaction

from annotations.domain.database import batches, digest, listed
from annotations.domain.items.importing.matching import items_of_inputs, match_items
from annotations.domain.items.importing.outcome import Imported, names_found
from annotations.domain.items.importing.pending import CHANGED_MEANWHILE, PendingImport
from annotations.domain.items.scores import (
    UNSIGNED,
    current_metrics,
    info_of,
    rename_uploaded,
    store_scores,
)
from annotations.models import Metric, Project
from qgeval.errors import QgevalError
from qgeval.specs.manifest import MetricInfo, info_by_name
from qgeval.specs.reading import Reading
from qgeval.tables.scores import merge_scores, metric_columns, read_scores
from qgeval.tables.source import Source, TableError, quoted


class PendingScores(PendingImport):
    """A new value replaces an earlier one for the same item, metric and signature."""

    @classmethod
    def of_files(
        cls,
        project: Project,
        sources: Sequence[Source],
        reading: Reading,
        *,
        signed: Mapping[str, MetricInfo],
        directions: Mapping[str, bool],
    ) -> Self:
        notes: Counter[str] = Counter()
        table = merge_scores([read_scores(one, notes=notes, **reading) for one in sources])
        return cls(project, table, notes, signed=signed, directions=directions)

    def __init__(
        self,
        project: Project,
        table: pd.DataFrame,
        notes: Counter[str],
        *,
        signed: Mapping[str, MetricInfo],
        directions: Mapping[str, bool],
    ) -> None:
        names, files = metric_columns(table), ", ".join(table["file"].unique())
        if unknown := sorted(set(directions) - set(names)):
            raise TableError(files, f"has no metric {quoted(unknown[0])}.")
        self._table, self._ids = table, match_items(items_of_inputs(project, table), table)
        existing = {name: info_of(metric) for name, metric in current_metrics(project).items()}
        self._infos: dict[str, MetricInfo] = {}
        for name in names:
            info = signed.get(name) or existing.get(name) or _unsigned(name)
            if name not in signed and info.signature != UNSIGNED:
                cause = f"the project computes {quoted(name)} itself. Rename that column."
                raise TableError(files, cause)
            lower = directions.get(name, info.lower_is_better)
            self._infos[name] = info.model_copy(update={"lower_is_better": lower})
        self._earlier = self._same_metrics(project)
        for name, metric in self._earlier.items():
            replaced = metric.scores.filter(item__in=listed(self._scores(name)))
            notes["earlier scores replaced"] += replaced.count()
        found = names_found(systems=table["system"].unique(), metrics=names)
        count = int(table[names].count().sum())
        outcome = Imported(what="scores", count=count, notes=+notes, found=found)
        super().__init__(project, outcome)

    def load(self, target: Project) -> Iterator[int]:
        for name, info in self._infos.items():
            scores = self._scores(name)
            new = len(scores)
            if target != self.project and name in self._earlier:
                # The hidden metric will take the earlier one's place, so it needs its other scores.
                rows = self._earlier[name].scores.values_list("item", "value", "note")
                scores = {pk: (value, note) for pk, value, note in rows.iterator()} | scores
            for ids in batches(list(scores)) or [[]]:
                part = {pk: scores[pk] for pk in ids}
                with transaction.atomic():
                    store_scores(target, name, info, part)
                yield min(len(ids), new)
                new -= min(len(ids), new)

    def transfer_from(self, hidden: Project) -> None:
        earlier = self._same_metrics(self.project)
        if _versions(earlier) != _versions(self._earlier):
            raise QgevalError(CHANGED_MEANWHILE)
        for name, info in self._infos.items():
            if info.signature != UNSIGNED:
                rename_uploaded(self.project, name)
        replaced = [metric.pk for metric in earlier.values()]
        Metric.objects.filter(pk__in=replaced).update(project=hidden, digest="")
        hidden.metrics.exclude(pk__in=replaced).update(project=self.project)

    def _scores(self, name: str) -> dict[int, tuple[float | None, str]]:
        values = self._table[name].to_numpy()
        given = ~np.isnan(values)
        pairs = zip(self._ids[given].tolist(), values[given].tolist(), strict=True)
        return {pk: (value, "") for pk, value in pairs}

    def _same_metrics(self, project: Project) -> dict[str, Metric]:
        return {
            metric.name: metric
            for metric in project.metrics.filter(name__in=self._infos)
            if metric.digest == digest(self._infos[metric.name].signature)
        }


def _versions(metrics: Mapping[str, Metric]) -> dict[int, object]:
    return {metric.pk: metric.used_at for metric in metrics.values()}


def _unsigned(name: str) -> MetricInfo:
    return info_by_name(name).model_copy(update={"signature": UNSIGNED})
