"""The user's points: their distances, clusters and neighbours."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.scatter import MOST_DRAWN, scatter_figure
from reportgen.report.figures.style import FULL, MAIN
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable
from reportgen.report.points_words import (
    SPELT_OUT,
    clusters_in_words,
    how_measured,
    length,
    neighbours_in_words,
    pairs_in_words,
    prediction,
)
from reportgen.results.model import Study
from reportgen.results.points import Geometry
from reportgen.stats.clusters import leaf_order
from reportgen.wording import count, series, shortened

_AS_TABLE, _CELLS, _LISTED = 9, 60, 30


def points(study: Study) -> Iterator[Part]:
    geometry = study.geometry
    if geometry is None:
        return
    if study.evaluation:  # otherwise this much is on page one
        yield Paragraph(" ".join([how_measured(geometry), pairs_in_words(geometry), clusters_in_words(geometry)]))
        if picture := scatter_picture(geometry, FULL, 240):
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
        target = [f"Predicted {geometry.config.target}"] * (geometry.config.target is not None)
        rows = [
            Row([name, neighbours_in_words(geometry, answer), *[prediction(answer)] * len(target)])
            for name, answer in answers[:_LISTED]
        ]
        yield TextTable(
            "Nearest neighbours",
            ["Query", "Neighbours (distance)", *target],
            rows,
            _cut_short(len(answers)),
            words=3,
            style="named",
        )


def _cut_short(rows: int) -> str:
    return f"The first {_LISTED} of {rows:,}; results.json has all." if rows > _LISTED else ""


def scatter_picture(geometry: Geometry, width: float = MAIN, height: float = 240) -> Picture | None:
    if len(geometry.config.features) != 2:
        return None
    caption = [
        *["Each cluster has its own shape and colour."] * bool(geometry.members),
        *["A star is a query point, with lines to its neighbours."] * bool(geometry.answers),
        *[f"{MOST_DRAWN:,} of the points are drawn."] * (len(geometry.ids) > MOST_DRAWN),
    ]
    alt = f"A scatter plot. {pairs_in_words(geometry)} {clusters_in_words(geometry)}"
    return Picture("points", "The points", "\n".join(caption), alt, partial(scatter_figure, geometry), (width, height))


def _table(geometry: Geometry, matrix: Floats) -> TextTable:
    rows = [Row([name, *map(length, row)]) for name, row in zip(geometry.ids, matrix, strict=True)]
    names = [shortened(name, 80 // len(rows)) for name in geometry.ids]
    return TextTable("Distance matrix", ["Point", *names], rows, style="named")


def _heat_map(geometry: Geometry, matrix: Floats) -> Pictures:
    order = leaf_order(matrix)
    cells = min(len(order), _CELLS)
    starts = np.arange(cells) * len(order) // cells
    sizes = np.diff(starts, append=len(order))
    means = np.add.reduceat(np.add.reduceat(matrix[order], starts)[:, order], starts, axis=1) / np.outer(sizes, sizes)
    names = [geometry.ids[order[start]] for start in starts]
    texts = [[f"{each:.3g}" for each in row] for row in means]
    caption = "Like stands beside like, and darker is nearer." + " Each cell is the mean over a block of points." * (
        cells < len(order)
    )
    draw = partial(heat_map, 1 - means / (means.max() or 1), texts, ("", names), ("", names))
    return Pictures(
        [
            Picture(
                "distances",
                "Distance matrix",
                caption,
                f"A heat map. {pairs_in_words(geometry)}",
                draw,
                (FULL, min(40 + 14 * cells, 300)),
            )
        ]
    )
