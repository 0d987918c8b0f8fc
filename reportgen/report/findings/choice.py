"""Findings about the choice."""

from collections.abc import Iterator

from reportgen.report.words import class_name, class_nouns, class_word, mention, mentions
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding
from reportgen.stats.chance import above_chance
from reportgen.stats.metrics import metric_label
from reportgen.wording import amount, decimal, percent, plural, sentence_case, series

_BLIND_TO_RARITY = ("corner_distance", "youden", "balanced_accuracy")


def infeasible(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.status != "infeasible":
        return
    objective, winner = evaluation.objective, evaluation.winner
    lacking = [limit.in_words for limit, _ in winner.excesses]
    for condition, parts in winner.performance.unmet(objective).items():
        names = [class_name(name) for name in winner.weakest_first if name in parts]
        is_of_some = winner.multiclass and names and not condition.target
        lacking.append(condition.in_words + (f" (for {series(names, most=8)})" if is_of_some else ""))
    if lacking:
        yield Finding("infeasible", f"Even the nearest miss does not have {series(lacking)}.")
    else:
        yield Finding("infeasible", f"The {objective.metric.label} is undefined at every point allowed.")


def preference(evaluation: Evaluation) -> Iterator[Finding]:
    prefer, winner, best, by = evaluation.objective.prefer, evaluation.winner, evaluation.best, evaluation.objective.by
    if prefer is None or winner.shortfall or len(evaluation.contenders) == 1:
        return
    if winner is best:
        text = f"Of the settings that are close enough, the best also has the {prefer.end} {prefer.name}."
    else:
        was, now = (amount(setting.number(prefer.name)) for setting in (best, winner))
        before, after = (evaluation.numbers.spoken(by, setting.performance.mean(by)) for setting in (best, winner))
        given_up = (
            f"{metric_label(by)} is the same"
            if before == after
            else f"{metric_label(by)} here goes from {before} to {after}"
        )
        text = f"Against the best setting, {mention(evaluation, best.id)}, "
        text += f"`prefer` takes {prefer.name} from {was} to {now}, and {given_up}."
    yield Finding("preference", text)


def never_given(evaluation: Evaluation) -> Iterator[Finding]:
    rule = evaluation.decision.subject
    names = [class_name(name) for name, own in rule.performance.judgeable.items() if not own.point.counts.flagged]
    if rule.policy.is_top and names and evaluation.winner.performance.mean("review_rate") != 1:
        text = f"The rule never answers {series(names, most=4)}. If every class matters, try `by: f1`."
        yield Finding("class_never_given", text)


def direction(evaluation: Evaluation) -> Iterator[Finding]:
    has_twins = len(evaluation.settings) > evaluation.n_settings
    backwards = [setting for setting in evaluation.settings.values() if above_chance(-setting.z, evaluation.n_settings)]
    if evaluation.winner.id.flipped:
        low = f"its low scores mark the {class_nouns(evaluation).positives}"
        yield Finding("flipped", f"The best setting works backwards: {low}. Often the wrong class was named.")
    elif backwards:
        then = "Each was also tried flipped." if has_twins else "Check `positive` and `direction`."
        text = f"Clearly worse than a coin flip: {mentions(evaluation, backwards)}. {then}"
        yield Finding("worse_than_chance", text, prominent=not has_twins)


def chance(evaluation: Evaluation) -> Iterator[Finding]:
    winner = evaluation.winner
    if evaluation.status == "no_better_than_chance":
        tried = plural(evaluation.n_tried, "setting")
        text = f"With this many rows and {tried}, luck alone could give results as good as these."
        yield Finding("no_better_than_chance", text)
    elif evaluation.status == "ok" and not above_chance(winner.z, evaluation.n_tried):
        yield Finding(
            "winner_near_chance",
            f"Other settings clearly beat a coin flip, but this one does not (AUC {decimal(winner.auc.value)}). "
            "Its lead at this one threshold may be luck.",
        )


def trivial(evaluation: Evaluation) -> Iterator[Finding]:
    point = evaluation.winner.point
    if evaluation.status != "infeasible" and point.counts.is_constant:
        what = (
            "sends every case to a person"
            if point.counts.reviewed
            else f"flags {'everything' if point.counts.flagged else 'nothing'}"
        )
        fix = "Check `threshold`" if point.kind == "threshold" else "Add a condition under `subject_to`, or change `by`"
        fix = "Check `costs`" if evaluation.objective.by == "cost" and point.kind != "threshold" else fix
        yield Finding("trivial_rule", f"This rule {what}, so it makes no use of the model. {fix}.")


def _overlooked_rarity(evaluation: Evaluation) -> float | None:
    """The share of positives, if it is small and no condition allows for that."""
    objective, point = evaluation.objective, evaluation.winner.point
    share: float = objective.metric_params.prevalence or point.counts.positives / point.counts.total
    considered = any(condition.name in ("precision", "flag_rate", "flags") for condition in objective.conditions)
    has_threshold = evaluation.status != "infeasible" and point.kind in ("threshold", "per_class")
    return share if share < 0.2 and has_threshold and not considered else None


def has_mostly_false_alarms(evaluation: Evaluation) -> bool:
    """Unless the config has said what they are worth."""
    objective, precision = evaluation.objective, evaluation.expected.metrics["precision"].value
    is_weighed = "cost" in objective.asked or any(condition.name == "precision" for condition in objective.conditions)
    return (
        precision is not None
        and precision < 0.5
        and not (is_weighed or objective.top or evaluation.status == "infeasible")
    )


def rare(evaluation: Evaluation) -> Iterator[Finding]:
    winner, objective, share = evaluation.winner, evaluation.objective, _overlooked_rarity(evaluation)
    which = f"of any one {class_word(evaluation)}" if winner.multiclass else class_nouns(evaluation).positive
    rare = f"Only {percent(share)} of cases are {which}"
    if has_mostly_false_alarms(evaluation):
        most = f"most flags ({percent(1 - (evaluation.expected.metrics['precision'].value or 0), 0)}) are false alarms."
        is_blind = objective.metric.name in _BLIND_TO_RARITY and not objective.fixed and winner.has_curve
        advice = f"Choosing by {objective.metric.label} ignores that. " if is_blind else ""
        advice += f"If they are costly, use {'`by: f1`, ' if is_blind else ''}`by: cost` or "
        advice += '`subject_to: ["precision >= 0.5"]`.'
        yield Finding(
            "rare_positives" if share else "false_alarms",
            f"{f'{rare}, so {most}' if share else sentence_case(most)} {advice}",
        )
    elif share and (winner.performance.mean("recall") or 0) < 0.5 and objective.by == "accuracy":
        text = f"{rare}, so accuracy rewards missing them. Use `by: f1` or `by: cost` instead."
        yield Finding("rare_positives", text)


def ties(evaluation: Evaluation) -> Iterator[Finding]:
    rivals = [plural(evaluation.winner.ties, "other threshold")] if evaluation.winner.ties else []
    if evaluation.tied:
        rivals.append(mentions(evaluation, evaluation.tied))
    if rivals and evaluation.status != "infeasible":
        first = "fewer reviews" if evaluation.objective.metric_params.review else "the point nearer the corner"
        yield Finding(
            "tie",
            f"There was a tie on {metric_label(evaluation.objective.by)} with {', and with '.join(rivals)}. It went "
            f"to {first}, then to fewer flags, then the higher AUC, then the first listed.",
            prominent=bool(evaluation.tied),
        )


def unused_keys(evaluation: Evaluation) -> Iterator[Finding]:
    objective, given = evaluation.objective, evaluation.config.recommend.model_fields_set
    for key, metric in {"costs": "cost", "beta": "fbeta"}.items():
        if key in given and metric not in objective.asked:
            yield Finding("unused_key", f"`{key}` played no part in the choice. For that, set `by: {metric}`.")
