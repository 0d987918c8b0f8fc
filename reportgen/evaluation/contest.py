"""The new rule against the rule in use."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.comparisons import BlockCounts, detectable_gain, is_clear_lead, resampled_gains
from reportgen.evaluation.sweep import Sweep
from reportgen.results.decision import Contest
from reportgen.results.setting import Setting
from reportgen.stats.intervals import Optimism
from reportgen.stats.metrics import AREAS


def contest(
    sweep: Sweep, settings: list[Setting], counts: list[BlockCounts], optimism: Optimism, is_as_safe: bool
) -> Contest:
    """Each list has the new rule's first."""
    objective, bootstrap, (new, old) = sweep.options.objective, sweep.options.bootstrap, settings
    gains, is_preferred = resampled_gains(counts[0], counts[1], optimism, objective, bootstrap), False
    if (prefer := objective.prefer) and prefer.price(new.number(prefer.name)) < prefer.price(old.number(prefer.name)):
        on_objective = _area_gains(sweep, new, old) if objective.by in AREAS else gains
        is_preferred = not is_clear_lead(-on_objective - prefer.within, bootstrap)
    return Contest(is_clear_lead(gains, bootstrap), is_as_safe, detectable_gain(gains, bootstrap), is_preferred)


def _area_gains(sweep: Sweep, new: Setting, old: Setting) -> Floats:
    """`within` is then in the area's units, which no threshold moves."""
    objective, bootstrap = sweep.options.objective, sweep.options.bootstrap

    def areas(setting: Setting) -> Floats:
        area, replicates = setting.performance.mean(objective.by) or 0, sweep.summaries[setting.id].replicates
        return replicates.areas(objective.by, area, bootstrap) if replicates else np.array([area])

    return objective.sign * (areas(new) - areas(old))
