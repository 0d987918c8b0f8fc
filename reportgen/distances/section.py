"""The user's points: their distances, clusters and neighbours."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.distances.geometry import Geometry
from reportgen.distances.scatter import MOST_DRAWN, scatter_figure
from reportgen.distances.words import (
    SPELT_OUT,
    clusters_in_words,
    how_measured,
    length,
    neighbours_in_words,
    pairs_in_words,
    prediction,
)
from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.style import FULL, MAIN
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable
from reportgen.stats.seriation import leaf_order
from reportgen.wording import count, series, shortened

_AS_TABLE, _CELLS, _LISTED = 9, 60, 30


def points(geometry: Geometry, is_on_page_one: bool) -> Iterator[Part]:
    if not is_on_page_one:
        yield Paragraph(" ".join([how_measured(geometry), pairs_in_words(geometry), clusters_in_words(geometry)]))
        if picture := scatter_picture(geometry, FULL):
            yield Pictures([picture])
    if geometry.matrix is not None:
        yield (
            _table(geometry, geometry.matrix)
            if len(geometry.ids) <= _AS_TABLE
            else _heat_map(geometry, geometry.matrix)
        )
    if (members := geometry.members) and len(geometry.ids) > SPELT_OUT:
        rows = [
            Row([str(number), series(ids, most=12), count(len(ids))]) for number, ids in enumerate(members[:_LISTED], 1)
        ]
        yield TextTable(
            "Clusters", ["Cluster", "Points", "Size"], rows, _cut_short(len(members)), words=2, style="named"
        )
    if answers := list(geometry.answers.items()):
        columns = ["Query", "Neighbours (distance)"]
        if geometry.config.target is not None:
            columns.append(f"Predicted {geometry.config.target}")
        cells = [
            [name, neighbours_in_words(geometry, answer), prediction(answer)] for name, answer in answers[:_LISTED]
        ]
        rows = [Row(row[: len(columns)]) for row in cells]
        yield TextTable("Nearest neighbours", columns, rows, _cut_short(len(answers)), words=3, style="named")


def _cut_short(rows: int) -> str:
    return f"The first {_LISTED} of {rows:,}; results.json has all." if rows > _LISTED else ""


def scatter_picture(geometry: Geometry, width: float = MAIN) -> Picture | None:
    if len(geometry.config.features) != 2:
        return None
    caption = []
    if geometry.members:
        caption.append("Each cluster has its own shape and colour.")
    if geometry.answers:
        caption.append("A star is a query point, with lines to its neighbours.")
    if len(geometry.ids) > MOST_DRAWN:
        caption.append(f"{MOST_DRAWN:,} of the points are drawn.")
    alt = f"A scatter plot. {pairs_in_words(geometry)} {clusters_in_words(geometry)}"
    return Picture("points", "The points", "\n".join(caption), alt, partial(scatter_figure, geometry), (width, 240))


def _table(geometry: Geometry, matrix: Floats) -> TextTable:
    rows = [Row([name, *map(length, row)]) for name, row in zip(geometry.ids, matrix, strict=True)]
    names = [shortened(name, 80 // len(rows)) for name in geometry.ids]
    return TextTable("Distance matrix", ["Point", *names], rows, style="named")


def _heat_map(geometry: Geometry, matrix: Floats) -> Pictures:
    order = leaf_order(matrix)
    cells = min(len(order), _CELLS)
    starts = np.arange(cells) * len(order) // cells
    sizes = np.diff(starts, append=len(order))
    bands = np.array([matrix[rows].sum(axis=0) for rows in np.split(order, starts[1:])])  # spares a reordered copy
    means = np.add.reduceat(bands[:, order], starts, axis=1) / np.outer(sizes, sizes)
    names = [geometry.ids[order[start]] for start in starts]
    texts = [[f"{mean:.3g}" for mean in row] for row in means]
    caption = "Like stands beside like, and darker is nearer."
    if cells < len(order):
        caption += " Each cell is the mean over a block of points."
    draw = partial(heat_map, 1 - means / (means.max() or 1), texts, ("", names), ("", names))
    alt, size = f"A heat map. {pairs_in_words(geometry)}", (FULL, min(40 + 14 * cells, 300))
    return Pictures([Picture("distances", "Distance matrix", caption, alt, draw, size)])
