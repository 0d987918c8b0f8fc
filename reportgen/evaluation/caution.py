"""The best point that meets the conditions with confidence."""

import math
from dataclasses import replace

import numpy as np

from reportgen.results.evaluation import Caution
from reportgen.results.setting import Setting
from reportgen.stats.intervals import EffectiveSizes
from reportgen.stats.margin import Margin
from reportgen.stats.objective import Objective

_GROWTH = 1.1 ** np.arange(1, 98)  # up to about ten thousand times the rows


def price_of_caution(best: Setting, cautious: Setting, objective: Objective, z: float) -> Caution:
    """`best` and `cautious` are the winners without the margin `z` and with it."""
    if not cautious.shortfall:
        return Caution(best, cautious, None)
    needs = [] if best.shortfall else [_rows_needed(setting, objective, z) for setting in (cautious, best)]
    return Caution(best, None, min(filter(None, needs), default=None))


def _rows_needed(setting: Setting, objective: Objective, z: float) -> int | None:
    """How many more rows like these would let this setting's point be vouched for."""

    def holds(growth: float) -> bool:
        for target in setting.performance.by_target.values():
            margin = Margin(z, EffectiveSizes(*(size * growth for size in target.sizes)))
            if not all(gap <= 0 for gap in replace(objective, margin=margin).gaps(target.point.counts)):
                return False
        return True

    if (growth := next(filter(holds, _GROWTH), None)) is None:
        return None
    more: int = math.ceil(setting.performance.rows * (growth - 1))
    step = int(10 ** max(len(str(more)) - 2, 0))
    return math.ceil(more / step) * step
