"""What was found about the user's points."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.arrays import Floats, Ints
from reportgen.config.points import PointsConfig

LARGEST_MATRIX = 5000
LARGEST_SAVED_MATRIX = 1000  # in results.json, where a million distances take 19 MB


class PointPair(NamedTuple):
    first: str
    second: str
    distance: float


class Neighbour(NamedTuple):
    row: int
    distance: float


@dataclass(frozen=True)
class QueryResult:
    neighbours: list[Neighbour]  # more than k where some tie for the last place
    prediction: str | float | None


@dataclass(frozen=True, eq=False)
class Geometry:
    config: PointsConfig
    ids: list[str]
    coordinates: Floats  # as given, before any scaling
    matrix: Floats | None  # none past LARGEST_MATRIX points
    clusters: Ints | None
    nearest: PointPair
    farthest: PointPair | None
    answers: dict[str, QueryResult]

    @property
    def saved_matrix(self) -> Floats | None:
        return self.matrix if len(self.ids) <= LARGEST_SAVED_MATRIX else None

    @property
    def members(self) -> list[list[str]]:
        """The ids in each cluster."""
        if self.clusters is None:
            return []
        return [
            [self.ids[row] for row in (self.clusters == cluster).nonzero()[0]]
            for cluster in range(self.clusters.max() + 1)
        ]
