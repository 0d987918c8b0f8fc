"""Finding room for labels: never on one another or off the frame, and as clear of the lines as can be.

textalloc was too slow for a report of many figures, and it labels points, where a curve may be named anywhere
along its length. All lengths are in points from the frame's lower left corner.
"""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats

_CELL = 2.0
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_ALONG = np.linspace(0, 1, 14)[:, None, None]
NEAR: tuple[float, ...] = (4.0, 8.0, 14.0)
FAR: tuple[float, ...] = (5.0, 12.0, 22.0, 34.0, 50.0, 70.0, 95.0, 125.0, 160.0)
POINTED_FROM = 7.0  # a label further off than this gets a line to its anchor


class Spot(NamedTuple):
    anchor: Floats
    edge: Floats  # where the line from the anchor meets the label
    corner: Floats  # the label's lower left
    size: Floats


class Room:
    """A frame's lines and labels so far, on a coarse occupancy grid."""

    def __init__(self, width: float, height: float) -> None:
        self.size = np.array([width, height])
        shape = (int(width / _CELL) + 2, int(height / _CELL) + 2)
        self._ink = np.zeros(shape, np.float32)
        self._taken = np.zeros(shape, np.float32)
        self._pointers = np.zeros(shape, np.float32)

    def add_line(self, points: Floats, weight: float) -> None:
        cells = self._cells(self.along(points, _CELL / 2))
        self._ink[cells] = np.maximum(self._ink[cells], weight)

    def take(self, corner: Floats, size: Floats) -> None:
        self._taken[self._box(corner, size)] = 1

    def along(self, points: Floats, step: float) -> Floats:
        """Evenly spaced points on the part of a line that is within the frame."""
        held = np.clip(points, -3 * self.size, 4 * self.size)
        distance = np.concatenate([[0], np.hypot(*np.diff(held, axis=0).T).cumsum()])
        steps = np.arange(0, distance[-1] + step / 2, step)
        even = np.column_stack([np.interp(steps, distance, axis) for axis in held.T])
        inside: Floats = even[((even >= -0.01) & (even <= self.size + 0.01)).all(axis=1)]
        return inside

    def ink_under(self, corner: Floats, size: Floats) -> float:
        return float(self._ink[self._box(corner, size)].sum())

    def place(
        self, size: Floats, anchors: Floats, costs: Floats, reaches: tuple[float, ...], most: float
    ) -> Spot | None:
        """The cheapest spot near any anchor, unless all cost more than `most`."""
        reach = np.repeat(reaches, len(_DIRECTIONS))
        direction = np.tile(_DIRECTIONS, (len(reaches), 1))
        start = np.repeat(anchors, len(reach), axis=0)
        edge = (anchors[:, None] + direction * reach[:, None]).reshape(-1, 2)
        corner = edge + np.tile((np.clip(1.6 * direction, -1, 1) - 1) * size / 2, (len(anchors), 1))
        cost = (costs[:, None] + 0.3 * reach).ravel()

        free = ((corner >= 1) & (corner + size <= self.size - 1)).all(axis=1)
        free &= self._sums(self._taken, corner, size) == 0
        start, edge, corner, cost = start[free], edge[free], corner[free], cost[free]
        if not len(cost):
            return None
        cost += self._sums(self._ink + 6 * self._pointers, corner, size)
        length = np.hypot(*(edge - start).T)
        path = self._cells(start + (edge - start) * _ALONG)
        past_marker = _ALONG[..., 0] * length > POINTED_FROM
        cost += ((60 * self._taken[path] + 12 * self._pointers[path] + self._ink[path]) * past_marker).sum(axis=0)
        best = cost.argmin()
        if cost[best] > most:
            return None
        self.take(corner[best], size)
        if length[best] > POINTED_FROM:
            line = self.along(np.array([start[best], edge[best]]), 1)
            for nudge in ((0, 0), (2, 0), (0, 2), (-2, 0), (0, -2)):
                self._pointers[self._cells(line + nudge)] = 1
        return Spot(start[best], edge[best], corner[best], size)

    def _cells(self, points: Floats) -> tuple[np.ndarray, np.ndarray]:
        cells = (np.clip(points, 0, self.size) / _CELL).astype(np.intp)
        return cells[..., 0], cells[..., 1]

    def _box(self, corner: Floats, size: Floats) -> tuple[slice, slice]:
        (left, bottom), (right, top) = self._cells(corner), self._cells(corner + size)
        return slice(left, right + 1), slice(bottom, top + 1)

    def _sums(self, grid: Floats, corner: Floats, size: Floats) -> Floats:
        """The grid's total under each box, from a summed-area table."""
        table = np.zeros((grid.shape[0] + 1, grid.shape[1] + 1), np.float32)
        grid.cumsum(axis=0).cumsum(axis=1, out=table[1:, 1:])
        (left, bottom), (right, top) = self._cells(corner), self._cells(corner + size)
        sums: Floats = table[right + 1, top + 1] - table[left, top + 1] - table[right + 1, bottom] + table[left, bottom]
        return sums
