"""What each block of the bootstrap holds at a few thresholds. A resample is then a weighted sum of blocks."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.policy import oriented
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import METRIC, MetricParams
from reportgen.stats.resampling import Blocks
from reportgen.stats.target import Target

_CHUNK = 1 << 13


def block_tallies(target: Target, thresholds: Floats, blocks: Blocks) -> Floats:
    """By block, kind and descending threshold, with the whole last.

    The kinds are the flagged weight of negatives and of positives; and, with costs by row, the total cost and what
    reviewing adds to it.
    """
    bins, costs = len(thresholds) + 1, target.costs
    steps = [own for own in (costs.flagging, costs.reviewing) if own is not None] if costs else []
    counted, spent = np.zeros(blocks.size * bins * 2), np.zeros((len(steps), blocks.size * bins))
    for start in range(0, len(target.scores), _CHUNK * 16):
        rows = slice(start, start + _CHUNK * 16)
        scores = oriented(target.scores[rows], target.direction)
        flagging = [
            (scores[at : at + _CHUNK] >= thresholds[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)
            for at in range(0, len(scores), _CHUNK)
        ]
        cells = (blocks.of_row[rows].astype(np.intp) + 1) * bins - 1 - np.concatenate(flagging)
        weights = None if target.weights is None else target.weights[rows]
        counted += np.bincount(cells * 2 + target.positive[rows], weights, len(counted))
        for total, step in zip(spent, steps, strict=True):
            total += np.bincount(cells, step[rows], len(total))
    if costs:
        spent[0, ::bins] += np.bincount(blocks.of_row, costs.cleared, blocks.size)
    scale = 1 if target.weights is None else len(target.weights) / counted.sum()  # float32 has a narrow range
    kinds = np.concatenate([counted.reshape(-1, 2).T, spent]).reshape(-1, blocks.size, bins)
    return np.asarray(kinds.swapaxes(0, 1).cumsum(axis=2) * scale, np.float32, order="C")


def area_influence(tallies: Floats, metric_params: MetricParams) -> Floats:
    """Each block's first-order effect on each of the `AREAS`, from the curve at these thresholds."""
    tallies = tallies[:, :2]
    totals = tallies.sum(axis=0, dtype=float)
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = totals / totals[:, -1:]
        counts = Counts(totals[1], totals[0], totals[1, -1], totals[0, -1])
        precision = np.nan_to_num(METRIC["precision"].of(counts, metric_params))
        steps = np.diff(rates, prepend=0)  # the false alarm rate's, and then recall's
        around = (steps[:, :-1] + steps[:, 1:]) / 2
        bend = np.nan_to_num((steps[1] * precision * (1 - precision))[:-1] / rates[:, :-1])
    crossing = np.zeros(len(around[0]))
    crossing[abs(rates[0, :-1] + rates[1, :-1] - 1).argmin()] = 0.5
    gradients = np.array([[-around[1], around[0]], [-bend[0], bend[1] - np.diff(precision)], [crossing, -crossing]])
    moves = (tallies[..., :-1] - tallies[..., -1:] * rates[:, :-1]) / totals[:, -1:]
    influence: Floats = (gradients.reshape(3, -1) @ moves.reshape(len(moves), -1).T).astype(np.float32)
    return influence
