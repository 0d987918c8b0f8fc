"""Classes, policies and settings in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.deploy.policy import Cutoff, level_at
from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Skipped
from reportgen.results.setting import Setting, SettingId
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import METRIC, metric_label
from reportgen.stats.objective import Condition, Objective
from reportgen.stats.point import Point
from reportgen.values import NO, YES, label_key
from reportgen.wording import count, decimal, exact, percent, sentence_case, series, shortened

_BRIEF = 60  # characters
NAMED_CURVES = 5


@dataclass(frozen=True)
class Nouns:
    """What to call the classes in a sentence."""

    positive: str
    negative: str

    @classmethod
    def of(cls, positive: str, negative: str = "other") -> Self:
        if label_key(positive) in YES and label_key(negative) in NO:
            return cls("positive", "negative")
        return cls(class_name(positive), class_name(negative))

    @property
    def positives(self) -> str:
        return f"{self.positive} cases"

    @property
    def negatives(self) -> str:
        return f"{self.negative} cases"


def class_nouns(evaluation: Evaluation) -> Nouns:
    classes = evaluation.subject.provenance.classes
    return Nouns.of(*classes) if len(classes) == 2 else Nouns("positive", "other")


def class_name(label: str) -> str:
    """A label that would not read as a noun, such as 3 or no, becomes "class 3"."""
    key = label_key(label)
    return label if isinstance(key, str) and key not in (*YES, *NO) else f"class {label}"


def threshold_text(cutoff: Cutoff, levels: Sequence[str] = ()) -> str:
    """A cutoff in a table, as in "≥ 0.42"."""
    if cutoff.threshold is None:
        return {"none": "flag none", "all": "flag all", "answers": "as answered", "per_class": "per class"}[cutoff.kind]
    score = level_at(cutoff.threshold, cutoff.direction, levels) if levels else exact(cutoff.threshold)
    return f"{'≥' if cutoff.direction == '>=' else '≤'} {score}"


def flagging(evaluation: Evaluation, rule: Assessment) -> str:
    """A rule's policy as something to do, as in "predict rain when the score is 0.42 or more"."""
    cutoff, by_class, levels = rule.policy.overall, rule.policy.cutoffs, evaluation.settings[rule.setting].levels
    positive, upward = "each class" if len(by_class) > 1 else class_nouns(evaluation).positive, cutoff.direction == ">="
    match cutoff.kind:
        case "per_class" if len(by_class) > 4:
            return f"give each of the {len(by_class):,} classes its own threshold, as listed under Class by class"
        case "per_class":
            thresholds = [f"{class_name(name)} {threshold_text(own)}" for name, own in by_class.items()]
            return f"flag each class by its own score: {series(thresholds)}"
        case "answers":
            return f"predict {positive} when the model does" + ("" if upward else " not")
        case "threshold" if levels:
            ranks = np.arange(1.0, len(levels) + 1)
            flagged = [level for level, is_flagged in zip(levels, cutoff.flags(ranks), strict=True) if is_flagged]
            return f"predict {positive} when the score is {' or '.join(flagged) or 'none of its levels'}"
        case "threshold":
            return f"predict {positive} when the score is {exact(cutoff.boundary)} or {'more' if upward else 'less'}"
    return f"{'always' if cutoff.kind == 'all' else 'never'} predict {positive}"


def rule_name(evaluation: Evaluation, setting: SettingId, cutoff: Cutoff) -> str:
    """A rule in passing, as in "depth=2 at ≥ 0.42". It tells nobody to do anything."""
    name, threshold = (
        mention(evaluation, setting) if setting.params else "",
        threshold_text(cutoff, evaluation.settings[setting].levels),
    )
    if cutoff.threshold is None:
        return f"{name} ({threshold})" if name else threshold
    return f"{name} at {threshold}" if name else f"a threshold of {threshold}"


def is_brief(evaluation: Evaluation, setting: SettingId) -> bool:
    """Whether a sentence can name it by its parameters. A trial's number says more than rounded values do."""
    names, trial = evaluation.names, evaluation.trials.get(setting)
    is_rounded_trial = trial and trial.name and not names.are_exact(setting.params)
    return not setting.params or (len(names.setting(setting)) <= _BRIEF and not is_rounded_trial)


def mention(evaluation: Evaluation, setting: SettingId) -> str:
    """A setting in a sentence: by its parameters or, if they are too long, by its trial or rank."""
    if is_brief(evaluation, setting):
        return shortened(evaluation.names.setting(setting), _BRIEF)
    trial = evaluation.trials.get(setting)
    return trial.name + setting.suffix if trial and trial.name else f"setting #{evaluation.standings[setting].rank}"


def spoken_setting(evaluation: Evaluation, setting: SettingId) -> str:
    """As the headline has it. Empty if it has no parameters."""
    if is_brief(evaluation, setting):
        return evaluation.names.params(setting.params, " ")
    return mention(evaluation, setting).removesuffix(setting.suffix)


def curve_label(evaluation: Evaluation, setting: SettingId, most: int = 48) -> str:
    """Its rank, and its parameters or else the one or two that matter most, in about so many characters."""
    names, params, leaders = evaluation.names, setting.params, evaluation.ranked[:NAMED_CURVES]
    first, *others = [name for name in evaluation.effects.names if name in params] or [""]
    others.sort(key=lambda name: all(own.id.params.get(name) == params[name] for own in leaders))  # stable
    texts = [names.setting(setting)]
    for kept in ([first, *others[:1]], [first]) if first else ():
        own = {name: params[name] for name in kept}
        texts += [names.params(own, bare=bare) + setting.suffix for bare in (["model"], kept)]
    rank = f"#{evaluation.standings[setting].rank}" if len(evaluation.standings) > 1 else ""
    return f"{rank} {next((text for text in texts if len(text) <= most), shortened(texts[-1], most))}".strip()


def skipped_name(evaluation: Evaluation, run: Skipped) -> str:
    return run.trial or evaluation.names.params(run.params) or run.file


def mentions(evaluation: Evaluation, settings: Sequence[Setting], most: int = 3) -> str:
    names = [mention(evaluation, setting.id) if at < most else "" for at, setting in enumerate(settings)]
    return series(names, most, comma="; ")


def point_label(evaluation: Evaluation, rule: Assessment) -> str:
    """What a figure or table calls a rule's point."""
    if rule is not evaluation.decision.new:
        return "In use"
    if evaluation.decision.action == "ship":
        return "Recommended"
    return (
        "Nearest miss"
        if evaluation.status == "infeasible"
        else "Best here"
        if evaluation.winner is evaluation.ranked[0]
        else "Best allowed"
    )


def objective_in_words(objective: Objective) -> str:
    """What the choice makes best, as in "the highest recall"."""
    if objective.by == "corner_distance":
        return "the best balance of misses and false alarms"
    return f"the {'highest' if objective.sign > 0 else 'lowest'} {metric_label(objective.by)}"


def gap_in_words(metric: str, gap: float) -> str:
    """A difference in a metric or an area, to two digits."""
    is_share = metric in METRIC and METRIC[metric].unit == "share"
    number = exact(float(f"{100 * gap if is_share else gap:.2g}"))
    return f"{number} percentage {'point' if number == '1' else 'points'}" if is_share else number


def with_interval(name: str, estimate: Estimate) -> str:
    """As in "82% (71–90%)" or "0.912 (0.88–0.94)"."""
    value, low, high = estimate
    if name in METRIC and METRIC[name].unit == "share":
        return percent(value, 0) + ("" if low is None else f" ({percent(low, 0).rstrip('%')}–{percent(high, 0)})")
    return decimal(value) + ("" if low is None else f" ({decimal(low, 2)}–{decimal(high, 2)})")


def conditions_in_words(conditions: Iterable[Condition]) -> str:
    return series([condition.in_words for condition in conditions])


def headings(measures: Iterable[str]) -> list[str]:
    return [sentence_case(metric_label(name)) for name in measures]


def data_name(rule: Assessment) -> str:
    """The rows that it is judged on."""
    return "the held-out data" if rule.held_out else "this data"


def in_counts(point: Point, nouns: Nouns, data: str = "this data") -> str:
    counts = point.counts
    return (
        f"On {data} it catches {count(point.tp)} of the {count(counts.positives)} {nouns.positives} and misses "
        f"{count(point.fn)}. It falsely flags {count(point.fp)} of the {count(counts.negatives)} {nouns.negatives}."
    )
