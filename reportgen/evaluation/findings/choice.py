"""Findings about the choice."""

from collections.abc import Iterator

from reportgen.results.model import Evaluation
from reportgen.results.provenance import Finding
from reportgen.stats.chance import above_chance
from reportgen.stats.metrics import metric_label
from reportgen.wording import decimal, percent, plural, series

_BLIND_TO_RARITY = ("corner_distance", "youden", "balanced_accuracy")


def infeasible(evaluation: Evaluation) -> Iterator[Finding]:
    only_for_caution = evaluation.caution is not None and not evaluation.caution.best.shortfall
    if evaluation.status == "infeasible" and not only_for_caution:
        objective = evaluation.objective
        if unmet := [
            c.in_words
            for c in objective.conditions
            if not all(c.gap(p.value(c.name)) <= 0 for p in evaluation.winner.points.values())
        ]:
            text = f"Even the nearest miss does not have {series(unmet)}. Relax `subject_to`, or improve the model."
        else:
            text = f"The {objective.metric.label} is undefined at every point allowed. Change `by` or `threshold`."
        yield Finding("infeasible", text)


def direction(evaluation: Evaluation) -> Iterator[Finding]:
    nouns = evaluation.nouns
    twins = [setting for setting in evaluation.settings if setting.flipped]
    backwards = [setting for setting in evaluation.settings if above_chance(-setting.z, evaluation.tried)]
    if evaluation.winner.flipped:
        yield Finding(
            "flipped",
            f"The best setting works backwards: its low scores mark the {nouns.positives}. Often the wrong class "
            "was named: check `positive`. If low scores do mean positive, set `direction: lower`.",
        )
    elif backwards:
        names = evaluation.mentions(backwards)
        then = "Each was also tried flipped." if twins else "Check `positive` and `direction`."
        yield Finding("worse_than_chance", f"Clearly worse than a coin flip: {names}. {then}", prominent=not twins)


def chance(evaluation: Evaluation) -> Iterator[Finding]:
    winner = evaluation.winner
    if evaluation.status == "no_better_than_chance":
        yield Finding(
            "no_better_than_chance",
            f"With this many rows and {plural(evaluation.tried, 'setting')}, luck alone could give results as good "
            "as these. Gather more rows or improve the model before relying on it.",
        )
    elif evaluation.status == "ok" and not above_chance(winner.z, evaluation.tried):
        yield Finding(
            "winner_near_chance",
            f"Other settings clearly beat a coin flip, but this one does not (AUC {decimal(winner.value('auc'))}). "
            "Its lead at this one threshold may be luck.",
        )


def trivial(evaluation: Evaluation) -> Iterator[Finding]:
    point, flag_rate = evaluation.winner.point, evaluation.winner.value("flag_rate")
    if evaluation.status != "infeasible" and flag_rate in (0, 1):
        what = "everything" if flag_rate else "nothing"
        fix = "Check `threshold`" if point.kind == "threshold" else "Add a condition under `subject_to`, or change `by`"
        yield Finding("trivial_rule", f"This rule flags {what}, so it makes no use of the model. {fix}.")


def rare(evaluation: Evaluation) -> Iterator[Finding]:
    winner, objective = evaluation.winner, evaluation.objective
    share = 1 / len(winner.outcomes) if winner.several else winner.point.counts.positives / winner.point.counts.total
    share = objective.metric_params.prevalence or share
    considered = any(condition.name in ("precision", "flag_rate") for condition in objective.conditions)
    precision, recall = winner.value("precision"), winner.value("recall") or 0
    if share >= 0.2 or considered or evaluation.status == "infeasible" or winner.point.kind != "threshold":
        return
    rare = f"Only {percent(share)} of cases are {'of any one class' if winner.several else evaluation.nouns.positive}"
    if precision is not None and precision < 0.5 and objective.metric.name in _BLIND_TO_RARITY and not objective.fixed:
        yield Finding(
            "rare_positives",
            f"{rare}, so most flags ({percent(1 - precision, 0)}) are false alarms. Choosing by "
            f"{objective.metric.label} ignores that. If false alarms are costly, use `by: f1`, `by: cost` or "
            '`subject_to: ["precision >= 0.5"]` instead.',
        )
    elif recall < 0.5 and objective.by == "accuracy":
        text = f"{rare}, so accuracy rewards missing them. Use `by: f1` or `by: cost` instead."
        yield Finding("rare_positives", text)


def ties(evaluation: Evaluation) -> Iterator[Finding]:
    thresholds = sum(outcome.choice.ties for outcome in evaluation.winner.outcomes.values())
    rivals = [plural(thresholds, "other threshold")] if thresholds else []
    rivals += [evaluation.mentions(evaluation.tied)] * bool(evaluation.tied)
    if rivals and evaluation.status != "infeasible":
        yield Finding(
            "tie",
            f"There was a tie on {metric_label(evaluation.objective.by)} with {', and with '.join(rivals)}. It went "
            "to the point nearer the corner, then to fewer flags, then the higher AUC, then the first listed.",
            prominent=bool(evaluation.tied),
        )


def unused_keys(evaluation: Evaluation) -> Iterator[Finding]:
    objective, given = evaluation.objective, evaluation.config.recommend.model_fields_set
    for key, metric in {"costs": "cost", "beta": "fbeta"}.items():
        if key in given and metric not in (objective.by, *(each.name for each in objective.conditions)):
            yield Finding("unused_key", f"`{key}` played no part in the choice. For that, set `by: {metric}`.")
