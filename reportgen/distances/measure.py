"""Distances, clusters and neighbours among the user's points."""

from collections import Counter
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.load import Origin
from reportgen.config.points import PointsConfig
from reportgen.distances.geometry import LARGEST_MATRIX, Geometry, Neighbour, PointPair, QueryResult
from reportgen.distances.kmeans import k_means
from reportgen.errors import ConfigError, InputError
from reportgen.results.provenance import Input
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.files import File
from reportgen.sources.rows import refuse_repeats
from reportgen.sources.scoring.knn import feature_matrix
from reportgen.sources.tables.column import BLANKS, Column
from reportgen.sources.tables.table import Need
from reportgen.stats.distances import POWERS, distances, standardised
from reportgen.stats.neighbours import shares_of_vote
from reportgen.values import folded


def measure_points(config: PointsConfig, origin: Origin, seed: int) -> tuple[Geometry, list[Input]]:
    texts = [Need(name, "text") for name in (config.id, config.target) if name is not None]
    table, inputs = File.named_in(origin, normal_path(config.path)).read(
        (*(Need(name, "number") for name in config.features), *texts)
    )
    given = feature_matrix([table.column(name, "features") for name in config.features])
    if len(given) < 2:
        raise InputError(table.file, "distances need two points or more", "Add rows.")
    ids = [str(row + 1) for row in range(len(given))] if config.id is None else _ids(table.column(config.id, "id"))
    queries = np.array(list(config.query.values())).reshape(-1, given.shape[1])
    points, queries = (standardised(rows, given) if config.scale else rows for rows in (given, queries))

    matrix = distances(points, points, config.metric) if len(points) <= LARGEST_MATRIX else None
    farthest = None if matrix is None else _pair(ids, points, *divmod(int(matrix.argmax()) or 1, len(matrix)), config)
    clusters = None if config.clusters is None else k_means(points, _clusters(config.clusters, points), seed)
    target = None if config.target is None else _target(table.column(config.target, "target"))
    answers = {name: _answer(query, points, target, config) for name, query in zip(config.query, queries, strict=True)}
    return Geometry(config, ids, given, matrix, clusters, _nearest(ids, points, config), farthest, answers), inputs


def _ids(column: Column) -> list[str]:
    refuse_repeats(column.ids(), column, "Name each point once.")
    return column.names().to_list()


def _clusters(wanted: int, points: Floats) -> int:
    if wanted > (places := len(np.unique(points, axis=0))):
        cause = f"{wanted:,} clusters cannot be made of {places:,} different points"
        raise ConfigError(("points", "clusters"), cause, "Ask for fewer.")
    return wanted


def _pair(ids: list[str], points: Floats, first: int, second: int, config: PointsConfig) -> PointPair:
    first, second = sorted((first, second))
    return PointPair(ids[first], ids[second], float(distances(points[[first]], points[[second]], config.metric)[0, 0]))


def _nearest(ids: list[str], points: Floats, config: PointsConfig) -> PointPair:
    from scipy.spatial import KDTree

    away, near = KDTree(points).query(points, 2, p=POWERS[config.metric], workers=-1)
    first = int(away[:, 1].argmin())
    return _pair(ids, points, first, int(next(row for row in near[first] if row != first)), config)


def _target(column: Column) -> Floats | list[str]:
    """Numbers, if every cell is one, and otherwise one spelling of each class."""
    texts = column.text().fill_null("").to_list()
    if blanks := [row for row, text in enumerate(texts) if folded(text) in BLANKS]:
        raise column.error(blanks[0], f"no value in column {column.name!r}", "Give every point one.")
    try:
        return replace(column, cells=column.text()).numbers()
    except InputError:
        spellings: dict[str, str] = {}
        return [spellings.setdefault(folded(text), text) for text in texts]


def _answer(query: Floats, points: Floats, target: Floats | list[str] | None, config: PointsConfig) -> QueryResult:
    k = config.k or min(3, len(points))
    if k > len(points):
        raise ConfigError(("points", "k"), f"k is {k:,}, but there are only {len(points):,} points", "Use a smaller k.")
    away = distances(query[None], points, config.metric)[0]
    order = away.argsort(kind="stable")
    shares = shares_of_vote(away[order][None], np.ones((1, len(order))), k)[0]
    rows, shares = order[shares > 0], shares[shares > 0]
    neighbours = [Neighbour(int(row), float(away[row])) for row in rows]
    if not isinstance(target, list):
        return QueryResult(neighbours, None if target is None else float(target[rows] @ shares / k))
    tally: Counter[str] = Counter()
    for row, share in zip(rows, shares, strict=True):
        tally[target[row]] += share
    most = max(tally.values())
    return QueryResult(neighbours, " or ".join(sorted(name for name, votes in tally.items() if votes > most - 1e-9)))
