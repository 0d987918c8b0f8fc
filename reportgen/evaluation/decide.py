"""The one place that answers "may this ship?"."""

from collections.abc import Mapping, Sequence
from typing import get_args

from reportgen.config.model import Config
from reportgen.evaluation.comparisons import clearly_broken, is_clearly_worse_held_out
from reportgen.evaluation.ranking import beats_chance
from reportgen.results.decision import Action, Assessment, Contest, Doubt, GateResult, Reason, Unfit, Unsound
from reportgen.results.performance import ExpectedPerformance
from reportgen.results.setting import Setting
from reportgen.stats.intervals import Optimism
from reportgen.stats.objective import Condition, Objective

Reasons = dict[Reason, list[Condition]]
_GATE_REASONS: Mapping[str, Reason] = {"age": "age_days", "new": "gate_failed", "in_use": "baseline_gate_failed"}
_WEIGHTIEST_FIRST = (*get_args(Doubt), *get_args(Unfit), *get_args(Unsound))


def find_doubts(contenders: Sequence[Setting]) -> Reasons:
    """What is wrong with the scores themselves, whether or not the conditions can be met."""
    if not beats_chance(contenders):
        return {"no_better_than_chance": []}
    return {"flipped": []} if contenders[0].id.flipped else {}


def find_faults(
    config: Config,
    objective: Objective,
    new: Assessment,
    expected: ExpectedPerformance,
    in_use: Assessment | None,
    in_use_excesses: Sequence[Condition],
    is_infeasible: bool,
    gates: Sequence[GateResult],
    optimism: Optimism,
) -> Reasons:
    """All else that is wrong with the data, the new rule and the rule in use."""
    bootstrap = config.statistics.bootstrap
    faults: Reasons = {}
    if is_infeasible:
        faults["infeasible"] = []
    else:
        broken = clearly_broken(new.held_out, objective, bootstrap) if new.held_out else []
        if broken or is_clearly_worse_held_out(new, optimism, objective, bootstrap):
            faults["not_confirmed"] = broken
        elif _is_unproven(new, expected, objective, config):
            faults["unproven"] = []
    if config.baseline and in_use is None:
        faults["baseline_missing"] = []
    if in_use and (broken := [*clearly_broken(in_use.performance, objective, bootstrap), *in_use_excesses]):
        faults["baseline_breaks_condition"] = broken
    for gate in (result.gate for result in gates if not result.is_met):
        lacks_its_rule = (gate.subject == "new" and is_infeasible) or (gate.needs_baseline and not in_use)
        if not lacks_its_rule:  # which is a fault of its own
            faults[_GATE_REASONS[gate.subject]] = []
    return faults


def _is_unproven(new: Assessment, expected: ExpectedPerformance, objective: Objective, config: Config) -> bool:
    """Held-out rows can vouch for a rule that lacks the margin, and stop one that has it if it is unlikely to hold."""
    if not config.required_chance:
        return False
    needed = 0.5 if objective.margin else config.required_chance
    return new.observed.has_constant(objective) or (expected.chance or 0) < needed


def decide(faults: Reasons, has_rule_in_use: bool, contest: Contest | None) -> tuple[Action, Reasons]:
    reasons: Reasons = {reason: faults[reason] for reason in _WEIGHTIEST_FIRST if reason in faults}
    is_fit = reasons.keys().isdisjoint(get_args(Unfit))
    is_sound = has_rule_in_use and reasons.keys().isdisjoint(get_args(Unsound))
    if not reasons.keys().isdisjoint(get_args(Doubt)):
        return "hold", reasons
    if not is_sound:
        return "ship" if is_fit else "hold", reasons
    if not is_fit:
        return "keep", reasons
    if contest and contest.is_won:
        return "ship", {"clearly_better": []}
    if contest and contest.is_preferred:
        return "ship", {"preferred": []}
    return "keep", {"not_clearly_better": []}
