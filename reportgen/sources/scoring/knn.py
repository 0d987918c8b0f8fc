"""Scores from the labels of each row's nearest neighbours."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, grouped
from reportgen.config.grid import Grid, combinations, listed_axes
from reportgen.config.predictions import Knn
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import ConfigError, InputError, suggestion
from reportgen.lazy import Once
from reportgen.sources.labels import MISSING, Coding
from reportgen.sources.patterns import Pattern
from reportgen.sources.rows import CONFIRM, RowFields, Rows
from reportgen.sources.scoring.base import Context, Index, Scored, Variant
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Need
from reportgen.stats.distances import POWERS, Distance, standardised
from reportgen.stats.neighbours import Pool, votes
from reportgen.values import Params, parse_value


@dataclass(frozen=True)
class Neighbours:
    knn: Knn

    @property
    def names(self) -> list[str]:
        return [*Pattern.parse(self.knn.k).names, *Pattern.parse(self.knn.metric).names]

    @property
    def needs(self) -> list[Need]:
        return [Need(name, "number") for name in self.knn.features]

    def check(self, grid: Grid) -> None:
        """Raises at a bad `k` or `metric` before any file is read, while it is known whose they are."""
        for params in combinations(listed_axes(grid, self.names)):
            self._k(params)
            self._metric(params)

    def variants(self, context: Context) -> Iterator[Variant]:
        settings = list(combinations(listed_axes(context.grid, self.names)))
        ks = sorted({self._k(params) for params in settings})
        columns = [context.table.column(name, "features") for name in self.knn.features]
        features = cache(lambda: feature_matrix(columns, allow_blanks=True))
        searched = Once[Floats]()

        def score(k: int, metric: Distance, index: Index, coding: Coding) -> Scored:
            stack = None if isinstance(index, slice) else int(index[0])
            found = searched.get(
                (metric, stack), lambda: self._votes(features()[index], context.rows(coding), index, ks, metric, coding)
            )
            scored = coding.classes if coding.is_multiclass else ()
            return Scored(list(found[ks.index(k)][: len(scored) or 1]), ScoreTransform("vote", (), scored))

        labels = context.labels
        classes = tuple(labels.values()) if len(labels) > 2 and not context.entry.positive else ()
        for params in settings:
            yield Variant(params, "neighbours", partial(score, self._k(params), self._metric(params)), columns, classes)

    def _k(self, params: Params) -> int:
        k = parse_value(Pattern.parse(self.knn.k).fill(params))
        if type(k) is not int or k < 1:
            fix = "Give whole numbers from 1 up, here or listed under `grid`."
            raise ConfigError(("knn", "k"), f"{k!r} is not a number of neighbours", fix)
        return k

    def _metric(self, params: Params) -> Distance:
        metric = Pattern.parse(self.knn.metric).fill(params).strip().lower()
        if metric not in POWERS:
            raise ConfigError(("knn", "metric"), f"unknown distance {metric!r}", suggestion(metric, POWERS))
        return metric

    def _votes(
        self, points: Floats, rows: Rows, index: Index, ks: list[int], metric: Distance, coding: Coding
    ) -> Floats:
        truth, fields = rows.truth[index].astype(np.intp), rows.fields.take(index)
        size, whole = len(truth), ~np.isnan(points.sum(axis=1))
        may_vote = whole & (truth != MISSING)
        if fields.parts is not None:
            may_vote &= fields.parts != CONFIRM
        if fields.weights is not None:
            may_vote &= fields.weights > 0
        order = _shuffled(points, truth, fields, may_vote)
        points, truth, whole, may_vote = points[order], truth[order], whole[order], may_vote[order]
        fields = fields.take(order)
        owners = fields.ids if fields.groups is None else fields.groups
        units = np.arange(size) if owners is None else np.unique_inverse(owners).inverse_indices
        if self.knn.scale and may_vote.any():
            points = standardised(points, points[may_vote])
        found = np.full((len(ks), len(coding.classes), size), np.nan)
        for fold in [np.arange(size)] if fields.folds is None else grouped(fields.folds):
            voting, asking = may_vote.copy(), fold[whole[fold]]
            voting[fold] &= fields.folds is None
            available = voting.sum() - np.bincount(units[voting], minlength=size)[units[asking]].max(initial=0)
            if available < ks[-1]:
                cause = f"k is {ks[-1]:,}, but some rows have only {available:,} others to be their neighbours"
                raise InputError(rows.table.file, cause, "Use a smaller k, or more folds and groups.")
            pool = Pool(points[voting], truth[voting], units[voting])
            found[:, :, order[asking]] = votes(pool, points[asking], units[asking], ks, metric, len(coding.classes))
        return found


def _shuffled(points: Floats, truth: Ints, fields: RowFields, may_vote: Bools) -> Ints:
    """A random order of the rows that owes nothing to their order in the file.

    Without ids, only their labels tell equal rows apart. They are sorted by label, which a uniform shuffle then
    undoes. Its seed comes from the voters, or else similar data sets would all share one lucky or unlucky draw.
    """
    names = truth if fields.ids is None else fields.ids
    keys = [names, fields.weights, fields.groups, fields.folds, fields.parts, *points.T, may_vote]
    order = np.lexsort([key for key in keys if key is not None])
    seed = zlib.crc32(names[order[may_vote[order]]].tobytes())
    return np.random.default_rng(seed).permutation(order)


def feature_matrix(columns: Sequence[Column], allow_blanks: bool = False) -> Floats:
    points = np.column_stack([column.numbers() for column in columns]).astype(float)
    if len(faults := np.argwhere((abs(points) > 1e150) | (np.isnan(points) & (not allow_blanks)))):
        row, at = faults[0]
        problem = "no value" if np.isnan(points[row, at]) else "a boundless value"
        raise columns[at].error(
            row, f"{problem} in the feature {columns[at].name!r}", "Give every row a finite number."
        )
    return points
