"""A section's figure, which is drawn only when a format needs it."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure as Drawing

from qgeval.reports.charts import render
from qgeval.reports.document import Figure
from qgeval.reports.results import Results


def figure(results: Results, name: str, title: str, draw: Callable[[], Drawing]) -> Figure:
    title = results.reword(title)
    return Figure(name, title, partial(render, draw, title, results.warning))
