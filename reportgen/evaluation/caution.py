"""The best point that meets the conditions with confidence."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.config.model import Config
from reportgen.evaluation.measures import EvaluationOptions
from reportgen.evaluation.ranking import rank
from reportgen.evaluation.sweep import Sweep, sweep_of
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Caution
from reportgen.results.setting import Setting
from reportgen.sources.files import changed
from reportgen.sources.plan import Model
from reportgen.stats.intervals import EffectiveSizes
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import Counts
from reportgen.stats.objective import Objective

_GROWTH = 1.1 ** np.arange(1, 98)  # up to about ten thousand times the rows


def deciding_sweep(
    config: Config, models: Sequence[Model], workers: Workers, drawn: bool
) -> tuple[Sweep, Caution | None]:
    """Conditions call for a second sweep, whose margin depends on how many settings the first one found."""
    objective, bootstrap = config.recommend.objective, config.statistics.bootstrap
    deciding = EvaluationOptions(objective, bootstrap, drawn, replicated=bootstrap.resamples > 0)
    if not objective.conditions:
        return sweep_of(config, models, deciding, workers), None
    aside = replace(deciding, drawn=False, replicated=False)
    first, second = (aside, deciding) if config.recommend.margin else (deciding, aside)
    plain = sweep_of(config, models, first, workers)
    careful = replace(objective, margin=Margin(bootstrap.strict_z(len(plain.entries) * len(objective.conditions))))
    cautious = sweep_of(config, models, replace(second, objective=careful, excluded=plain.method.excluded), workers)
    for altered in set(cautious.inputs) - set(plain.inputs):
        raise changed(altered.path)
    (best, *_), _ = rank(list(plain.entries), objective)
    (safest, *_), _ = rank(list(cautious.entries), careful)
    return cautious if config.recommend.margin else plain, _caution(best, safest, careful)


def _caution(best: Setting, cautious: Setting, objective: Objective) -> Caution:
    """`best` and `cautious` are the winners without the margin and with it."""
    if not cautious.shortfall:
        return Caution(best, cautious, None)
    needs = [] if best.shortfall else [_rows_needed(each, objective) for each in (cautious, best)]
    return Caution(best, None, min(filter(None, needs), default=None))


def _rows_needed(setting: Setting, objective: Objective) -> int | None:
    """How many more rows like these would let this setting's point be vouched for."""
    points = [(each.choice.point.counts, each.sizes) for each in setting.outcomes.values()]
    growth = next((factor for factor in _GROWTH if _holds(points, factor, objective)), None)
    if growth is None:
        return None
    more: int = math.ceil(setting.rows * (growth - 1))
    step = int(10 ** max(len(str(more)) - 2, 0))
    return math.ceil(more / step) * step


def _holds(points: Sequence[tuple[Counts, EffectiveSizes]], factor: float, objective: Objective) -> bool:
    assert objective.margin is not None
    margins = (Margin(objective.margin.z, EffectiveSizes(*(size * factor for size in sizes))) for _, sizes in points)
    return all(
        gap <= 0
        for (counts, _), margin in zip(points, margins, strict=True)
        for gap in replace(objective, margin=margin).gaps(counts)
    )
