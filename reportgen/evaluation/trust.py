"""How far the recommendation can be trusted."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.evaluation.leaders import Look
from reportgen.results.model import ExpectedPerformance
from reportgen.results.setting import PairedTest, Setting, Standing
from reportgen.stats.influence import holm
from reportgen.stats.intervals import EffectiveSizes, Optimism, RatePosterior
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.selection import Selection


def outlook_of(
    point: Point, sizes: EffectiveSizes, objective: Objective, bootstrap: Bootstrap, selection: Selection | None = None
) -> ExpectedPerformance:
    """Of a fixed rule or, given the `selection` that led to it, of one chosen on these very rows."""
    is_lucky = point.kind not in ("none", "all")  # those two do the same on any data
    optimism = selection.optimism if selection and is_lucky else Optimism()
    posterior = RatePosterior.about(point.counts, sizes, bootstrap, optimism)
    gaps = objective.observed_gaps(posterior.draws)
    return ExpectedPerformance(
        posterior.estimates(objective.metric_params, bootstrap), [float(np.mean(gap <= 0)) for gap in gaps], sizes
    )


def standings_of(
    settings: Sequence[Setting], winner: Setting, looks: Mapping[Setting, Look], selection: Selection
) -> list[Standing]:
    tested = {setting: look.p for setting, look in looks.items() if look.p is not None}
    adjusted = dict(zip(tested, holm(list(tested.values()), len(settings) - 1), strict=True))
    paired_test = {each: PairedTest(auc_lead(each, winner), p, adjusted[each]) for each, p in tested.items()}
    return [
        Standing(rate, indistinguishable and not each.shortfall, paired_test.get(each))
        for each, rate, indistinguishable in zip(
            settings, selection.win_rates.tolist(), selection.indistinguishable.tolist(), strict=True
        )
    ]


def auc_lead(setting: Setting, winner: Setting) -> float:
    return (setting.auc.value or 0.0) - (winner.auc.value or 0.0)
