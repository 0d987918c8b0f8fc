"""What the config asks for, fitted to the classes that the data turns out to have."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.config.gates import Gate
from reportgen.deploy.policy import Direction, oriented
from reportgen.errors import ConfigError, KeyPath, suggestion
from reportgen.stats.metrics import AREAS
from reportgen.stats.objective import Condition, Objective
from reportgen.values import by_label, folded, label_key

_BOUND_MISSES = {"recall", "fnr", "npv", "accuracy", "cost"}
_BOUND_FALSE_ALARMS = {"specificity", "fpr", "precision", "accuracy", "cost"}
_CONDITIONS = ("recommend", "subject_to")


class Problem:
    """Two classes, several that exclude each other, or labels of which a row may have any number."""

    def __init__(self, classes: Sequence[str], is_multilabel: bool) -> None:
        self.is_exclusive = len(classes) > 2 and not is_multilabel
        self.targets = classes if self.is_exclusive or is_multilabel else classes[:1]

    def fitted(self, asked: Objective) -> Objective:
        """With its defaults filled in. Fitting it again changes nothing."""
        objective = replace(asked, top=self.is_exclusive if asked.top is None else asked.top)
        self._require_policy(objective)
        conditions = [self._checked(own, objective, (*_CONDITIONS, at)) for at, own in enumerate(asked.conditions)]
        fixed = {self._target(name, ("recommend", "thresholds")): own for name, own in asked.fixed_by_class.items()}
        objective = replace(
            objective, by=asked.by or objective.usual_by, conditions=tuple(conditions), fixed_by_class=fixed
        )
        self._require_meaning(objective.by, objective, ("recommend", "by"))
        is_all_fixed = objective.fixed_review and (objective.top or objective.fixed)
        if objective.metric.name == "review_rate" and not is_all_fixed:
            _require_bounded_mistakes(objective)
        return objective

    def gates(self, gates: Sequence[Gate], objective: Objective) -> list[Gate]:
        for at, gate in enumerate(gates):
            if gate.subject == "in_use" and "baseline" in map(folded, self.targets):
                cause = "a class is named 'baseline', so this could be about it or about the rule in use"
                raise ConfigError(("gates", at), cause, "Give that class another name under `classes`.")
        return [
            gate._replace(condition=self._checked(gate.condition, objective, ("gates", at)))
            if gate.is_on_metric
            else gate
            for at, gate in enumerate(gates)
        ]

    def _require_policy(self, objective: Objective) -> None:
        metric_params = objective.metric_params
        if objective.top and not self.is_exclusive:
            cause = "`top` is for three or more classes that exclude each other"
            raise ConfigError(("recommend", "predict"), cause, "Remove it: here each score gets a threshold.")
        if len(self.targets) > 1 and metric_params.prevalence:
            fix = "Name one class under `positive`, or remove it."
            raise ConfigError(("recommend", "prevalence"), "one prevalence cannot stand for several classes", fix)
        if len(self.targets) > 1 and metric_params.review and not objective.top:
            fix = (
                "Set `predict: top`, and give no thresholds." if self.is_exclusive else "Report on one label at a time."
            )
            raise ConfigError(("recommend", "review"), "a review zone needs one answer for each case", fix)
        if objective.top and metric_params.costs.tn:
            cause = "each case gets one class, so no case is a true negative"
            raise ConfigError(("recommend", "costs", "tn"), cause, "Give the cost of a right answer under `tp`.")

    def _checked(self, condition: Condition, objective: Objective, key: KeyPath) -> Condition:
        """With its class as the data spells it."""
        self._require_meaning(condition.name, objective, key)
        if condition.target is None:
            return condition
        target = self._target(condition.target, key)
        if objective.is_of_the_matrix(condition.name):
            cause = f"under `top`, {condition.name} is of all the classes together"
            raise ConfigError(key, cause, f"Remove the class, or use {target}.recall.")
        return replace(condition, target=target)

    def _target(self, name: str, key: KeyPath) -> str:
        targets = by_label(self.targets)
        if (target := targets.get(label_key(name, targets))) is None:
            raise ConfigError(
                key, f"there is no class {name!r} with a score of its own", suggestion(name, self.targets)
            )
        return target

    def _require_meaning(self, name: str, objective: Objective, key: KeyPath) -> None:
        metric_params = objective.metric_params
        usable = [*(metric.name for metric in metric_params.metrics), *AREAS]
        usable += metric_params.of_the_matrix if objective.top else []
        if name in ("flags", "reviews") and not metric_params.per:
            raise ConfigError(
                key, f"{name} are counted for each period", "Name the column of days under `recommend.per`."
            )
        if name not in usable and not metric_params.review:
            raise ConfigError(key, f"{name} needs a review zone", "Set `review: true` under `recommend`.")
        if name not in usable:
            fix = f"Use one of {', '.join(dict.fromkeys(usable))}."
            raise ConfigError(key, f"{name} has no clear meaning when some cases go to a person", fix)
        if name == "accuracy" and self.is_exclusive and not objective.top:
            cause = "with a threshold for each class, a case may get several classes or none, so accuracy misleads"
            raise ConfigError(key, cause, "Set `predict: top` under `recommend`, which gives each case one class.")


def require_zone_in_order(objective: Objective, direction: Direction) -> None:
    """Which way is in order depends on the direction of the scores."""
    flag, review = objective.fixed, objective.fixed_review
    if flag and review and oriented(review.boundary - flag.boundary, direction) > 0:
        cause = "this lies beyond `threshold`, so no case would be reviewed"
        raise ConfigError(("recommend", "review"), cause, "Swap the two: `threshold` is where cases are flagged.")


def _require_bounded_mistakes(objective: Objective) -> None:
    """Or else reviewing nothing would win."""
    bounded = {condition.name for condition in objective.conditions}
    are_misses_bounded = bounded & _BOUND_MISSES or objective.fixed_review
    if objective.top and not bounded - {"review_rate", "reviews"}:
        need, example = "a condition on the mistakes", '["accuracy >= 0.95"]'
    elif not objective.top and not (are_misses_bounded and (bounded & _BOUND_FALSE_ALARMS or objective.fixed)):
        need, example = "a condition on misses and one on false alarms", '["recall >= 0.95", "fpr <= 0.01"]'
    else:
        return
    fix = f"Add `subject_to: {example}`, or say what a review costs under `costs.review`."
    raise ConfigError(("recommend", "review"), f"to review as little as possible, it needs {need}", fix)
