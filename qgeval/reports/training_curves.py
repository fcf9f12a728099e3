"""A training run's validation figures at each epoch, drawn as in Galhoz's Figure 5.1."""

from collections.abc import Iterable
from functools import partial
from math import ceil
from typing import Protocol

from matplotlib.figure import Figure

from qgeval.reports.charts import ACCENT, WARM, render
from qgeval.specs.training_figures import VALIDATION, figure_title

_COLUMNS = 3
# Inches.
_PANEL_WIDTH, _PANEL_HEIGHT, _LEAST_WIDTH = 2.3, 1.8, 4.6


class CurvePoint(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def step(self) -> int: ...
    @property
    def epoch(self) -> float: ...
    @property
    def value(self) -> float: ...


def draw_curves(points: Iterable[CurvePoint], best_step: int | None) -> bytes:
    """A PDF, of points in the order of their steps. A run under way has no `best_step`."""
    curves: dict[str, list[CurvePoint]] = {}
    for point in points:
        if point.name.startswith(VALIDATION):
            curves.setdefault(point.name.removeprefix(VALIDATION), []).append(point)
    title = "Validation by epoch" + (" (dashed: the model kept)" if best_step else "")
    return render(partial(_figure, curves, best_step), title, "", ["pdf"])["pdf"]


def _figure(curves: dict[str, list[CurvePoint]], best_step: int | None) -> Figure:
    """A panel for each figure, since their scales differ. Epoch 0 is the starting model."""
    rows = max(1, ceil(len(curves) / _COLUMNS))
    columns = ceil(len(curves) / rows)
    size = max(_LEAST_WIDTH, _PANEL_WIDTH * columns), 0.4 + _PANEL_HEIGHT * rows
    figure = Figure(size)
    for place, (name, curve) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        for point in curve:
            if point.step == best_step:
                axes.axvline(point.epoch, color=WARM, linestyle="--", linewidth=1)
        epochs, values = [point.epoch for point in curve], [point.value for point in curve]
        axes.plot(epochs, values, color=ACCENT, marker="o", markersize=3.5, linewidth=1.4)
        axes.set_title(figure_title(name), size=9, loc="left")
        axes.set_xlabel("Epoch")
        axes.locator_params(axis="x", nbins=5, integer=True)
        axes.locator_params(axis="y", nbins=4)
        axes.ticklabel_format(useOffset=False)
        axes.grid(axis="y")
    return figure
