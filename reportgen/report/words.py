"""Classes, policies and settings in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Skipped
from reportgen.results.setting import Setting, SettingId
from reportgen.stats.metrics import Metric, is_share, metric_label, sign_of
from reportgen.stats.objective import Condition
from reportgen.values import NO, YES, label_key
from reportgen.wording import exact, percent, plural, sentence_case, series, shortened

_BRIEF = 60  # characters
NAMED_CURVES = 5
_TEXTBOOK = ("recall", "specificity", "precision", "fpr", "fnr", "accuracy", "f1")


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
    provenance = evaluation.subject.provenance
    return Nouns.of(*provenance.classes) if provenance.is_binary else Nouns("positive", "other")


def class_word(evaluation: Evaluation, many: bool = False) -> str:
    """What one target is called."""
    return ("label", "labels")[many] if evaluation.subject.provenance.is_multilabel else ("class", "classes")[many]


def class_name(label: str) -> str:
    """A label that would not read as a noun, such as 3 or no, becomes "class 3"."""
    key = label_key(label)
    return label if isinstance(key, str) and key not in (*YES, *NO) else f"class {label}"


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
        return evaluation.names.params(setting.params, " = ")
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
    if len(settings) > 1 and all(name.startswith("setting #") for name in names[:most]):
        return "settings " + series([name.removeprefix("setting ") for name in names], most)
    more = [plural(len(settings) - most, "more setting")] if len(settings) > most else []
    *first, last = *names[:most], *more
    is_listy = any(", " in name for name in names)
    return f"{'; '.join(first)}; and {last}" if first and is_listy else series([*first, last], most + 1)


def winner_word(evaluation: Evaluation) -> str:
    """What the new rule's setting is, among the others."""
    if evaluation.status == "infeasible":
        return "nearest miss"
    if evaluation.winner is not evaluation.best:
        return "preferred setting"
    return "best setting" if evaluation.winner is evaluation.ranked[0] else "best setting allowed"


def point_label(evaluation: Evaluation, rule: Assessment) -> str:
    """What a figure or table calls a rule's point."""
    if rule is not evaluation.decision.new:
        return "In use"
    if evaluation.decision.action == "ship":
        return "Recommended"
    return {"best setting": "Best here"}.get(word := winner_word(evaluation)) or sentence_case(
        word.replace(" setting", "")
    )


def best_in_words(by: str) -> str:
    """What a choice makes best, as in "the highest recall"."""
    usual = {"corner_distance": "best balance of misses and false alarms", "flags": "fewest flags"}
    usual |= dict.fromkeys(["review_rate", "reviews"], "fewest reviews")
    return "the " + usual.get(by, f"{'highest' if sign_of(by) > 0 else 'lowest'} {metric_label(by)}")


def gap_in_words(metric: str, gap: float) -> str:
    """A difference in a metric or an area, to two digits."""
    number = exact(float(f"{100 * gap if is_share(metric) else gap:.2g}"))
    return f"{number} percentage {'point' if number == '1' else 'points'}" if is_share(metric) else number


def conditions_in_words(conditions: Iterable[Condition]) -> str:
    return series([condition.in_words for condition in conditions])


def reported_metrics(evaluation: Evaluation) -> list[Metric]:
    """The textbook's, and any other that the config asks about."""
    objective, gates = evaluation.objective, (gate.condition.name for gate in evaluation.config.gates)
    wanted = {*_TEXTBOOK, *objective.asked, *gates, "review_rate", "flags", "reviews", "cost" * evaluation.is_priced}
    return [metric for metric in objective.metric_params.metrics if metric.name in wanted]


def headings(measures: Iterable[str]) -> list[str]:
    return [sentence_case(metric_label(name)) for name in measures]


def rescaling(evaluation: Evaluation) -> str:
    """For wherever counts and metrics stand side by side."""
    share = evaluation.objective.metric_params.prevalence
    return f"Counts are as observed, and metrics are for a prevalence of {percent(share, 6)}." if share else ""


def data_name(rule: Assessment) -> str:
    """The rows that it is judged on."""
    return "the held-out data" if rule.held_out else "this data"
