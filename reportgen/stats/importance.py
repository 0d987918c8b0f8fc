"""How much each parameter matters to an outcome, and the trend along one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints

_LEVEL = 0.05
_MOST_PIECES, _MOST_LEVELS = 4, 100
_FEWEST_SPARE = 7  # degrees of freedom, to measure the noise by
_BANDWIDTH = 0.15  # of the axis


class Factor(NamedTuple):
    """One parameter, with an entry for each setting."""

    levels: Ints  # equal for equal values, from 0; -1 where the setting has no such parameter
    numbers: Floats  # on the scale that they were drawn on; NaN where the value is not a number


class Importance(NamedTuple):
    variance: float  # that it accounts for, less what noise would; NaN if there are too few settings
    is_clear: bool  # it is more than noise


class Trend(NamedTuple):
    """A smooth line through scattered points."""

    x: Floats
    y: Floats
    noise: float  # the standard deviation about it

    def rising_end(self) -> int:
        """-1 or 1 if it is highest at that end, and climbs over the last quarter by more than the noise. Else 0."""
        quarter = len(self.y) // 4
        for end, y in ((-1, self.y[::-1]), (1, self.y)):
            if y.argmax() == len(y) - 1 and y[-1] - y[-1 - quarter] > max(self.noise, np.ptp(y) / 10):
                return end
        return 0


def importances(factors: Sequence[Factor], outcome: Floats) -> list[Importance]:
    """Main effects: exact on a full grid, and otherwise from an additive model."""
    if not factors or not np.ptp(outcome):
        return [Importance(0, False) for _ in factors]
    outcome = (outcome - outcome.mean()) / abs(outcome).max()
    cells = np.prod([float(factor.levels.max() + 1) for factor in factors])
    if cells == len(outcome) and all(factor.levels.min() >= 0 for factor in factors):
        sums = [np.bincount(own.levels, outcome) ** 2 @ (1 / np.bincount(own.levels)) for own in factors]
        return [Importance(float(own), bool(own > 1e-12 * (outcome @ outcome))) for own in sums]
    return _additive(factors, outcome)


def _additive(factors: Sequence[Factor], outcome: Floats) -> list[Importance]:
    """Forward selection by F test, where a number's term is a linear spline with knots at its quantiles.

    A search that homes in makes its parameters move together. So a selected term gets the mean of what it explains
    alone and what it adds to the other selected ones, and any other term gets only what it would add.
    """
    pieces = int(np.clip((len(outcome) - 1) // (2 * len(factors)), 2, _MOST_PIECES))
    model, everything = _Model([_term(factor, pieces) for factor in factors], outcome), range(len(factors))
    selected: set[int] = set()
    while len(selected) < len(factors):
        p, best = min((model.gain(at, selected).p, at) for at in everything if at not in selected)
        if p >= _LEVEL / len(factors):
            break
        selected.add(best)
    added = [model.gain(at, selected - {at}).variance for at in everything]
    return [
        Importance((own + model.gain(at, set()).variance) / 2 if at in selected else own, at in selected)
        for at, own in enumerate(added)
    ]


class _Gain(NamedTuple):
    variance: float
    p: float


class _Model:
    """Least squares on any of these centred terms."""

    def __init__(self, terms: Sequence[Floats], outcome: Floats) -> None:
        design = np.hstack(terms)
        self._owners = np.repeat(np.arange(len(terms)), [term.shape[1] for term in terms])
        self._gram, self._moments = design.T @ design, design.T @ outcome
        self._total, self._degrees = float(outcome @ outcome), len(outcome) - 1

    def gain(self, term: int, given: set[int]) -> _Gain:
        """What a term adds to the `given` ones, less what noise would."""
        (before, old_rank), (after, rank) = self._explained(given), self._explained(given | {term})
        degrees, spare = rank - old_rank, self._degrees - rank
        if degrees < 1 or spare < _FEWEST_SPARE:
            return _Gain(np.nan, 1)
        gain, noise = max(after - before, 0), max(self._total - after, 1e-9 * self._total) / spare
        return _Gain(max(gain - degrees * noise, 0), f_tail(gain / degrees / noise, degrees, spare))

    def _explained(self, terms: set[int]) -> tuple[float, int]:
        """The sum of squares, and the rank."""
        kept = np.isin(self._owners, list(terms))
        fit, _, rank, _ = np.linalg.lstsq(self._gram[np.ix_(kept, kept)], self._moments[kept], rcond=1e-10)
        return float(fit @ self._moments[kept]), int(rank)


def f_tail(f: float, degrees: int, spare: int) -> float:
    """The p of an F test, by Paulson's approximation. SciPy takes longer to load than most sweeps take to score."""
    above, below, root = 2 / (9 * degrees), 2 / (9 * spare), f ** (1 / 3)
    z = ((1 - below) * root - (1 - above)) / math.sqrt(above + below * root**2)
    return math.erfc(z / math.sqrt(2)) / 2


def _term(factor: Factor, pieces: int) -> Floats:
    """Centred where the parameter exists, so that being there at all is credited to whichever decides that."""
    is_present, is_smooth = factor.levels >= 0, np.isfinite(factor.numbers)
    is_smooth &= len(np.unique(factor.levels[is_smooth])) > pieces + 1
    levels = np.unique(factor.levels[is_present & ~is_smooth])
    columns = [factor.levels == level for level in levels] if len(levels) <= _MOST_LEVELS else []
    if is_smooth.any():
        knots = np.unique(np.quantile(factor.numbers[is_smooth], np.linspace(0, 1, pieces + 1)))
        columns += [np.where(is_smooth, np.interp(factor.numbers, knots, hat), 0) for hat in np.eye(len(knots))]
    if is_present.sum() <= _FEWEST_SPARE:  # so few would only soak up an outlier
        columns = []
    term = np.array(columns, float).reshape(-1, len(is_present)).T
    centred: Floats = is_present[:, None] * (term - term[is_present].mean(axis=0))
    return centred


def trend(x: Floats, y: Floats) -> Trend:
    """Local linear regression with Gaussian weights. It widens where the points are sparse."""
    low, span = x.min(), np.ptp(x)
    grid, places = np.linspace(0, 1, 41), (x - low) / span
    gaps = places - grid[:, None]
    reach = np.sort(abs(gaps), axis=1)[:, min(len(x) - 1, 5), None]
    weights = np.exp(-0.5 * (gaps / np.maximum(_BANDWIDTH, reach)) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    centre, level = (weights * gaps).sum(axis=1), weights @ y
    deviations = gaps - centre[:, None]
    slope = (weights * deviations) @ y / np.maximum((weights * deviations**2).sum(axis=1), 1e-4)
    line = np.clip(level - slope * centre, y.min(), y.max())
    return Trend(low + grid * span, line, float(np.std(y - np.interp(places, grid, line))))
