"""Finding the rule in use among today's settings. It is named, and never guessed."""

from functools import partial

from reportgen.config.load import Origin
from reportgen.config.scheduling import BaselineConfig
from reportgen.deploy.policy import Cutoff, Policy
from reportgen.deploy.rule import Rule
from reportgen.errors import ConfigError, listing
from reportgen.evaluation.saving import saved_name
from reportgen.evaluation.sweep import Sweep
from reportgen.results.provenance import Input
from reportgen.results.setting import Setting
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.files import File
from reportgen.stats.objective import Objective
from reportgen.values import as_found, by_label, folded, label_key, params_key, setting_name, target_key, value_key

_BY_HAND = "or name the rule in use by `params` and `threshold`"


def read_saved_rule(baseline: BaselineConfig | None, origin: Origin) -> tuple[Rule | None, list[Input]]:
    if baseline is None or baseline.rule is None:
        return None, []
    file = File.named_in(origin, normal_path(baseline.rule))
    data = file.content()
    return Rule.parse(data, file.name), [file.as_input(data)]


def find_setting(baseline: BaselineConfig, saved: Rule | None, sweep: Sweep, origin: Origin) -> Setting | None:
    """By the parameters that it was saved with, whichever vary today. None if its run was left out."""
    wanted = saved.setting if saved else baseline.params
    given = [own for own in sweep.settings.values() if not own.id.flipped]
    known = [*(sweep.all_params(setting.id) for setting in given), *(run.params for run in sweep.skipped)]
    wanted = {name: as_found([value], (own.get(name) for own in known))[0] for name, value in wanted.items()}
    fitting = [setting for setting in given if params_key(wanted) <= params_key(sweep.all_params(setting.id))]
    if len(fitting) > 1 and saved:  # a parameter has begun to vary since
        fitting = [own for own in fitting if saved_name(own.provenance, origin) == saved.source.get("file")] or fitting
    if len(fitting) == 1:
        return fitting[0]
    if not fitting and any(
        all(value_key(run.params.get(name, value)) == value_key(value) for name, value in wanted.items())
        for run in sweep.skipped
    ):
        return None
    cause = f"{len(fitting) or 'no'} settings have {setting_name(wanted) or 'no more to go by than this'}"
    names = listing((setting.id.name for setting in fitting or given), most=4)
    if saved is None:
        raise ConfigError(("baseline", "params"), cause, f"Name one of {names}.")
    fix = (
        "Add to its `params` what tells them apart" if fitting else "Add its model’s predictions under those parameters"
    )
    raise ConfigError(("baseline",), f"cannot find the rule in use: {cause}", f"{fix}. The settings are {names}.")


def policy_in_use(baseline: BaselineConfig, saved: Rule | None, setting: Setting, objective: Objective) -> Policy:
    """It must be of the kind that the config asks for, or the metrics would not be its own."""
    policy = _named_policy(baseline, saved, setting)
    if policy.is_top != objective.top:
        cause = f"the rule in use {'gives each case its top class' if policy.is_top else 'has thresholds'}"
        fix = f"Set `predict: {'top' if policy.is_top else 'each'}` under `recommend`, or name its setting by `params`."
        raise ConfigError(("baseline",), f"{cause}, and this config does not", fix)
    if policy.overall.review and not objective.metric_params.review:
        cause = "the rule in use sends some cases to a person, and this config does not"
        raise ConfigError(("baseline",), cause, "Set `review: true` under `recommend`.")
    return policy


def _named_policy(baseline: BaselineConfig, saved: Rule | None, setting: Setting) -> Policy:
    """For the setting's targets, as today's files spell them."""
    if saved:
        return _saved_policy(saved, setting)
    if not setting.has_curve:
        return setting.policy
    direction = setting.point.direction
    review = None if baseline.review is None else Cutoff("threshold", baseline.review, direction)
    if setting.policy.is_top and baseline.threshold is None and not baseline.thresholds:
        return Policy(dict.fromkeys(setting.policy.cutoffs, Cutoff("top", None, direction, review=review)))
    classes, cutoffs = by_label(setting.policy.cutoffs), {}
    by_class = {label_key(name, classes): threshold for name, threshold in baseline.thresholds.items()}
    for key, name in classes.items():
        threshold = by_class.pop(key, baseline.threshold)
        if threshold is None and name in setting.performance.by_target:
            fix = "Add `threshold`, or `thresholds` by class."
            raise ConfigError(("baseline",), "the rule in use has no threshold", fix)
        cutoffs[name] = Cutoff("none" if threshold is None else "threshold", threshold, direction, review=review)
    if by_class:
        cause = f"there is no class {listing(by_class)} to give a threshold"
        raise ConfigError(("baseline", "thresholds"), cause, f"Use some of {listing(cutoffs)}.")
    return Policy(cutoffs)


def _saved_policy(rule: Rule, setting: Setting) -> Policy:
    """A threshold means nothing for another class, or on another score."""
    targets, then, now = setting.policy.cutoffs, rule.transform, setting.provenance.transform
    key = target_key if len(targets) == 1 else partial(label_key, among=by_label(rule.policy.cutoffs))
    saved = {key(name): cutoff for name, cutoff in rule.policy.cutoffs.items()}
    if not set(map(key, targets)) <= saved.keys() or (len(targets) == 1) != (len(saved) == 1):
        cause = f"the rule in use flags {listing(rule.policy.cutoffs)}, and this report is about {listing(targets)}"
        raise ConfigError(("baseline",), cause, "Check `positive`, and that this is the right rule.json.")
    if then.method != now.method:
        old, new = (repr(transform.method) if transform.method else "the model’s own" for transform in (then, now))
        cause = f"the rule in use was made for one score ({old}), and this config gives another ({new})"
        raise ConfigError(("baseline",), cause, f"Make the score as the rule does, {_BY_HAND}.")
    has_columns = "file" in rule.source  # one made from arrays has no names to go by
    if has_columns and not set(map(folded, now.used_columns)) <= set(map(folded, then.used_columns)):
        cause = f"the rule in use reads {listing(then.used_columns)}, and this config reads {listing(now.used_columns)}"
        raise ConfigError(("baseline",), cause, "If a column was renamed, rename it in the rule’s `score` too.")
    if rule.direction != setting.point.direction:
        side, direction = ("high", "higher") if rule.direction == ">=" else ("low", "lower")
        cause = f"the rule in use flags {side} scores, and this config does not"
        raise ConfigError(("baseline",), cause, f"Set `direction: {direction}`, {_BY_HAND}.")
    return Policy({name: saved[key(name)] for name in targets})
