"""Keeping the references' scores against themselves out of what a metric learns from."""

from collections.abc import Sequence

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.reports.sources import Sources
from qgeval.reports.wording import listed
from qgeval.specs.metrics import METRICS
from qgeval.tables.records import Item
from qgeval.tables.references import reference_systems_among


def without_self_scored(
    rows: pd.DataFrame,
    sources: Sources,
    items: list[Item],
    metrics: Sequence[str] | None,
    notes: list[str],
) -> pd.DataFrame:
    """Leave out the references' rows, if one of the metrics compares them with themselves.

    Emptying those scores would not do: the predictor would learn from the gaps instead.
    """
    given = sources.manifest.metrics
    names = list(given) if metrics is None else metrics
    systems: set[str] = set()
    if set(names) & set(sources.references.metrics):
        systems.update(sources.references.systems)
    computed = [METRICS[name] for name in names if name in METRICS and name not in given]
    if any("reference" in metric.needs for metric in computed):
        systems.update(reference_systems_among(items))
    is_reference = rows["system"].isin(systems)
    if not is_reference.any():
        return rows
    notes.append(
        f"Left out the questions of {listed(sorted(systems))}: they are the references, and a "
        "metric would compare them with themselves."
    )
    if is_reference.all():
        raise QgevalError("Only the references are rated. Choose metrics that need no reference.")
    return rows[~is_reference]
