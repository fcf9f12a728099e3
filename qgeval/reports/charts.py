"""Drawing. Colours run from orange through white to blue, which colour-blind readers tell apart."""

import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.patches import Patch
from matplotlib.text import Text

from qgeval.analysis.data import Floats
from qgeval.reports.document import FigureFormat
from qgeval.reports.fonts import FONT, fallback_for
from qgeval.reports.wording import number
from qgeval.text.scripts import is_right_to_left

INK, MUTED, LINE, ACCENT, WARM = "#1c2430", "#566173", "#dde2ea", "#1f5fa8", "#b35806"
_DIVERGING = LinearSegmentedColormap.from_list("", [WARM, "#f1b26b", "#f2f2f2", "#8db9e2", ACCENT])
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": LINE,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": LINE,
    "xtick.color": MUTED,
    "ytick.labelcolor": INK,
    "ytick.major.size": 0,
    "xtick.major.size": 0,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "qgeval",
}
# Inches.
_WIDTH, _ROW, _EDGE = 4.6, 0.22, 0.04
_LONGEST_LABEL = 32
_MOST_DOTS = 2000
# Matplotlib's settings are global.
_DRAWING = threading.Lock()


def render(
    draw: Callable[[], Figure], title: str, warning: str, formats: Sequence[FigureFormat]
) -> dict[FigureFormat, bytes]:
    with _DRAWING, style.context(["default", _STYLE]), warnings.catch_warnings():
        # A name in a script that no font has shows as boxes here, and in full in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = draw()
        top = 1 - _EDGE / figure.get_figheight()
        figure.suptitle(textwrap.fill(title, 50), x=0.01, y=top, ha="left", weight="bold", size=10)
        if warning:
            figure.supxlabel(warning, x=0.01, ha="left", size=8, color="#8a5a00")
        _add_fonts(figure)
        # Laid out once, since a figure that has a layout engine is drawn twice for each file.
        TightLayoutEngine(pad=0.5).execute(figure)
        return {format: _saved(figure, format) for format in formats}


def _saved(figure: Figure, format: FigureFormat) -> bytes:
    file = BytesIO()
    undated = {"Date" if format == "svg" else "CreationDate": None}
    figure.savefig(file, format=format, dpi=150, metadata=undated)
    return file.getvalue()


def _add_fonts(figure: Figure) -> None:
    texts = figure.findobj(Text)
    if families := fallback_for("".join(text.get_text() for text in texts)).families:
        for text in texts:
            text.set_fontfamily([FONT, *families])


def heat_map(
    values: pd.DataFrame, bold: pd.DataFrame | None = None, *, blank_above: bool = False
) -> Figure:
    rows, columns = values.shape
    margin = 0.075 * max(len(_short(name)) for name in values.index)
    slant = 0.045 * max(len(_short(name)) for name in values.columns)
    axes = _axes(max(_WIDTH, 1 + margin + 0.46 * columns), 0.9 + slant + _ROW * 1.1 * rows)
    cells = values.to_numpy(np.float64)
    # The darkest colours are left out, so that every figure can be read.
    axes.pcolormesh(cells, cmap=_DIVERGING, vmin=-1.4, vmax=1.4, edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(cells):
        if blank_above and column > row:
            continue
        axes.text(
            column + 0.5,
            row + 0.53,
            number(value),
            ha="center",
            va="center",
            size=8,
            weight="bold" if bold is not None and bold.iat[row, column] else "normal",
            in_layout=False,
        )
    labels = map(_short, values.columns)
    axes.set_xticks(
        np.arange(columns) + 0.5, labels, rotation=35, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(np.arange(rows) + 0.5, map(_short, values.index))
    axes.tick_params(labelcolor=INK)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return _figure(axes)


def interval_plot(
    names: Sequence[str], values: Floats, filled: Sequence[bool], label: str, line: float = np.nan
) -> Figure:
    """`values` has a row for each name: estimate, low, high."""
    axes = _rows_axes(names, 1.0)
    place = np.arange(len(names))
    axes.hlines(place, values[:, 1], values[:, 2], color=ACCENT, linewidth=1.4)
    faces = [ACCENT if solid else "white" for solid in filled]
    axes.scatter(values[:, 0], place, s=26, c=faces, edgecolors=ACCENT, zorder=3, clip_on=False)
    if np.isfinite(line):
        axes.axvline(line, color=WARM, linestyle="--", linewidth=1)
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlabel(label)
    axes.grid(axis="x")
    return _figure(axes)


def likert_bars(shares: pd.DataFrame) -> Figure:
    """A row for each name and a column for each scale point, centred on the scale's middle."""
    points = shares.shape[1]
    axes = _rows_axes(list(shares.index), 1.2)
    widths = 100 * shares.to_numpy(np.float64)
    below = widths[:, : points // 2].sum(axis=1) + widths[:, points // 2] * (points % 2) / 2
    lefts = widths.cumsum(axis=1) - widths - below[:, None]
    colours = _DIVERGING(np.linspace(0, 1, points))
    if points % 2:
        colours[points // 2] = (0.78, 0.8, 0.83, 1)
    for point, colour in enumerate(colours):
        left = lefts[:, point]
        axes.hlines(range(len(left)), left, left + widths[:, point], colors=[colour], linewidth=11)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(lambda value, _: f"{abs(value):.0f}%")
    axes.grid(axis="x")
    keys = [Patch(color=colour, label=name) for name, colour in zip(shares, colours, strict=True)]
    axes.legend(
        handles=keys,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=points,
        fontsize=8,
        handlelength=0.9,
        handletextpad=0.3,
        columnspacing=0.5,
        borderaxespad=0,
    )
    return _figure(axes)


def scatter_plot(x: Floats, y: Floats, metric: str, span: float, label: str) -> Figure:
    """Items as dots, shaken so that equal ratings show, and the mean rating by tenth of score."""
    axes = _axes(_WIDTH, 3.0)
    rng = np.random.default_rng(0)
    shown = rng.permutation(len(x))[:_MOST_DOTS]
    shaken = y[shown] + span * rng.uniform(-0.02, 0.02, len(shown))
    alpha = 0.25 if len(shown) > 300 else 0.6
    axes.scatter(x[shown], shaken, s=7, c=ACCENT, alpha=alpha, linewidths=0, rasterized=True)
    tenths = (
        pd.DataFrame({"x": x, "y": y}).groupby(np.ceil(pd.Series(x).rank(pct=True) * 10)).mean()
    )
    axes.plot(tenths["x"], tenths["y"], color=WARM, marker="o", markersize=3.5, linewidth=1.5)
    axes.locator_params(nbins=5)
    axes.set(xlabel=_short(metric), ylabel=label)
    return _figure(axes)


def _axes(width: float, height: float) -> Axes:
    return Figure((width, height)).add_subplot()


def _rows_axes(names: Sequence[str], margin: float) -> Axes:
    axes = _axes(_WIDTH, margin + 0.2 + _ROW * len(names))
    axes.set_yticks(range(len(names)), map(_short, names))
    axes.set_ylim(len(names) - 0.4, -0.6)
    return axes


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def _short(name: str) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    name, half = " ".join(name.split()), _LONGEST_LABEL // 2
    name = name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
    return f"\N{RIGHT-TO-LEFT MARK}{name}" if is_right_to_left(name) else name
