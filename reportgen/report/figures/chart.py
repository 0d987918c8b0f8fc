"""A matplotlib figure with fixed margins, whose labels find their own room."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.report.figures.placement import FAR, NEAR, POINTED_FROM, Room
from reportgen.report.figures.style import GRID, INK, MUTED, SMALL, TEXT, Pen
from reportgen.report.figures.typeface import fitted, text_width, wrapped
from reportgen.wording import percent

_LEADING = 1.25
_GAP = (np.nan, np.nan)  # in a line


def round_up(number: float) -> float:
    """The next of 1, 2 and 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(number))
    return next(step * power for step in (1, 2, 5, 10, 20) if step * power >= number)


def drawing_power(values: Floats) -> int:
    """The power of ten to draw these in units of: 0, unless sums and ratios of them would overflow or vanish."""
    largest = abs(values[np.isfinite(values)]).max(initial=0)
    return 300 if largest > 1e280 else -300 if 0 < largest < 1e-280 else 0


def tick_format(power: int, plain: str = "{:,.10g}") -> Callable[[float], str]:
    """Writes a place on an axis in units of `drawing_power` as the number that it stands for."""
    if not power:
        return plain.format
    return lambda place: f"{Decimal(f'{place:.10g}').scaleb(power).normalize():g}"


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def linear(
        cls, title: str, low: float, high: float, show: Callable[[float], str] = "{:,.10g}".format, most: int = 5
    ) -> "Axis":
        if high - low <= 1e-9 * max(abs(low), abs(high), 1e-290):
            low, high = (low - abs(low) / 10, high + abs(high) / 10) if abs(low) > 1e-290 else (-1, 1)
        step = round_up((high / most - low / most) * (1 - 1e-9))
        values = np.arange(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1) * step
        return cls(title, low, high, [(value, show(float(f"{value:.12g}"))) for value in values.tolist()])

    @classmethod
    def share(cls, title: str, low: float = 0, high: float = 1, most: int = 5) -> "Axis":
        return cls.linear(title, low, high, lambda share: percent(share, 6), most)


def log_axis(title: str, powers: Floats) -> Axis:
    """For these ascending powers of ten."""
    pad = np.ptp(powers) / 20
    low, high = powers[0] - pad, powers[-1] + pad
    steps = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.8 else range(1, 10)
    rounds = [step * 10.0**power for power in range(math.floor(low), math.ceil(high)) for step in steps]
    ticks = [(math.log10(value), f"{value:g}") for value in rounds if low <= math.log10(value) <= high]
    return Axis(title, low, high, ticks)


class Chart:
    """Draw the lines first and label them after, so that the labels can keep clear of them."""

    def __init__(self, width: float, height: float, x: Axis, y: Axis, grid: bool = True) -> None:
        from reportgen.report.figures.canvas import Canvas  # and with it matplotlib

        left = 17 + max((text_width(text, SMALL) for _, text in y.ticks), default=0)
        overhangs = (text_width(text, SMALL) / 2 - (x.high - at) / (x.high - x.low) * width / 2 for at, text in x.ticks)
        right = max([5, *overhangs]) + 1
        bottom, top = 27, 6
        self.x, self.y = x, y
        self.room = Room(width - left - right, height - bottom - top)
        frame = (left / width, bottom / height, self.room.size[0] / width, self.room.size[1] / height)
        self.canvas = Canvas((width, height), frame, (x.low, x.high), (y.low, y.high))
        self._low, self._span = np.array([x.low, y.low]), np.array([x.high - x.low, y.high - y.low])
        self._draw_axes(left, bottom, grid)

    def to_points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        points: Floats = (np.column_stack(np.broadcast_arrays(x, y)) - self._low) / self._span * self.room.size
        return points

    def to_data(self, points: ArrayLike) -> Floats:
        data: Floats = np.asarray(points) / self.room.size * self._span + self._low
        return data

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen, order: float = 3, weight: float = 1) -> Floats:
        """Draws a line and returns it in points. `weight` is how much a label should mind covering it."""
        points = self.to_points(x, y)
        # A line along the frame would lose half its width to clipping.
        leaves = bool(((points < -0.5) | (points > self.room.size + 0.5)).any())
        style = (0, pen.dashes) if pen.dashes else "-"
        self.canvas.plot(x, y, color=pen.colour, linewidth=pen.width, linestyle=style, zorder=order, clip_on=leaves)
        points = points[np.isfinite(points).all(axis=1)]
        if weight and len(points):
            self.room.add_line(points, weight)
        return points

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 3.5, marker: str = "o", hollow: bool = False
    ) -> None:
        face, edge = ("white", colour) if hollow else (colour, "white")
        points = self.to_points(x, y)
        points = points[((points > -0.5) & (points < self.room.size + 0.5)).all(axis=1)]
        x, y = self.to_data(points).T
        self.canvas.plot(x, y, linestyle="", marker=marker, markersize=size, mfc=face, mec=edge, mew=size / 7, zorder=6)
        for point in points:
            self.room.take(point - size / 3, np.full(2, size / 1.5))

    def area(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, alpha: float = 1) -> None:
        x, low, high = np.broadcast_arrays(x, low, high)
        outline = np.column_stack([np.r_[x, x[::-1]], np.r_[low, high[::-1]]])
        self.canvas.polygons([outline], colour, alpha, order=0.5, clip_on=True)

    def text(
        self, at: ArrayLike, text: str, size: float = SMALL, colour: str = MUTED, bold: bool = False, **more: Any
    ) -> None:
        """Text with its baseline at a place given in points."""
        x, y = self.to_data(at)
        self.canvas.text(x, y, text, size, bold, color=colour, zorder=8, **more)

    def tag(self, x: float, y: float, text: str, colour: str, most: float = 14) -> bool:
        """A short label beside a point, if there is clear room for it."""
        return self._label([text], self.to_points(x, y), np.zeros(1), colour, size=SMALL, reaches=NEAR, most=most)

    def callout(self, x: float, y: float, lines: Sequence[str], colour: str = INK, bold: bool = True) -> bool:
        """A label for a point, as far off as it must be."""
        lines = [
            fitted(line, TEXT, min(max(self.room.size[0] * 0.6, 175), self.room.size[0] - 4), bold) for line in lines
        ]
        return self._label(lines, self.to_points(x, y), np.zeros(1), colour, bold=bold)

    def name(self, line: Floats, text: str, colour: str, rivals: Sequence[Floats] = (), bold: bool = False) -> bool:
        """Names a line, preferably where it stands apart from its `rivals`."""
        anchors = self.room.along(line, 1)
        if not len(anchors):
            return False
        along = np.linspace(0.08, 0.92, 22)
        anchors = anchors[(along * len(anchors)).astype(int)]
        others = [self.room.along(rival, 3) for rival in rivals if rival is not line]
        costs, reaches = 200 * abs(along - 0.5) ** 3, FAR  # curves run together at their ends
        if others and len(crowd := np.concatenate(others)):
            apart = np.hypot(*(anchors[:, None] - crowd).T).min(axis=0)
            costs += 3 * np.maximum(8 - apart, 0)
            reaches = FAR if apart.max() > 14 else FAR[1:]  # in a crowd, a name needs a line to its curve
        for share, most_lines in ((0.45, 3), (0.4, 1), (0.2, 1)):
            width = share * self.room.size[0]
            lines = wrapped(fitted(text, TEXT, (0.85 * most_lines + 0.15) * width, bold), TEXT, width, bold)
            if self._label(lines, anchors, costs, colour, bold=bold, reaches=reaches):
                return True
        return False

    def _label(
        self,
        lines: Sequence[str],
        anchors: Floats,
        costs: Floats,
        colour: str,
        *,
        size: float = TEXT,
        bold: bool = False,
        reaches: tuple[float, ...] = FAR,
        most: float = np.inf,
    ) -> bool:
        box = np.array([max(text_width(line, size, bold) for line in lines) + 3, len(lines) * size * _LEADING])
        spot = self.room.place(box, anchors, costs, reaches, most)
        if spot is None:
            return False
        if np.hypot(*(spot.edge - spot.anchor)) > POINTED_FROM:
            x, y = self.to_data([spot.anchor, spot.edge]).T
            self.canvas.plot(x, y, color=colour, linewidth=0.45, marker=".", markersize=2.5, markevery=[0], zorder=5)
        if self.room.ink_under(spot.corner, box):
            outline = self.to_data(spot.corner + box * [(0, 0), (1, 0), (1, 1), (0, 1)])
            self.canvas.polygons([outline], "white", alpha=0.85, order=7)
        for row, line in enumerate(reversed(lines)):
            self.text(np.add(spot.corner, (1.5, size * (row * _LEADING + 0.27))), line, size, colour, bold)
        return True

    def _draw_axes(self, left: float, bottom: float, grid: bool) -> None:
        x, y, (width, height) = self.x, self.y, self.room.size
        if grid:
            verticals = [[(at, y.low), (at, y.high), _GAP] for at, _ in x.ticks]
            horizontals = [[(x.low, at), (x.high, at), _GAP] for at, _ in y.ticks]
            across, up = np.reshape(verticals + horizontals, (-1, 2)).T
            self.canvas.plot(across, up, color=GRID, linewidth=0.6, zorder=1)
            self.line([x.low, x.low, x.high], [y.high, y.low, y.low], Pen(MUTED, 0.6), order=2, weight=0)
        clear_from = -left
        for at, text in x.ticks:
            middle, half = self.to_points(at, y.low)[0, 0], text_width(text, SMALL) / 2
            if middle - half >= clear_from:
                self.text((middle, -11), text, ha="center")
                clear_from = middle + half + 3
        for at, text in y.ticks:
            self.text((-4, self.to_points(x.low, at)[0, 1] - 2.4), text, ha="right")
        self.text((width / 2, 4 - bottom), fitted(x.title, TEXT, width), TEXT, INK, ha="center")
        upright = {"ha": "center", "rotation": 90, "rotation_mode": "anchor"}
        self.text((8 - left, height / 2), fitted(y.title, TEXT, height + 8), TEXT, INK, bold=False, **upright)
