"""The decision, for someone who has never seen a ROC curve."""

from reportgen.report.parts import Tile, Tone, Verdict
from reportgen.results.model import Evaluation, Setting
from reportgen.results.nouns import Nouns
from reportgen.stats.metrics import label_of
from reportgen.stats.point import Point
from reportgen.stats.rule import Rule
from reportgen.values import name_of
from reportgen.wording import count, exact, percent, plural, sentence_case, series

_GRADES = ((0.95, "very high"), (0.8, "high"), (0.5, "moderate"), (0.0, "low"))


def verdict_of(evaluation: Evaluation) -> Verdict:
    config, winner, nouns = evaluation.config, evaluation.winner, Nouns.of(*evaluation.classes)
    rows = winner.outcome.n_pos + winner.outcome.n_neg
    tone, label = _standing(evaluation)
    return Verdict(
        title=config.title,
        notes=config.notes,
        scope=f"{plural(evaluation.tried, 'setting')} · {plural(rows, 'case')}",
        tone=tone,
        label=label,
        headline=headline(evaluation),
        reason=_reason(evaluation),
        tiles=_tiles(winner.point, nouns),
        lead=in_counts(winner.point, nouns),
        findings=[finding.text for finding in evaluation.findings if finding.prominent],
    )


def headline(evaluation: Evaluation) -> str:
    winner, rule = evaluation.winner, evaluation.rule
    advice = instruction(winner, Nouns.of(*evaluation.classes))
    if evaluation.status == "infeasible":
        wanted = series([condition.in_words for condition in rule.conditions]) or f"a defined {rule.metric.label}"
        return f"No setting and threshold gives {wanted}."
    if evaluation.status == "no_better_than_chance":
        return f"No better than chance: nothing here clearly beats a coin flip. The best on these rows is to {advice}."
    if winner.flipped:
        return f"The best scores work only when flipped, so check `positive`. If it is right, {advice}."
    return sentence_case(advice) + "."


def instruction(setting: Setting, nouns: Nouns) -> str:
    action = flagging(setting.point, nouns.positive)
    return f"use {name_of(setting.params, ' ')}, and {action}" if setting.params else action


def flagging(point: Point, positive: str) -> str:
    upward = point.direction == ">="
    if point.threshold is not None:
        return f"predict {positive} when the score is {exact(point.threshold)} or {'more' if upward else 'less'}"
    if point.kind == "answers":
        return f"predict {positive} when the model does" + ("" if upward else " not")
    return f"{'always' if point.kind == 'all' else 'never'} predict {positive}"


def threshold_text(point: Point) -> str:
    if point.threshold is None:
        return {"none": "flag none", "all": "flag all", "answers": "as answered"}[point.kind]
    return f"{'≥' if point.direction == '>=' else '≤'} {exact(point.threshold)}"


def objective(rule: Rule) -> str:
    """What the choice makes best, as in "the highest recall"."""
    if rule.by == "corner_distance":
        return "the best balance of misses and false alarms"
    return f"the {'highest' if rule.sign > 0 else 'lowest'} {label_of(rule.by)}"


def in_counts(point: Point, nouns: Nouns) -> str:
    counts = point.counts
    return (
        f"Here it catches {count(point.tp)} of the {count(counts.positives)} {nouns.positives} and misses "
        f"{count(point.fn)}. It falsely flags {count(point.fp)} of the {count(counts.negatives)} {nouns.negatives}."
    ) + _graded(point)


def _graded(point: Point) -> str:
    if point.metrics["precision"] is None:
        return ""
    recall, precision = (
        next(grade for least, grade in _GRADES if point.value(name) >= least) for name in ("recall", "precision")
    )
    return f" That is {recall} recall and {precision} precision."


def _standing(evaluation: Evaluation) -> tuple[Tone, str]:
    if evaluation.status == "infeasible":
        return "bad", "No recommendation"
    if evaluation.status != "ok" or evaluation.winner.flipped:
        return "warning", "Do not ship yet"
    return "good", "Recommendation"


def _reason(evaluation: Evaluation) -> str:
    rule, winner = evaluation.rule, evaluation.winner
    if evaluation.status == "infeasible":
        return f"The figures below are for the nearest miss: {instruction(winner, Nouns.of(*evaluation.classes))}."
    tried = [plural(evaluation.tried, "setting")] if evaluation.tried > 1 else []
    tried += ["every threshold"] if rule.threshold is None and winner.point.kind != "answers" else []
    if not tried:
        return "This was the only rule tried."
    conditions = series([condition.in_words for condition in rule.conditions])
    return f"Of {series(tried)}, this gives {objective(rule)}{f' with {conditions}' if conditions else ''}."


def _tiles(point: Point, nouns: Nouns) -> list[Tile]:
    return [
        Tile(label, percent(point.metrics[metric], 0), detail)
        for metric, label, detail in (
            ("recall", "Catches", f"of {nouns.positives}"),
            ("fpr", "Falsely flags", f"of {nouns.negatives}"),
            ("precision", "A flag is right", "of the time"),
            ("flag_rate", "Flags", "of all cases"),
        )
    ]
