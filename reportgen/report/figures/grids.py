"""Heat maps, as vector shapes."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.chart import Axis, Chart
from reportgen.report.figures.style import ACCENT, INK, ORANGE, SMALL, Pen
from reportgen.report.figures.typeface import fitted, text_width

Side = tuple[str, Sequence[str]]  # a title, and a name for each row or column
_SHADES = 10
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


def heat_map(
    darkness: Floats,
    texts: Sequence[Sequence[str]],
    across: Side,
    down: Side,
    width: float,
    height: float,
    marked: tuple[int, int] | None = None,
) -> Chart:
    """`darkness` runs from 0 to 1, and is NaN for an empty cell. The texts are written if they all fit."""
    rows, columns = darkness.shape
    (x_title, column_names), (y_title, row_names) = across, down
    row_names = [fitted(name, SMALL, 0.3 * width) for name in row_names]
    every = math.ceil(9 * rows / (height - 33))
    y = Axis(y_title, 0, rows, [(rows - at - 0.5, name) for at, name in list(enumerate(row_names))[::every]])
    room = max(0.6 * width / columns - 3, 30)
    x = Axis(x_title, 0, columns, [(at + 0.5, fitted(name, SMALL, room)) for at, name in enumerate(column_names)])
    chart = Chart(width, height, x, y, grid=False)
    shades = np.round(darkness * (_SHADES - 1))
    for shade in range(_SHADES):
        _fill(chart, shades == shade, 0.04 + 0.56 * shade / (_SHADES - 1))  # light enough to write on
    cell = chart.room.size / (columns, rows)
    if cell[1] >= 9 and all(text_width(text, SMALL) < cell[0] - 2 for row in texts for text in row):
        for row, line in enumerate(texts):
            for column, text in enumerate(line):
                at = cell * (column + 0.5, rows - row - 0.5) - (0, 2.5)
                if text:
                    chart.text(at, text, colour=INK, bold=marked == (row, column), ha="center")
    if marked:
        row, column = marked
        x_edge, y_edge = np.add(_SQUARE, (column, rows - row - 1)).T
        chart.line(x_edge, y_edge, Pen(ORANGE, 2))
    return chart


def _fill(chart: Chart, cells: np.ndarray, strength: float) -> None:
    """One shape for all the cells of a shade, with neighbours in a row merged by run-length encoding."""
    change = np.diff(cells[::-1].astype(np.int8), prepend=0, append=0)
    (row, start), (_, stop) = (change == 1).nonzero(), (change == -1).nonzero()
    sizes = np.column_stack([stop - start, np.ones(len(row))])
    boxes = np.column_stack([start, row])[:, None] + _SQUARE[:4] * sizes[:, None]
    chart.canvas.polygons(boxes, ACCENT, strength, order=1)
