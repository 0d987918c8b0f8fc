"""Colours and sizes. Okabe and Ito's colours survive colour blindness; dashes and direct labels survive grey."""

from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

INK, MUTED, GRID, FAINT, WASH = "#1b2430", "#566070", "#e6e9ed", "#c3c9d1", "#eef1f4"
ACCENT = "#0b5cad"
ORANGE, GREEN = "#b34a00", "#00785a"
ZONE = "#f5cfa8"
ALLOWED, ALLOWED_WITH_MARGIN = "#e6f4ec", "#c9e6d7"

FULL, HALF, MAIN = 496.0, 240.0, 366.0  # widths in points
PANEL = 145.0  # the height of a half-width figure
TEXT, SMALL = 7.5, 7.0


class Pen(NamedTuple):
    colour: str
    width: float = 1.0
    dashes: tuple[float, ...] = ()


LEAD = Pen(ACCENT, 2.2)
BACKGROUND = Pen(FAINT, 0.5)
GUIDE = Pen(MUTED, 0.7, (1, 3))
_OTHERS = (
    Pen(ORANGE, 1.1, (5, 2)),
    Pen(GREEN, 1.1),
    Pen("#9c4a7c", 1.1, (1.5, 1.5)),
    Pen("#8a6400", 1.1, (6, 1.5, 1.5, 1.5)),
    Pen(INK, 0.9, (3, 2)),
    Pen("#23799e", 1.1, (9, 2)),
    Pen(MUTED, 1.0),
)


def ramp(count: int) -> list[str]:
    """From orange through grey to blue, all dark enough to write in."""
    stops = np.array([(200, 84, 0), (104, 110, 122), (8, 80, 190)]).T
    mixes = (np.interp(np.linspace(0, 2, count), range(3), channel).round().astype(int) for channel in stops)
    return [f"#{red:02x}{green:02x}{blue:02x}" for red, green, blue in zip(*mixes, strict=True)]


def pens(count: int, lead: int | None = 0) -> list[Pen]:
    """A pen for each of so many lines; the one at `lead` stands out."""
    others = list(islice(cycle(_OTHERS), count))
    return others if lead is None else [*others[:lead], LEAD, *others[lead:]][:count]
