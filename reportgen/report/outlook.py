"""What page one says to expect: its tiles, and the sentences under them."""

from collections.abc import Iterator

from reportgen.report.parts import Tile
from reportgen.report.policies import answers_in_counts, in_counts
from reportgen.report.words import Nouns, class_name, class_nouns, class_word, data_name
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import AREAS, is_share, metric_label
from reportgen.wording import count, exact, percent, plural, sentence_case, sentences, series

_TILES = 4
_GRADES = ((0.95, "very high"), (0.8, "high"), (0.5, "moderate"), (0.0, "low"))


def tiles_title(evaluation: Evaluation) -> str:
    decision, share = evaluation.decision, evaluation.objective.metric_params.prevalence
    held_out = plural(decision.subject.performance.rows, "held-out case")
    title = {
        "held_out": f"On {held_out} that had no say in the choice",
        "fixed": "The rule in use, on today’s data",
        "corrected": "What to expect on new data",
        "observed": "On this data (new data may give less)",
    }[decision.expected.basis]
    if decision.action == "keep" and decision.subject.held_out:
        title = f"The rule in use, on {held_out}"
    title += ", by weight" if evaluation.subject.is_weighted else ""
    return title + (f", if {percent(share, 6)} of cases were {class_nouns(evaluation).positive}" if share else "")


def tiles(evaluation: Evaluation) -> Iterator[Tile]:
    decision, words, numbers = evaluation.decision, _tile_words(evaluation), evaluation.numbers
    where = {"held_out": "where chosen", "corrected": "on this data"}.get(decision.expected.basis)
    where = where and ("here, rescaled" if evaluation.objective.metric_params.prevalence else where)
    for name in _tile_metrics(evaluation):
        value, low, high = numbers.estimate(name, decision.expected.metrics[name], rounded=True)
        seen = (numbers.rounded if is_share(name) and "." not in value else numbers.spoken)(
            name, decision.new.observed.mean(name)
        )
        interval = f"likely {low} to {high}" if low != high else ""
        observed = f"{seen} {where}" if where and decision.action != "keep" else ""
        label, detail = words.get(name, (sentence_case(metric_label(name)), "where 1 is perfect"))
        yield Tile(label, value, detail, interval, observed)


def _tile_metrics(evaluation: Evaluation) -> list[str]:
    """The objective leads, unless the rates speak for it."""
    objective, metric_params = evaluation.objective, evaluation.objective.metric_params
    lead = (
        [objective.by]
        if objective.by in ("cost", *AREAS) or (objective.top and objective.by in ("f1", "mcc", "kappa"))
        else []
    )
    reviews = ["review_rate"] if metric_params.review else []
    if objective.top:
        usual = ["accuracy", *reviews, "recall", "precision", "auc"]
    elif evaluation.subject.multiclass:
        usual = ["recall", "fpr", "precision", "auc"]
    else:
        usual = ["recall", "fpr", *reviews, "precision", "flags" if metric_params.per else "flag_rate"]
    return list(dict.fromkeys([*lead, *usual]))[:_TILES]


def _tile_words(evaluation: Evaluation) -> dict[str, tuple[str, str]]:
    nouns, metric_params, word = class_nouns(evaluation), evaluation.objective.metric_params, class_word(evaluation)
    words = {
        "recall": ("Catches or reviews" if metric_params.review else "Catches (recall)", f"of {nouns.positives}"),
        "fpr": ("Falsely flags", f"of {nouns.negatives}"),
        "precision": ("A flag is right (precision)", "of the time"),
        "flag_rate": ("Flags", "of all cases"),
        "flags": ("Flags", f"per {metric_params.per}, on average"),
        "review_rate": ("Asks a person about", "of all cases"),
        "accuracy": ("Is right on", "of the cases it answers" if metric_params.review else "of all cases"),
        "cost": ("Costs", "a case, on average"),
        "eer": ("Equal error rate", "where 0 is perfect"),
    }
    if evaluation.subject.multiclass:
        words["recall"] = "Catches or reviews" if metric_params.review else "Catches", f"of a {word}, on average"
        words["fpr"] = "Falsely flags", "of the other cases"
        words["precision"] = "A flag is right", "of the time, on average"
    if evaluation.objective.top:
        words["precision"] = "A class it names is right", "of the time, on average"
    elif evaluation.subject.multiclass:
        words["cost"] = "Costs", f"a case and {word}, on average"
    return words


def lead(evaluation: Evaluation) -> str:
    expected = evaluation.decision.expected
    is_corrected = expected.basis == "corrected" and evaluation.had_a_choice
    return sentences(
        _graded(evaluation),
        "The best of many tries looks better than it is, and these figures allow for that." if is_corrected else "",
        "" if expected.basis == "observed" else f"“Likely” means {percent(evaluation.bootstrap.confidence)} sure.",
        _in_counts(evaluation),
        _classes_given(evaluation),
        _costs(evaluation),
        *_workload(evaluation),
    )


def _graded(evaluation: Evaluation) -> str:
    recall, precision = (evaluation.decision.expected.metrics[name].value for name in ("recall", "precision"))
    objective = evaluation.objective
    if (
        recall is None
        or precision is None
        or evaluation.subject.multiclass
        or objective.by in ("cost", *AREAS)
        or objective.metric_params.review
    ):
        return ""
    first, second = (next(grade for least, grade in _GRADES if value >= least - 1e-12) for value in (recall, precision))
    return f"That is {first} recall and {second} precision."


def _in_counts(evaluation: Evaluation) -> str:
    rule, subject = evaluation.decision.subject, evaluation.subject
    targets, data, by = rule.performance.judgeable or rule.performance.by_target, data_name(rule), subject.weakest_by
    if not subject.multiclass:
        return in_counts(rule.performance.overall, class_nouns(evaluation), subject.is_weighted, data)
    name = min(targets, key=lambda name: targets[name].value(by) or 0)
    weakest = f"The weakest by {metric_label(by)} is {class_name(name)}"
    if evaluation.decision.action == "hold" and not rule.policy.is_top and subject.shortfalls.keys() & targets.keys():
        name = next(filter(targets.__contains__, subject.weakest_first))
        weakest = f"The furthest from the conditions is {class_name(name)}"
    if rule.policy.is_top:
        recall = evaluation.numbers.rounded("recall", targets[name].value("recall"))
        return f"{answers_in_counts(rule.performance, subject.is_weighted, data)} {weakest}, at {recall}."
    return f"{weakest}. {in_counts(targets[name], Nouns.of(name), subject.is_weighted, data)}"


def _classes_given(evaluation: Evaluation) -> str:
    if (shares := evaluation.decision.subject.classes_given) is None:
        return ""
    none, several = map(percent, shares)
    return f"Each class has its own threshold, so {none} of cases get no class and {several} get several."


def _costs(evaluation: Evaluation) -> str:
    decision, rule, numbers = evaluation.decision, evaluation.decision.subject, evaluation.numbers
    if not evaluation.is_priced:
        return ""
    others = dict(rule.plain_costs)
    if decision.in_use and rule is not decision.in_use:
        others["the rule in use"] = decision.in_use.performance.mean("cost") or 0
    against = series([f"{numbers.spoken('cost', cost)} for {how}" for how, cost in others.items()])
    where, unit = "There", "a case"
    if evaluation.subject.multiclass and not rule.policy.is_top:
        where, unit = f"Over all the {class_word(evaluation, many=True)}", f"a case and {class_word(evaluation)}"
    cost = f"{where} it costs {numbers.spoken('cost', rule.performance.mean('cost'))} {unit}"
    return f"{cost}, against {against}." if against else f"{cost}."


def _workload(evaluation: Evaluation) -> Iterator[str]:
    per = evaluation.objective.metric_params.per
    for metric, target, periods, mean, most, limit, overruns in evaluation.decision.subject.workload:
        average = evaluation.numbers.spoken(metric, mean)
        what = metric + (f" for {class_name(target)}" if target else "")
        passed = f"; {overruns:,} of the {periods:,} went over {exact(limit.bound)}" if limit else ""
        yield f"It brings {average} {what} per {per} on average, and {count(most)} at most{passed}."
