"""How the rule in use does on today's data, and whether the winner is clearly better."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.model import Config
from reportgen.deploy.policy import Cutoff
from reportgen.errors import ConfigError, listing
from reportgen.evaluation.leaders import Look
from reportgen.evaluation.measures import EvaluationOptions
from reportgen.results.history import Record
from reportgen.results.model import Baseline
from reportgen.results.setting import Setting
from reportgen.stats.metrics import Counts
from reportgen.stats.objective import Objective
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.selection import Selection
from reportgen.values import Params, label_key, params_key, setting_name


@dataclass(frozen=True)
class InUse:
    params: Params
    source: str  # "the config", or the run that recommended it
    setting: Setting | None  # none if today's sweep lacks it
    cutoffs: dict[str, Cutoff]


def rule_in_use(
    config: Config, earlier: Sequence[Record], settings: Sequence[Setting], any_skipped: bool
) -> InUse | None:
    given = [each for each in settings if not each.flipped]
    if config.baseline:
        return _from_config(config, given, any_skipped)
    record = next((each for each in reversed(earlier) if each.passed), None)
    if record is None:
        return None
    source, stored = f"the run of {record.day}", {label_key(name): cutoff for name, cutoff in record.cutoffs.items()}
    setting = next((each for each in given if params_key(each.params) == params_key(record.params)), None)
    if setting is None or not all(label_key(name) in stored for name in setting.outcomes):
        return InUse(record.params, source, None, {})
    return InUse(setting.params, source, setting, {name: stored[label_key(name)] for name in setting.outcomes})


def _from_config(config: Config, settings: Sequence[Setting], any_skipped: bool) -> InUse:
    assert config.baseline is not None
    params, by_class = (
        config.baseline.params,
        {label_key(name): each for name, each in config.baseline.thresholds.items()},
    )
    fitting = [each for each in settings if params_key(params) <= params_key(each.params)]
    if not fitting and any_skipped:
        return InUse(params, "the config", None, {})
    if len(fitting) != 1:
        cause = f"{len(fitting) or 'no'} settings have {setting_name(params) or 'no more to go by than this'}"
        raise ConfigError(
            ("baseline", "params"), cause, f"Name one of {listing((each.name for each in settings), most=4)}."
        )
    (setting,) = fitting
    cutoffs = {}
    for name in setting.outcomes:
        threshold, like = by_class.get(label_key(name), config.baseline.threshold), setting.point
        if threshold is None and like.kind != "answers":
            raise ConfigError(
                ("baseline",), "the rule in use has no threshold", "Add `threshold`, or `thresholds` by class."
            )
        cutoffs[name] = (
            Cutoff("answers", None, like.direction)
            if like.kind == "answers"
            else Cutoff("threshold", threshold, like.direction)
        )
    return InUse(setting.params, "the config", setting, cutoffs)


def baseline_of(
    in_use: InUse,
    winner: Setting,
    looks: Mapping[Setting, Look],
    selection: Selection | None,
    method: EvaluationOptions,
) -> Baseline:
    if in_use.setting is None:
        return Baseline(in_use.params, in_use.source, None, None)
    old, new, is_beaten = looks[in_use.setting], looks[winner], None
    if selection and not winner.flipped:  # scores that run backwards are a fault to mend, not a rule to deploy
        is_held_out = new.detail is not None and new.detail.confirmed is not None
        optimism = [0 if is_held_out else 1.45 * each for each in selection.optimism]
        is_beaten = _is_clearly_better(
            new.block_counts["shipped"], old.block_counts["in_use"], optimism, method.objective, method.bootstrap
        )
    return Baseline(in_use.params, in_use.source, old.in_use, is_beaten)


def _is_clearly_better(
    new: Floats, old: Floats, optimism: Sequence[float], objective: Objective, bootstrap: Bootstrap
) -> bool:
    """By class, count and block. The same resamples judge both, and `optimism` comes off the new rule's rates."""
    ours, theirs = (Counts(*np.moveaxis(each @ bootstrap.draws(each.shape[2]).T, 1, 0)) for each in (new, old))
    ours = ours._replace(
        tp=np.clip(ours.tp - optimism[0] * ours.positives, 0, ours.positives),
        fp=np.clip(ours.fp - optimism[1] * ours.negatives, 0, ours.negatives),
    )
    sure = (1 + bootstrap.confidence) / 2
    if any(np.mean(~(gap <= 0).all(axis=0)) > sure for gap in objective.observed_gaps(theirs)):
        return True  # the rule in use clearly breaks a condition that the new one meets
    merits = [np.fmax(objective.merit(each), -np.inf).mean(axis=0) for each in (ours, theirs)]
    return bool(np.mean(merits[0] > merits[1]) > sure)
