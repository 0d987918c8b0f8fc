"""What each block of the bootstrap holds at a few thresholds. A resample is then a weighted sum of blocks."""

from functools import reduce

import numpy as np

from reportgen.arrays import Floats, for_each
from reportgen.deploy.policy import oriented
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import METRIC, MetricParams
from reportgen.stats.resampling import Blocks
from reportgen.stats.target import Target

_CHUNK, _ROWS_AT_ONCE = 1 << 13, 1 << 17
_AGAINST_AND_FOR = np.array([[-1.0], [1.0]])  # an area falls with false alarms, and rises with catches


def block_tallies(target: Target, thresholds: Floats, blocks: Blocks) -> Floats:
    """By block, kind and descending threshold, with the whole last.

    The kinds are the flagged weight of negatives and of positives; and, with costs by row, the total cost and what
    reviewing adds to it.
    """
    bins, costs = len(thresholds) + 1, target.costs
    steps = [own for own in (costs.flagging, costs.reviewing) if own is not None] if costs else []

    def tallied(start: int) -> Floats:
        rows = slice(start, start + _ROWS_AT_ONCE)
        scores = oriented(target.scores[rows], target.direction)
        flagging = [
            (scores[at : at + _CHUNK] >= thresholds[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)
            for at in range(0, len(scores), _CHUNK)
        ]
        cells = (blocks.of_row[rows].astype(np.intp) + 1) * bins - 1 - np.concatenate(flagging)
        weights, size = None if target.weights is None else target.weights[rows], blocks.size * bins
        counted = np.bincount(cells + size * target.positive[rows], weights, 2 * size)
        return np.concatenate([counted, *(np.bincount(cells, step[rows], size) for step in steps)], dtype=float)

    starts = [(start,) for start in range(0, len(target.scores), _ROWS_AT_ONCE)]
    kinds = reduce(np.add, for_each(tallied, starts, len(target.scores))).reshape(-1, blocks.size, bins)
    if costs:
        kinds[2, :, 0] += np.bincount(blocks.of_row, costs.cleared, blocks.size)
    if target.weights is not None:  # float32 has a narrow range
        kinds *= len(target.weights) / kinds[:2].sum()
    return np.asarray(kinds.cumsum(axis=2).swapaxes(0, 1), np.float32, order="C")


@np.errstate(invalid="ignore", divide="ignore")  # a class may weigh too little for float32
def area_influence(tallies: Floats, metric_params: MetricParams) -> Floats:
    """Each block's first-order effect on each of the `AREAS`, from the curve at these thresholds."""
    tallies = tallies[:, :2].astype(float).reshape(len(tallies), -1)
    totals = (np.ones(len(tallies)) @ tallies).reshape(2, -1)
    (fp, tp), wholes = totals, totals[:, -1:]
    rates = totals / wholes
    steps = rates.copy()  # the false alarm rate's, and then recall's
    steps[:, 1:] -= rates[:, :-1]
    precision = np.fmax(METRIC["precision"].of(Counts(tp, fp, tp[-1], fp[-1]), metric_params), 0)
    bend = steps[1, :-1] * (precision - precision**2)[:-1] / np.maximum(rates[:, :-1], 1e-300)

    gradients = np.zeros((3, *rates.shape))  # by area, class and threshold
    auc, average_precision, eer = gradients[..., :-1]
    auc[:] = (steps[::-1, :-1] + steps[::-1, 1:]) / 2 * _AGAINST_AND_FOR
    average_precision[:] = bend * _AGAINST_AND_FOR
    average_precision[1] -= precision[1:] - precision[:-1]
    eer[:, abs(rates[0, :-1] + rates[1, :-1] - 1).argmin()] = 0.5, -0.5
    gradients[..., -1] = -(gradients * rates).sum(axis=2)  # a rate falls as its class grows
    influence: Floats = ((gradients / wholes).reshape(3, -1) @ tallies.T).astype(np.float32)
    return influence
