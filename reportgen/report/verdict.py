"""The decision, for someone who has never seen a ROC curve."""

from dataclasses import replace
from typing import Literal

from reportgen.config.scheduling import AGE, OF_BASELINE
from reportgen.report.parts import Check, Tile, Tone, Verdict
from reportgen.report.points_words import verdict_on_points
from reportgen.results.model import Evaluation, Judged, Study
from reportgen.results.nouns import Nouns, class_name, threshold_text
from reportgen.results.setting import Setting
from reportgen.stats.metrics import metric_label, spoken
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.values import setting_name
from reportgen.wording import count, decimal, exact, percent, plural, sentence_case, series

_GRADES = ((0.95, "very high"), (0.8, "high"), (0.5, "moderate"), (0.0, "low"))


def word_verdict(study: Study) -> Verdict:
    if study.evaluation:
        verdict = _on_predictions(study.evaluation)
    else:
        assert study.geometry is not None
        verdict = verdict_on_points(study.config, study.geometry)
    if not study.passed and verdict.tone != "bad":
        is_old_rule = all(gate.measure.startswith(OF_BASELINE) for gate in study.gates if gate.passed is False)
        if is_old_rule and study.evaluation and not any(gate.reason for gate in study.gates if gate.value is not None):
            reason = f"{verdict.reason} Once it is deployed, name it under `baseline`."
            verdict = replace(verdict, tone="bad", label="The rule in use failed a gate", reason=reason)
        else:
            verdict = replace(verdict, tone="bad", label="A gate failed, so do not ship")
    return replace(verdict, gates=[_check(gate) for gate in study.gates])


def _check(gate: Judged) -> Check:
    measure = gate.measure.removeprefix(OF_BASELINE)
    value = (
        "" if gate.value is None else f"is {round(gate.value, 1) if measure == AGE else spoken(measure, gate.value)}"
    )
    outcome: Literal["Passed", "Failed", "Skipped"] = (
        "Skipped" if gate.passed is None else "Passed" if gate.passed else "Failed"
    )
    return Check(outcome, f"{gate.condition} ({'; '.join(filter(None, [value, gate.reason]))})")


def _on_predictions(evaluation: Evaluation) -> Verdict:
    config, winner = evaluation.config, evaluation.winner
    scope = [
        plural(evaluation.tried, "setting"),
        plural(winner.rows, "case"),
    ]
    scope += [plural(len(winner.outcomes), "class", "classes")] * bool(winner.several)
    scope += [plural(len(winner.folds), "fold")] * bool(winner.folds)
    tone, label = _standing(evaluation)
    scope = [f"Covers {evaluation.period}"] * bool(evaluation.period) + scope
    return Verdict(
        title=config.title or "Which setting and threshold to ship",
        notes=config.notes,
        scope=" · ".join(scope),
        tone=tone,
        label=label,
        headline=headline(evaluation),
        reason=_reason(evaluation),
        tiles_title=_tiles_title(evaluation),
        tiles=_class_tiles(evaluation) if winner.several else _tiles(evaluation),
        lead=_weakest(winner) if winner.several else _lead(evaluation),
        findings=[finding.text for finding in evaluation.findings if finding.prominent],
    )


def headline(evaluation: Evaluation) -> str:
    winner, objective = evaluation.winner, evaluation.objective
    advice = instruction(winner, evaluation.nouns)
    if evaluation.status == "infeasible":
        wanted = (
            series([condition.in_words for condition in objective.conditions]) or f"a defined {objective.metric.label}"
        )
        return f"No setting and threshold {'can be trusted to give' if objective.margin else 'gives'} {wanted}."
    if evaluation.status == "no_better_than_chance":
        return f"No better than chance: nothing here clearly beats a coin flip. The best on this data is to {advice}."
    if winner.flipped:
        return f"The scores win only when flipped: check `positive`, in case the labels are swapped. If not, {advice}."
    return sentence_case(advice) + "."


def instruction(setting: Setting, nouns: Nouns) -> str:
    action = _flagging_classes(setting) if setting.several else flagging(setting.point, nouns.positive)
    return f"use {setting_name(setting.params, ' ')}, and {action}" if setting.params else action


def _flagging_classes(setting: Setting) -> str:
    thresholds = {point.threshold for point in setting.points.values()}
    if len(thresholds) == 1 and None not in thresholds:
        return flagging(setting.point, "each class")
    if len(setting.outcomes) > 4:
        return f"give each of the {len(setting.outcomes):,} classes its own threshold, as listed under Class by class"
    each = [f"{class_name(name)} {threshold_text(point)}" for name, point in setting.points.items()]
    return f"flag each class by its own score: {series(each)}"


def flagging(point: Point, positive: str) -> str:
    upward = point.direction == ">="
    if point.threshold is not None:
        return f"predict {positive} when the score is {exact(point.threshold)} or {'more' if upward else 'less'}"
    if point.kind == "answers":
        return f"predict {positive} when the model does" + ("" if upward else " not")
    return f"{'always' if point.kind == 'all' else 'never'} predict {positive}"


def objective_in_words(objective: Objective) -> str:
    """What the choice makes best, as in "the highest recall"."""
    if objective.by == "corner_distance":
        return "the best balance of misses and false alarms"
    return f"the {'highest' if objective.sign > 0 else 'lowest'} {metric_label(objective.by)}"


def in_counts(point: Point, nouns: Nouns, data: str = "this data") -> str:
    counts = point.counts
    return (
        f"On {data} it catches {count(point.tp)} of the {count(counts.positives)} {nouns.positives} and misses "
        f"{count(point.fn)}. It falsely flags {count(point.fp)} of the {count(counts.negatives)} {nouns.negatives}."
    )


def _graded(recall: float | None, precision: float | None) -> str:
    if recall is None or precision is None:
        return ""
    first, second = (next(grade for least, grade in _GRADES if value >= least - 1e-12) for value in (recall, precision))
    return f"That is {first} recall and {second} precision. "


def _standing(evaluation: Evaluation) -> tuple[Tone, str]:
    if evaluation.status == "infeasible":
        return "bad", "No recommendation"
    if evaluation.status != "ok" or evaluation.winner.flipped:
        return "warning", "Do not ship yet"
    if any(finding.kind == "not_confirmed" for finding in evaluation.findings):
        return "warning", "Do not ship yet: held-out data does not bear it out"
    if evaluation.baseline and evaluation.baseline.is_beaten is False:
        return "good", "Keep the rule in use; today’s best is not clearly better"
    if (
        any(finding.kind == "rare_positives" for finding in evaluation.findings)
        and (evaluation.winner.value("precision") or 0) < 0.5
    ):
        return "warning", "Recommendation, but most flags will be false alarms"
    return "good", "Recommendation"


def _tried(evaluation: Evaluation) -> list[str]:
    return [plural(evaluation.tried, "setting")] * (evaluation.tried > 1) + [
        "all thresholds"
    ] * evaluation.chose_threshold


def _reason(evaluation: Evaluation) -> str:
    objective, winner = evaluation.objective, evaluation.winner
    if evaluation.status == "infeasible":
        return f"The figures below are for the nearest miss: {instruction(winner, evaluation.nouns)}."
    if not (tried := _tried(evaluation)):
        return "This was the only rule tried."
    conditions = series([condition.in_words for condition in objective.conditions])
    return (
        f"Of {series(tried)}, this gives {objective_in_words(objective)}{f' with {conditions}' if conditions else ''}."
    )


def _tiles_title(evaluation: Evaluation) -> str:
    share, confirmed = evaluation.objective.metric_params.prevalence, evaluation.detail.confirmed
    where = f", if {percent(share, 6)} of cases were {evaluation.nouns.positive}" if share else ""
    if confirmed:
        return f"On {plural(confirmed.rows, 'held-out case')} that had no say in the choice{where}"
    return ("What to expect on new data" if evaluation.expected else "On this data (new data may give less)") + where


def _tiles(evaluation: Evaluation) -> list[Tile]:
    outlook, point, nouns = evaluation.outlook, evaluation.winner.point, evaluation.nouns
    tiles = []
    for metric, label, detail in (
        ("recall", "Catches (recall)", f"of {nouns.positives}"),
        ("fpr", "Falsely flags", f"of {nouns.negatives}"),
        ("precision", "A flag is right (precision)", "of the time"),
        ("flag_rate", "Flags", "of all cases"),
    ):
        if outlook is None:
            tiles.append(Tile(label, percent(point.metrics[metric], 0), detail))
        else:
            value, low, high = outlook.metrics[metric]
            digits = int(low is not None and high is not None and high - low < 0.03)
            interval = "" if low is None else f"likely {percent(low, digits)} to {percent(high, digits)}"
            observed = percent(point.metrics[metric], digits)
            tiles.append(
                Tile(
                    label,
                    percent(value, digits),
                    detail,
                    interval,
                    f"{observed} {'where chosen' if evaluation.held_out else 'on this data'}",
                )
            )
    return tiles


def _lead(evaluation: Evaluation) -> str:
    outlook, confirmed, nouns = (
        evaluation.outlook,
        evaluation.detail.confirmed,
        evaluation.nouns,
    )
    counts = (
        in_counts(confirmed.point, nouns, "the held-out data")
        if confirmed
        else in_counts(evaluation.winner.point, nouns)
    )
    counts += " These counts are weighted." * evaluation.is_weighted
    if outlook is None:
        return _graded(evaluation.winner.value("recall"), evaluation.winner.value("precision")) + counts
    is_corrected = evaluation.held_out is None and evaluation.had_a_choice
    optimism = (
        "The best of many tries looks better than it is, and these figures allow for that. " if is_corrected else ""
    )
    graded = _graded(outlook.metrics["recall"].value, outlook.metrics["precision"].value)
    return f"{graded}{optimism}“Likely” means {percent(evaluation.bootstrap.confidence)} sure. {counts}"


def _class_tiles(evaluation: Evaluation) -> list[Tile]:
    winner, confirmed = evaluation.winner, evaluation.detail.confirmed

    def mean(metric: str) -> str:
        return percent(confirmed.mean(metric) if confirmed else winner.value(metric), 0)

    return [
        Tile("Catches", mean("recall"), "of a class, on average"),
        Tile("Falsely flags", mean("fpr"), "of the other cases"),
        Tile("A flag is right", mean("precision"), "of the time"),
        Tile("AUC", decimal((confirmed or winner).auc.value), "where 1 is perfect"),
    ]


def _weakest(setting: Setting) -> str:
    name = setting.weakest_first[0]
    return f"The weakest is {class_name(name)}. {in_counts(setting.outcomes[name].choice.point, Nouns.of(name))}"
