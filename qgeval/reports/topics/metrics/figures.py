"""The figures on metrics."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from qgeval.analysis.coefficients import Paired
from qgeval.analysis.data import LEVELS
from qgeval.remembering import remembered
from qgeval.reports import charts
from qgeval.reports.document import (
    Block,
    Figure,
    Gallery,
    file_name,
    with_notes,
)
from qgeval.reports.layout import figure
from qgeval.reports.results import Results
from qgeval.reports.topics.metrics.captions import LEVEL_PHRASES, metric_caveats
from qgeval.reports.topics.metrics.references import (
    judged_correlations,
    judged_dataset,
)

# A figure of more metrics than this cannot be read.
MOST_DRAWN = 24


def matrices(results: Results) -> Iterator[Block]:
    coefficient, figures = results.settings.coefficient, []
    for matrix, title in (("criterion", "Criteria"), ("reward", "Rewards"), ("metric", "Metrics")):
        rows = results.select("matrices", matrix=matrix, coefficient=coefficient)
        if matrix != "criterion":
            drawn = _drawn_metrics(results)
            rows = rows[rows["first"].isin(drawn) & rows["second"].isin(drawn)]
        if len(rows):
            values = _spread(rows, "second", "first", "estimate")
            if matrix == "criterion":
                values = values.rename(index=results.spoken, columns=results.spoken)
            draw = partial(charts.heat_map, values, blank_above=True)
            figures.append(figure(results, f"matrix-{matrix}", f"{title} against each other", draw))
    if figures:
        caption = f"{coefficient.title()} correlation over all questions.{metric_caveats(results)}"
        if len(results.dataset.scores) > MOST_DRAWN:
            caption += f" Only the best {MOST_DRAWN} metrics are drawn."
        yield Gallery(caption, figures, wide=True)


def heat_maps(results: Results) -> Gallery:
    coefficient, figures, notes = results.settings.coefficient, [], []
    for level in LEVELS:
        rows = judged_correlations(results, level=level, coefficient=coefficient)
        rows = rows[rows["metric"].isin(_drawn_metrics(results))]
        values = _spread(rows, "metric", "criterion", "estimate").rename(columns=results.spoken)
        notes += list(rows.loc[rows["estimate"].isna() | (level == "system"), "note"])
        if level == "item" or values.notna().any(axis=None):
            draw = partial(charts.heat_map, values, values == values.max())
            title = f"{coefficient.title()} {LEVEL_PHRASES[level]}"
            figures.append(figure(results, f"heat-map-{level}", title, draw))
    caption = "Metrics against mean ratings. The highest in each column is bold." + metric_caveats(
        results
    )
    return Gallery(with_notes(caption, notes), figures, wide=len(results.criteria) > 8)


def interval_figure(results: Results, criterion: str) -> Figure:
    coefficient = results.settings.coefficient
    cell = {"criterion": criterion, "level": "item"}
    ranked = results.select("best_metrics", coefficient=coefficient, **cell)
    ranked = ranked.head(MOST_DRAWN)
    rows = judged_correlations(results, coefficient=coefficient, **cell).set_index("metric")
    ceiling = results.select("ceilings", **cell)["estimate"].iloc[0]
    draw = partial(
        charts.interval_plot,
        list(ranked["metric"]),
        rows.loc[ranked["metric"], ["estimate", "low", "high"]].to_numpy(np.float64),
        list(ranked["ties_for_best"]),
        coefficient.title(),
        ceiling if coefficient == "pearson" else np.nan,
    )
    return figure(
        results, file_name("metrics", results.criteria, criterion), results.heading(criterion), draw
    )


def scatter_figure(results: Results, criterion: str, metric: str) -> Figure:
    dataset = judged_dataset(results.sources, results.dataset)
    rated = dataset.ratings[criterion]
    paired = Paired.complete(dataset.scores[metric], rated.item_means, dataset.design)
    x = -paired.x if results.manifest.metrics[metric].lower_is_better else paired.x
    span, label = rated.high - rated.low, results.mean_of(criterion)
    draw = partial(charts.scatter_plot, x, paired.y, metric, span, label)
    return figure(
        results, file_name("scatter", results.criteria, criterion), results.heading(criterion), draw
    )


@remembered
def _drawn_metrics(results: Results) -> list[str]:
    """Those that correlate best with some criterion."""
    rows = judged_correlations(results, level="item", coefficient=results.settings.coefficient)
    places = rows.groupby("criterion")["estimate"].rank(ascending=False)
    best_places = places.groupby(rows["metric"]).min().sort_values(kind="stable")
    return list(best_places.index[:MOST_DRAWN])


def _spread(rows: pd.DataFrame, down: str, across: str, value: str) -> pd.DataFrame:
    spread = rows.pivot(index=down, columns=across, values=value)
    return spread.reindex(index=rows[down].unique(), columns=rows[across].unique())
