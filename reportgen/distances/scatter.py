"""The user's points in the plane."""

import numpy as np

from reportgen.distances.geometry import Geometry
from reportgen.report.figures.chart import Axis, Chart
from reportgen.report.figures.style import ACCENT, INK, MUTED, Pen, pens
from reportgen.wording import shortened

MOST_DRAWN, _MOST_NAMED = 1000, 30
_MARKERS = "os^Dv<>p"


def scatter_figure(geometry: Geometry, width: float, height: float) -> Chart:
    config, points = geometry.config, geometry.coordinates
    queries = dict(list(config.query.items())[:_MOST_NAMED])
    everything = np.concatenate([points, np.array(list(queries.values())).reshape(-1, 2)])
    low, high = everything.min(axis=0), everything.max(axis=0)
    spans = np.where(high > low, high - low, 1) * 1.2
    if not config.scale:  # equal scales, so that what is near looks near
        frame = np.array([width - 42, height - 33])
        spans = frame * (spans / frame).max()
    x, y = (
        Axis.linear(name, middle - span / 2, middle + span / 2)
        for name, middle, span in zip(config.features, (low + high) / 2, spans, strict=True)
    )
    chart = Chart(width, height, x, y)

    for name, (across, up) in queries.items():
        for row, _ in geometry.answers[name].neighbours[:10]:
            chart.line([across, points[row, 0]], [up, points[row, 1]], Pen(MUTED, 0.7, (3, 2)))
    clusters = np.zeros(len(points), int) if geometry.clusters is None else geometry.clusters
    drawn = np.unique(np.linspace(0, len(points) - 1, MOST_DRAWN).round().astype(int))
    ink, size = pens(int(clusters.max()) + 1), 8 if len(points) <= _MOST_NAMED else 4
    for cluster, pen in enumerate(ink):
        rows = drawn[clusters[drawn] == cluster]
        chart.dots(points[rows, 0], points[rows, 1], pen.colour, size, _MARKERS[cluster % len(_MARKERS)])
    for across, up in queries.values():
        chart.dots(across, up, INK, 12, "*")
    for name, (across, up) in queries.items():
        chart.callout(across, up, [shortened(name, 20)])
    if len(points) <= _MOST_NAMED:
        for row, (across, up) in enumerate(points):
            colour = ink[clusters[row]].colour if geometry.clusters is not None else ACCENT
            chart.callout(across, up, [shortened(geometry.ids[row], 20)], colour, bold=False)
    elif geometry.clusters is not None:
        for cluster, pen in enumerate(ink[:12]):
            across, up = points[clusters == cluster].mean(axis=0)
            chart.callout(across, up, [f"cluster {cluster + 1}"], pen.colour)
    return chart
