"""What the sections share."""

import re
from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure as Drawing

from qgeval.reports.charts import render
from qgeval.reports.document import Figure
from qgeval.reports.results import Results


def figure(results: Results, name: str, title: str, draw: Callable[[], Drawing]) -> Figure:
    title = results.reword(title)
    return Figure(name, title, partial(render, draw, title, results.warning))


def file_name(kind: str, names: list[str], name: str) -> str:
    """Safe on any disk, and numbered so that names which look alike there stay apart."""
    letters = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40]
    return f"{kind}-{names.index(name) + 1}-{letters}".rstrip("-")
