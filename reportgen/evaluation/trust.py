"""How far the recommendation can be trusted."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.evaluation.leaders import Look
from reportgen.results.model import Outlook
from reportgen.results.setting import Setting, Standing, Versus
from reportgen.stats.influence import holm
from reportgen.stats.intervals import Belief, Sizes
from reportgen.stats.point import Point
from reportgen.stats.resampling import Design
from reportgen.stats.rule import Rule
from reportgen.stats.selection import Selection


def outlook_of(point: Point, sizes: Sizes, rule: Rule, design: Design, selection: Selection | None = None) -> Outlook:
    """Of a fixed rule or, given the `selection` that led to it, of one chosen on these very rows."""
    is_lucky = point.kind not in ("none", "all")  # those two do the same on any data
    luck = (selection.tpr_luck, selection.fpr_luck) if selection and is_lucky else (0, 0)
    belief = Belief.about(point.counts, sizes, design, luck)
    gaps = rule.bare_gaps(belief.draws)
    return Outlook(belief.estimates(rule.stakes, design), [float(np.mean(gap <= 0)) for gap in gaps], sizes)


def standings_of(
    settings: Sequence[Setting], winner: Setting, looks: Mapping[Setting, Look], selection: Selection
) -> list[Standing]:
    tested = {setting: look.p for setting, look in looks.items() if look.p is not None}
    adjusted = dict(zip(tested, holm(list(tested.values()), len(settings) - 1), strict=True))
    versus = {each: Versus(auc_lead(each, winner), p, adjusted[each]) for each, p in tested.items()}
    return [
        Standing(rate, is_level and not each.shortfall, versus.get(each))
        for each, rate, is_level in zip(settings, selection.win_rates.tolist(), selection.level.tolist(), strict=True)
    ]


def auc_lead(setting: Setting, winner: Setting) -> float:
    return (setting.auc.value or 0.0) - (winner.auc.value or 0.0)
