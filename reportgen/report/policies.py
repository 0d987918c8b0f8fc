"""Each kind of policy in words: what it tells people to do, and how that turned out."""

from collections.abc import Sequence

import numpy as np

from reportgen.deploy.policy import Cutoff, level_at
from reportgen.report.words import Nouns, class_name, class_nouns, class_word, mention
from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Evaluation
from reportgen.results.performance import Performance, TargetPerformance
from reportgen.results.setting import SettingId
from reportgen.wording import count, exact, plural, series

LISTED_CLASSES = 40
_IN_A_HEADLINE = 4  # thresholds
_WITHOUT_THRESHOLD = {
    "none": "flag none",
    "all": "flag all",
    "answers": "as answered",
    "top": "top score",
    "per_class": "per class",
}


def threshold_text(cutoff: Cutoff, levels: Sequence[str] = ()) -> str:
    """A cutoff in a table, as in "≥ 0.42"."""
    if cutoff.kind == "top" and cutoff.review:
        return review_text(cutoff)
    if cutoff.threshold is None:
        text = _WITHOUT_THRESHOLD[cutoff.kind]
    else:
        score = level_at(cutoff.threshold, cutoff.direction, levels) if levels else exact(cutoff.threshold)
        text = f"{'≥' if cutoff.direction == '>=' else '≤'} {score}"
    return f"{text}, {review_text(cutoff, levels)}" if cutoff.review else text


def review_text(cutoff: Cutoff, levels: Sequence[str] = ()) -> str:
    """Which cases go to a person, as in "review ≥ 0.2"."""
    review = cutoff.review
    if review is None or not has_zone(cutoff):
        return "review none"
    if review.threshold is None:
        return "review all" if cutoff.kind in ("top", "none") else "review the rest"
    if cutoff.kind == "top":
        return f"review {'<' if cutoff.direction == '>=' else '>'} {exact(review.threshold)}"
    return f"review {threshold_text(review, levels)}"


def has_zone(cutoff: Cutoff) -> bool:
    """Whether any score would go to a person."""
    if cutoff.review is None:
        return False
    return cutoff.review.kind != "all" if cutoff.kind == "top" else cutoff.review.boundary != cutoff.boundary


def instruction(evaluation: Evaluation, rule: Assessment) -> str:
    """A rule's policy as something to do, as in "predict rain when the score is 0.42 or more"."""
    cutoff, by_class, levels = rule.policy.overall, rule.policy.cutoffs, evaluation.settings[rule.setting].levels
    word = class_word(evaluation)
    if cutoff.kind == "top":
        return _top_class(cutoff)
    if cutoff.kind != "per_class":
        flagging = _flagging(cutoff, f"each {word}" if len(by_class) > 1 else class_nouns(evaluation).positive, levels)
        if cutoff.review is None or not has_zone(cutoff):
            return flagging
        if cutoff.review.kind == "all":
            return f"{flagging}; send every other case to a person"
        return f"{flagging}; otherwise ask a person when it is {_scores(cutoff.review, levels)}; clear the rest"
    if len(by_class) <= _IN_A_HEADLINE:
        thresholds = [f"{class_name(name)} {threshold_text(own)}" for name, own in by_class.items()]
        return f"flag each {word} by its own score: {series(thresholds)}"
    is_listed = (
        len(rule.observed.by_target) == len(by_class) <= LISTED_CLASSES
        and "classes" not in evaluation.config.output.omit
    )
    file = "rule.json" if evaluation.decision.rule else "results.json"
    place = f"under {word.title()} by {word}" if is_listed else f"in {file}"
    return (
        f"give each of the {len(by_class):,} {class_word(evaluation, many=True)} its own threshold, as listed {place}"
    )


def _top_class(cutoff: Cutoff) -> str:
    end, side = ("highest", "under") if cutoff.direction == ">=" else ("lowest", "over")
    answer = f"give each case the class with its {end} score"
    if cutoff.review is None or not has_zone(cutoff):
        return answer
    if cutoff.review.threshold is None:
        return "send every case to a person"
    return f"{answer}, but ask a person when that score is {side} {exact(cutoff.review.threshold)}"


def _flagging(cutoff: Cutoff, positive: str, levels: Sequence[str]) -> str:
    if cutoff.kind == "answers":
        return f"predict {positive} when the model does" + ("" if cutoff.direction == ">=" else " not")
    if cutoff.kind == "threshold":
        return f"predict {positive} when the score is {_scores(cutoff, levels)}"
    if cutoff.kind == "none" and has_zone(cutoff):
        return f"never predict {positive} from the score alone"
    return f"{'always' if cutoff.kind == 'all' else 'never'} predict {positive}"


def _scores(cutoff: Cutoff, levels: Sequence[str]) -> str:
    if not levels:
        return f"{exact(cutoff.boundary)} or {'more' if cutoff.direction == '>=' else 'less'}"
    reached = cutoff.flags(np.arange(1.0, len(levels) + 1))
    return " or ".join(np.array(levels)[reached]) or "none of its levels"


def rule_name(evaluation: Evaluation, setting: SettingId, cutoff: Cutoff) -> str:
    """A rule in passing, as in "depth=2 at ≥ 0.42". It tells nobody to do anything."""
    name = mention(evaluation, setting) if setting.params else ""
    threshold = threshold_text(cutoff, evaluation.settings[setting].levels)
    if cutoff.threshold is None or cutoff.review:
        return f"{name} ({threshold})" if name else threshold
    return f"{name} at {threshold}" if name else f"a threshold of {threshold}"


def in_counts(target: TargetPerformance, nouns: Nouns, is_weighted: bool, data: str = "this data") -> str:
    point, counts = target.point, target.point.counts
    positives = _cases(counts.positives, target.n_pos, nouns.positive, is_weighted)
    negatives = _cases(counts.negatives, target.n_neg, nouns.negative, is_weighted)
    if not has_zone(point):
        return (
            f"On {data} it catches {count(point.tp)} of {positives} and misses {count(point.fn)}. "
            f"It falsely flags {count(point.fp)} of {negatives}."
        )
    return (
        f"On {data} it flags {count(point.tp)} of {positives}, sends {count(point.reviewed_pos)} to a person and "
        f"misses {count(point.fn)}. Of {negatives} it falsely flags {count(point.fp)} and sends "
        f"{count(point.reviewed_neg)} to a person."
    )


def answers_in_counts(performance: Performance, is_weighted: bool, data: str) -> str:
    """Where each case gets one class."""
    point = performance.overall.point
    cases = _cases(point.counts.positives, performance.rows, "", is_weighted)
    reviewed = f", and sends {count(point.reviewed_pos)} to a person" if has_zone(point) else ""
    return f"On {data} it gets {count(point.tp)} of {cases} right and {count(point.fn)} wrong{reviewed}."


def _cases(weight: float, rows: int, noun: str, is_weighted: bool) -> str:
    cases = plural(rows, f"{noun} case".strip())
    return f"the {count(weight)} that its {cases} weigh" if is_weighted else f"the {cases}"
