"""The few things that a chart asks of matplotlib, in data coordinates."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from reportgen.report.figures.svg import NotebookFigure
from reportgen.report.figures.typeface import font_file

Pair = tuple[float, float]


class Canvas:
    def __init__(self, size: Pair, frame: tuple[float, float, float, float], x: Pair, y: Pair) -> None:
        """`size` is in points, and `frame` in shares of it."""
        width, height = size
        self.figure = NotebookFigure(figsize=(width / 72, height / 72), dpi=144)
        self.axes = self.figure.add_axes(frame, xlim=x, ylim=y)
        self.axes.set_axis_off()  # matplotlib's own ticks take longer to make than all the rest of a figure

    def plot(self, x: ArrayLike, y: ArrayLike, clip_on: bool = False, **look: Any) -> None:
        self.axes.add_line(Line2D(np.ravel(x), np.ravel(y), clip_on=clip_on, solid_capstyle="butt", **look))

    def polygons(self, corners: ArrayLike, colour: str, alpha: float, order: float, clip_on: bool = False) -> None:
        """As one shape. Each has the same number of corners."""
        if not np.size(corners):
            return
        shape = Path.make_compound_path_from_polys(np.asarray(corners))
        self.axes.add_artist(
            PathPatch(shape, facecolor=colour, alpha=alpha, linewidth=0, zorder=order, clip_on=clip_on)
        )

    def text(self, x: float, y: float, text: str, size: float, bold: bool, **look: Any) -> None:
        self.axes.add_artist(
            Text(x, y, text, fontproperties=_font(size, bold), parse_math=False, clip_on=False, **look)
        )


@cache
def _font(size: float, bold: bool) -> FontProperties:
    return FontProperties(family="Inter", fname=font_file(bold), size=size, weight="semibold" if bold else "normal")
