"""Finding the rule in use among today's settings. It is named, and never guessed."""

from reportgen.config.load import Origin
from reportgen.config.scheduling import BaselineConfig
from reportgen.deploy.policy import Cutoff, Policy
from reportgen.deploy.rule import Rule
from reportgen.errors import ConfigError, listing
from reportgen.evaluation.sweep import Sweep
from reportgen.results.evaluation import Baseline
from reportgen.results.provenance import Input
from reportgen.results.setting import Setting
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.files import File
from reportgen.values import label_key, params_key, setting_name, target_key, value_key

_BY_HAND = "or name the rule in use by `params` and `threshold`"


def read_baseline(config: BaselineConfig, origin: Origin) -> tuple[Baseline, list[Input]]:
    if config.rule is None:
        return Baseline(config.params, config.threshold, config.thresholds, None), []
    file = File.at(origin.folder, normal_path(config.rule))
    data = file.content()
    rule = Rule.parse(data, file.name)
    return Baseline(rule.params, None, {}, rule), [file.as_input(data)]


def find_setting(baseline: Baseline, sweep: Sweep, origin: Origin) -> Setting | None:
    """By the parameters that it was saved with, whichever vary today. None if its run was left out."""
    wanted, given = baseline.params, [setting for setting in sweep.settings.values() if not setting.id.flipped]
    fitting = [setting for setting in given if params_key(wanted) <= params_key(sweep.all_params(setting.id))]
    if len(fitting) > 1 and baseline.saved:  # a parameter has begun to vary since
        file = baseline.saved.source.get("file")
        fitting = [setting for setting in fitting if origin.hidden(setting.provenance.source) == file] or fitting
    if len(fitting) == 1:
        return fitting[0]
    if not fitting and any(
        all(value_key(run.params.get(name, value)) == value_key(value) for name, value in wanted.items())
        for run in sweep.skipped
    ):
        return None
    cause = f"{len(fitting) or 'no'} settings have {setting_name(wanted) or 'no more to go by than this'}"
    names = listing((setting.id.name for setting in fitting or given), most=4)
    if baseline.saved:
        fix = "Add to its `params` what tells these apart" if fitting else "Score its model on today’s rows too, beside"
        raise ConfigError(("baseline",), f"{cause}, as the rule in use does", f"{fix}: {names}.")
    raise ConfigError(("baseline", "params"), cause, f"Name one of {names}.")


def policy_in_use(baseline: Baseline, setting: Setting) -> Policy:
    """For the setting's targets, as today's files spell them."""
    if baseline.saved:
        return _saved_policy(baseline.saved, setting)
    if not setting.has_curve:
        return setting.performance.policy
    by_class, cutoffs = {label_key(name): threshold for name, threshold in baseline.thresholds.items()}, {}
    for name in setting.performance.by_target:
        if (threshold := by_class.get(label_key(name), baseline.threshold)) is None:
            fix = "Add `threshold`, or `thresholds` by class."
            raise ConfigError(("baseline",), "the rule in use has no threshold", fix)
        cutoffs[name] = Cutoff("threshold", threshold, setting.point.direction)
    return Policy(cutoffs)


def _saved_policy(rule: Rule, setting: Setting) -> Policy:
    """A threshold means nothing for another class, or on a score that is made in another way."""
    targets, method = setting.performance.by_target, setting.provenance.transform.method
    key = target_key if len(targets) == 1 else label_key
    saved = {key(name): cutoff for name, cutoff in rule.policy.cutoffs.items()}
    if not set(map(key, targets)) <= saved.keys() or (len(targets) == 1) != (len(saved) == 1):
        cause = f"the rule in use flags {listing(rule.policy.cutoffs)}, and this report is about {listing(targets)}"
        raise ConfigError(("baseline",), cause, "Check `positive`, and that this is the right rule.json.")
    if rule.transform.method != method:
        old, new = (repr(name) if name else "the model’s own" for name in (rule.transform.method, method))
        cause = f"the rule in use was made for one score ({old}), and this config gives another ({new})"
        raise ConfigError(("baseline",), cause, f"Make the score as the rule does, {_BY_HAND}.")
    if rule.direction != setting.point.direction:
        side, direction = ("high", "higher") if rule.direction == ">=" else ("low", "lower")
        cause = f"the rule in use flags {side} scores, and this config does not"
        raise ConfigError(("baseline",), cause, f"Set `direction: {direction}`, {_BY_HAND}.")
    return Policy({name: saved[key(name)] for name in targets})
