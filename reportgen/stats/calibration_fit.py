"""The calibration slope, intercept and observed-to-expected ratio, with their intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, distinct
from reportgen.stats.curve import SortedScores
from reportgen.stats.intervals import Estimate
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.target import Target

_CELLS = 1 << 12  # a class with many more rows than this is fitted in cells
_CHUNK = 1 << 14
_MANY_ROWS = 1 << 20  # with more, groups are too slow to number, and the bootstrap's blocks of them stand in
_FEWEST_UNITS = 5  # to judge a sandwich variance by


class _Cells(NamedTuple):
    """Rows of one class with nearly one score, or single rows if there are few. The masses add up to 1."""

    positive: Bools
    scores: Floats
    mass: Floats
    squares: Floats  # the sum of the rows' squared masses

    def take(self, kept: Bools) -> "_Cells":
        return _Cells._make(field[kept] for field in self)


class _Fit(NamedTuple):
    value: float
    variance: float  # model-based, times the number of rows
    influence: Callable[[Bools, Floats], Floats]  # on the value, of a unit of mass with this label and score


_UNDEFINED = _Fit(np.nan, np.nan, lambda _, scores: np.zeros(len(scores)))


@dataclass(frozen=True, eq=False)
class CalibrationSample:
    target: Target
    share: float  # of positives
    reweighted: bool
    groups: Ints | None
    bootstrap: Bootstrap

    def estimates(self) -> tuple[Estimate, Estimate, Estimate]:
        """The slope, the intercept and the ratio of observed to expected."""
        curve = self.target.curve
        sides = _cells(curve.pos, True, self.share), _cells(curve.neg, False, 1 - self.share)
        cells = _Cells._make(np.concatenate(pair) for pair in zip(*sides, strict=True))
        inner = cells.take((cells.scores > 0) & (cells.scores < 1))
        fits = _slope(inner), _intercept(inner), _log_ratio(cells)
        if self.target.weights is None and self.groups is None and not self.reweighted:
            variances = np.array([fit.variance for fit in fits]) / len(self.target.scores)
        else:
            variances = self._sandwich(fits, cells)
        reach = self.bootstrap.z * np.sqrt(np.where(variances > 1e-24, variances, np.nan))
        slope, intercept, log_ratio = np.array([[fit.value] for fit in fits]) + np.outer(reach, [0, -1, 1])
        return _estimate(slope), _estimate(intercept), _estimate(np.exp(log_ratio))

    def _sandwich(self, fits: tuple[_Fit, ...], cells: _Cells) -> Floats:
        """Each fit's variance: the sum of the squared influences of the groups, or else of the rows."""
        influence = np.array([fit.influence(cells.positive, cells.scores) for fit in fits])
        centres = np.zeros((len(fits), 2))
        if self.reweighted:  # each class's share is then fixed, and only what varies within a class counts
            by_class = np.column_stack([~cells.positive, cells.positive]) * cells.mass[:, None]
            centres = influence @ by_class / by_class.sum(axis=0)
        if self.groups is None:
            spread = (influence - centres[:, cells.positive.astype(np.intp)]) ** 2 @ cells.squares
            units = 1 / cells.squares.sum()
        else:
            masses, sums = self._by_group(self.groups, fits, centres)
            spread, units = (sums**2).sum(axis=1), 1 / (masses @ masses)
        variances: Floats = spread * (units / (units - 1) if units.round(6) >= _FEWEST_UNITS else np.nan)
        return variances

    def _by_group(self, groups: Ints, fits: tuple[_Fit, ...], centres: Floats) -> tuple[Floats, Floats]:
        """Each group's mass, and its influence on each fit."""
        target, size = self.target, len(groups)
        codes = self.bootstrap.blocks(groups, size).of_row if size > _MANY_ROWS else np.unique_inverse(groups)[1]
        shares, totals = np.array([[1 - self.share, self.share], [target.curve.neg.total, target.curve.pos.total]])
        sums = np.zeros((1 + len(fits), int(codes.max()) + 1))
        for start in range(0, size, _CHUNK):
            rows = slice(start, start + _CHUNK)
            positive, scores = target.positive[rows], target.scores[rows].astype(float)
            side, group = positive.astype(np.intp), codes[rows].astype(np.intp)
            mass = (1 if target.weights is None else target.weights[rows]) / totals[side] * shares[side]
            np.add.at(sums[0], group, mass)
            for fit, centre, own in zip(fits, centres, sums[1:], strict=True):
                np.add.at(own, group, mass * (fit.influence(positive, scores) - centre[side]))
        return sums[0], sums[1:]


def _estimate(figures: Floats) -> Estimate:
    value, low, high = figures.tolist()
    if np.isfinite(figures).all():
        return Estimate(value, low, high)
    return Estimate(value if np.isfinite(value) else None)


def _cells(side: SortedScores, positive: bool, share: float) -> _Cells:
    starts = _cell_starts(side.scores)
    stops = np.append(starts[1:], len(side.scores))
    if side.tail is None:
        mass = (stops - starts) / side.total
        sums, squares = np.add.reduceat(side.scores, starts, dtype=float) / side.total, mass / side.total
    else:
        each = np.diff(side.tail) / -side.total
        mass, sums, squares = (np.add.reduceat(each * by, starts) for by in (1, side.scores, each))
    means = np.clip(sums / mass, side.scores[starts], side.scores[stops - 1])  # rounding must not part equal scores
    cells = _Cells(np.full(len(starts), positive), means, mass * share, squares * share**2)
    return cells.take(cells.mass > 0)


def _cell_starts(scores: Floats) -> Ints:
    """Cells are narrow both in rank and in logit, and single rows at the ends, where separation is decided."""
    size = len(scores)
    if size <= 4 * _CELLS:
        return np.arange(size)
    zero, one = np.array([0, 1], scores.dtype)  # a key of another type would have the scores copied
    first, stop = scores.searchsorted(zero, "right"), scores.searchsorted(one)
    if first == stop:
        return distinct(np.array([0, stop % size]))
    low, high = _logit(scores[[first, stop - 1]].astype(float))
    marks = _expit(np.linspace(low, high, _CELLS)).astype(scores.dtype)
    inward = np.geomspace(1, stop - first, _CELLS // 4).astype(np.intp)
    evenly = np.linspace(first, stop, _CELLS).astype(np.intp)
    return distinct(np.concatenate([[0], first + inward, stop - inward, evenly, scores.searchsorted(marks)]) % size)


def _log_ratio(cells: _Cells) -> _Fit:
    observed, expected = cells.mass[cells.positive].sum(), (cells.mass * cells.scores).sum()
    if not (observed and expected):
        return _UNDEFINED
    return _Fit(
        value=np.log(observed / expected),
        variance=(1 - observed) / observed,  # of the log of a binomial share
        influence=lambda positive, scores: positive / observed - scores / expected,
    )


def _intercept(cells: _Cells) -> _Fit:
    if cells.positive.all() or not cells.positive.any():
        return _UNDEFINED
    return _logistic(cells, lambda logits: (np.ones((1, len(logits))), logits))


def _slope(cells: _Cells) -> _Fit:
    pos, neg = cells.scores[cells.positive], cells.scores[~cells.positive]
    if pos.min(initial=1) >= neg.max(initial=0) or neg.min(initial=1) >= pos.max(initial=0):
        return _UNDEFINED  # the classes are separated, so a steeper slope always fits better
    centre = np.average(_logit(cells.scores), weights=cells.mass)
    return _logistic(cells, lambda logits: (np.array([np.ones(len(logits)), logits - centre]), np.zeros(len(logits))))


def _logistic(cells: _Cells, model: Callable[[Floats], tuple[Floats, Floats]]) -> _Fit:
    """The last coefficient of a logistic regression, by Newton's method. `model` maps logits to terms and offset."""
    terms, offset = model(_logit(cells.scores))
    signs = np.where(cells.positive, 1, -1)

    def loss(coefficients: Floats) -> float:
        return float(cells.mass @ np.logaddexp(0, -signs * (coefficients @ terms + offset)))

    odds = cells.mass[cells.positive].sum() / cells.mass[~cells.positive].sum()
    coefficients = np.zeros(len(terms))
    coefficients[0] = np.log(odds) - np.average(offset, weights=cells.mass)
    for _ in range(100):
        margins = signs * (coefficients @ terms + offset)
        misses = _expit(-margins)
        information = terms * (cells.mass * misses * _expit(margins)) @ terms.T
        # Scores that differ only by rounding, or weights that leave one row all the say, tell nothing.
        if not np.isfinite(information).all() or np.linalg.eigvalsh(information)[0] < 1e-12:
            return _UNDEFINED
        inverse = np.linalg.inv(information)
        step = inverse @ (terms @ (cells.mass * signs * misses))
        if (abs(step) <= 1e-9 * (1 + abs(coefficients))).all():
            break
        allowed = loss(coefficients) * (1 + 1e-12)
        while loss(coefficients + step) > allowed:
            step /= 2
        coefficients += step
    else:
        return _UNDEFINED

    def influence(positive: Bools, scores: Floats) -> Floats:
        terms, offset = model(logits := _logit(scores))
        residuals = positive - _expit(coefficients @ terms + offset)
        return np.where(np.isfinite(logits), inverse[-1] @ terms * residuals, 0)

    return _Fit(coefficients[-1], inverse[-1, -1], influence)


def _logit(shares: Floats) -> Floats:
    logits: Floats = np.log(shares / (1 - shares))
    return logits


def _expit(logits: Floats) -> Floats:
    shares: Floats = 1 / (1 + np.exp(-logits))
    return shares
