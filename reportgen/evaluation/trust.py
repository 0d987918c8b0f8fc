"""How far the recommendation can be trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.evaluation.leaders import Look
from reportgen.results.model import Outlook, Setting, Versus
from reportgen.stats.influence import holm
from reportgen.stats.intervals import Belief, Sizes
from reportgen.stats.point import Point
from reportgen.stats.resampling import Design
from reportgen.stats.rule import Rule
from reportgen.stats.selection import Selection


def outlook_of(point: Point, sizes: Sizes, rule: Rule, design: Design, selection: Selection | None = None) -> Outlook:
    """Of a fixed rule or, given the `selection` that led to it, of one chosen on these very rows."""
    luck = (0, 0) if selection is None else (selection.tpr_luck, selection.fpr_luck)
    belief = Belief.about(point.counts, sizes, design, luck)
    gaps = replace(rule, margin=None).gaps(belief.draws)
    return Outlook(belief.estimates(rule.stakes, design), [float(np.mean(gap <= 0)) for gap in gaps], sizes)


def paired_tests(looks: Mapping[Setting, Look], ranked: Sequence[Setting]) -> dict[Setting, Versus]:
    tested = {setting: look.p for setting, look in looks.items() if look.p is not None}
    adjusted = holm(list(tested.values()), len(ranked) - 1)
    return {
        setting: Versus(auc_lead(setting, ranked[0]), p, after)
        for (setting, p), after in zip(tested.items(), adjusted, strict=True)
    }


def auc_lead(setting: Setting, winner: Setting) -> float:
    return (setting.auc.value or 0.0) - (winner.auc.value or 0.0)
