"""What each parameter does."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from reportgen.results.setting import Setting
from reportgen.stats.importance import Trend

Scale = Literal["linear", "log"]


class Effect(NamedTuple):
    name: str
    importance: float | None  # its share of what the parameters explain, if that can be told
    is_clear: bool  # its effect is more than noise
    scale: Scale
    settings: Sequence[Setting] = ()  # those to draw, from its lowest value to its highest

    # On a grid:
    is_held: bool = False  # the other parameters stay at the winner's values; if not, each value has its best setting
    repeats: bool = False  # some value is in more than one setting
    spread: float = 0  # of the objective
    is_idle: bool = False  # it changes next to nothing, whatever the others are

    # Of scattered numbers:
    trend: Trend | None = None  # along its scale, with higher better


class Effects(NamedTuple):
    by_importance: list[Effect]
    measure: str  # that importance and trends are of: the objective, or AUC if some setting cannot meet the conditions
    sign: int  # 1 if a higher measure is better
    is_scattered: bool  # as in a random or Bayesian search: few settings differ in one parameter alone
    has_too_few: bool  # settings, to tell an effect from noise

    @property
    def names(self) -> list[str]:
        return [effect.name for effect in self.by_importance]
