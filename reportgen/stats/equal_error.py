"""Where a curve, its points joined by straight lines, has equal miss and false alarm rates."""

from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, distinct
from reportgen.stats.choice import cutoff_at
from reportgen.stats.curve import Boxes, Curve
from reportgen.stats.intervals import EffectiveSizes


class EqualError(NamedTuple):
    rate: float
    threshold: float | None  # nearest the crossing; none if all scores are equal
    flatness: float  # of the curve there: at 1 the rate depends on the positives alone, and at 0 on the negatives

    def size(self, sizes: EffectiveSizes) -> float:
        """The rows that give a share the same variance."""
        return 1 / (self.flatness**2 / sizes.positives + (1 - self.flatness) ** 2 / sizes.negatives)


def equal_error(curve: Curve) -> EqualError:
    """Recall plus the false alarm rate falls from 2 to 0 as the threshold rises, and is 1 at the crossing."""
    boxes = curve.boxes
    coarse_fpr, coarse_sums, box = _rates(curve, boxes)
    pos, neg = slice(*boxes.pos_edges[box : box + 2]), slice(*boxes.neg_edges[box : box + 2])
    thresholds = distinct(curve.pos.scores[pos], curve.neg.scores[neg], boxes.marks[box + 1 : box + 2])
    fpr, sums, at = _rates(curve, curve.cut_at(thresholds))
    along = (sums[at] - 1) / (sums[at] - sums[at + 1])
    rate = float(fpr[at] + along * (fpr[at + 1] - fpr[at]))

    nearest = (cutoff_at(curve, float(thresholds[own])) for own in ((at, at + 1) if along < 0.5 else (at + 1, at)))
    reach = max(rate, 0.02)
    before, after = np.interp([1 - reach, 1 + reach], coarse_sums[::-1], coarse_fpr[::-1])
    return EqualError(
        rate=rate,
        threshold=next((cutoff.threshold for cutoff in nearest if cutoff.kind == "threshold"), None),
        flatness=float(after - before) / (2 * reach),
    )


def _rates(curve: Curve, boxes: Boxes) -> tuple[Floats, Floats, int]:
    """The false alarm rates, their sums with recall, and the last place where that is 1 or more."""
    fpr = boxes.fp / curve.neg.total
    sums = fpr + boxes.tp / curve.pos.total
    return fpr, sums, int(np.count_nonzero(sums >= 1)) - 1
