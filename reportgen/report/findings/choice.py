"""Findings about the choice."""

from collections import defaultdict
from collections.abc import Iterator

from reportgen.report.words import class_name, class_nouns, class_word, mention, mentions
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding
from reportgen.stats.chance import above_chance
from reportgen.stats.metrics import metric_label
from reportgen.stats.point import Point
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


def _is_nearest_miss(evaluation: Evaluation) -> bool:
    return evaluation.status == "infeasible" and evaluation.decision.action != "keep"


def treated_alike(evaluation: Evaluation) -> dict[str, Point]:
    """The targets for which the rule makes no use of the scores."""
    rule = evaluation.decision.subject
    points = {name: own.point for name, own in rule.observed.judgeable.items() if own.point.counts.is_constant}
    return {} if rule.policy.is_top or _is_nearest_miss(evaluation) else points


def trivial(evaluation: Evaluation) -> Iterator[Finding]:
    objective, alike = evaluation.objective, defaultdict(list)
    for name, point in treated_alike(evaluation).items():
        flags = f"flags {'everything' if point.counts.flagged else 'nothing'}"
        alike["sends every case to a person" if point.counts.reviewed else flags].append(name)
    for what, names in alike.items():
        if evaluation.decision.action == "keep":
            fix = "Check `baseline`"
        elif objective.fixed or objective.fixed_by_class.keys() & names:
            fix = "Check `threshold`" if objective.fixed else "Check `thresholds`"
        else:
            fix = "Check `costs`" if objective.by == "cost" else "Add a condition under `subject_to`, or change `by`"
        whose = f"For {series(list(map(class_name, names)), most=4)}, this" if evaluation.subject.multiclass else "This"
        yield Finding("trivial_rule", f"{whose} rule {what}, so it makes no use of the model. {fix}.")


def _overlooked_rarity(evaluation: Evaluation) -> float | None:
    """The share of positives, if it is small and no condition allows for that."""
    objective, point = evaluation.objective, evaluation.decision.subject.observed.overall.point
    share: float = objective.metric_params.prevalence or point.counts.positives / point.counts.total
    considered = any(condition.name in ("precision", "flag_rate", "flags") for condition in objective.conditions)
    has_threshold = not _is_nearest_miss(evaluation) and point.kind in ("threshold", "per_class")
    return share if share < 0.2 and has_threshold and not considered else None


def mostly_false_alarms(evaluation: Evaluation) -> dict[str, float]:
    """The share of false flags, worst first, where they are most and the config has not said what they are worth."""
    objective = evaluation.objective
    weighed = {condition.target for condition in objective.conditions if condition.name == "precision"}
    if "cost" in objective.asked or not all(weighed) or objective.top or _is_nearest_miss(evaluation):
        return {}
    precisions = {name: own["precision"].value for name, own in evaluation.decision.expected.by_target.items()}
    shares = {name: 1 - own for name, own in precisions.items() if own is not None and own < 0.5}
    return {name: shares[name] for name in sorted(shares, key=shares.__getitem__, reverse=True) if name not in weighed}


def rare(evaluation: Evaluation) -> Iterator[Finding]:
    setting, objective, share = evaluation.subject, evaluation.objective, _overlooked_rarity(evaluation)
    which = f"of any one {class_word(evaluation)}" if setting.multiclass else class_nouns(evaluation).positive
    rare = f"Only {percent(share)} of cases are {'taken to be ' if objective.metric_params.prevalence else ''}{which}"
    was_chosen = evaluation.decision.action != "keep"
    if false_shares := mostly_false_alarms(evaluation):
        each = [
            f"{class_name(name) if setting.multiclass else ''} ({percent(own, 0)})"
            for name, own in false_shares.items()
        ]
        most = f"most flags{' for ' if setting.multiclass else ''}{series(each, most=3)} are false alarms."
        is_blind = objective.metric.name in _BLIND_TO_RARITY and was_chosen and evaluation.chose_threshold
        advice = f"Choosing by {objective.metric.label} ignores that. " if is_blind else ""
        advice += f"If they are costly, use {'`by: f1`, ' if is_blind else ''}`by: cost` or "
        advice += '`subject_to: ["precision >= 0.5"]`.'
        yield Finding(
            "rare_positives" if share else "false_alarms",
            f"{f'{rare}, so {most}' if share else sentence_case(most)} {advice}",
        )
    elif share and was_chosen and (setting.performance.mean("recall") or 0) < 0.5 and objective.by == "accuracy":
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
