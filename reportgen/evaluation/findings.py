"""What the reader should know, in plain words. Each function looks for one kind of thing."""

from collections.abc import Iterator

from reportgen.results.model import Evaluation, Finding
from reportgen.results.nouns import Nouns
from reportgen.stats.chance import above_chance
from reportgen.stats.metrics import label_of
from reportgen.wording import count, decimal, percent, plural, series

_BLIND_TO_RARITY = ("corner_distance", "youden", "balanced_accuracy")
_FEW = 30


def findings_of(evaluation: Evaluation) -> tuple[Finding, ...]:
    checks = (_infeasible, _direction, _chance, _trivial, _rare, _one_point, _perfect, _few, _rows, _ties)
    return tuple(finding for check in checks for finding in check(evaluation))


def _infeasible(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.status == "infeasible":
        winner, rule = evaluation.winner, evaluation.rule
        unmet = [each.in_words for each in rule.conditions if not each.gap(winner.point.value(each.name)) <= 0]
        if unmet:
            text = f"Even the nearest miss does not have {series(unmet)}. Relax `subject_to`, or improve the model."
        else:
            text = f"The {rule.metric.label} is undefined at every point allowed. Change `by` or `threshold`."
        yield Finding("infeasible", text)


def _direction(evaluation: Evaluation) -> Iterator[Finding]:
    nouns = Nouns.of(*evaluation.classes)
    twins = [setting for setting in evaluation.settings if setting.flipped]
    backwards = [setting for setting in evaluation.settings if above_chance(-setting.z, evaluation.tried)]
    if evaluation.winner.flipped:
        yield Finding(
            "flipped",
            f"The best setting works backwards: its low scores mark the {nouns.positives}. Often the wrong class "
            "was named: check `positive`. If low scores do mean positive, set `direction: lower`.",
        )
    elif backwards:
        names = series([setting.name for setting in backwards], most=3, comma="; ")
        then = "Each was also tried flipped." if twins else "Check `positive` and `direction`."
        yield Finding("worse_than_chance", f"Clearly worse than a coin flip: {names}. {then}", prominent=not twins)


def _chance(evaluation: Evaluation) -> Iterator[Finding]:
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


def _trivial(evaluation: Evaluation) -> Iterator[Finding]:
    point = evaluation.winner.point
    if evaluation.status != "infeasible" and point.metrics["flag_rate"] in (0, 1):
        what = "nothing" if point.metrics["flag_rate"] == 0 else "everything"
        fix = "Check `threshold`" if point.kind == "threshold" else "Add a condition under `subject_to`, or change `by`"
        yield Finding("trivial_rule", f"This rule flags {what}, so it makes no use of the model. {fix}.")


def _rare(evaluation: Evaluation) -> Iterator[Finding]:
    point, rule, nouns = evaluation.winner.point, evaluation.rule, Nouns.of(*evaluation.classes)
    share = point.counts.positives / point.counts.total
    considered = any(condition.name in ("precision", "flag_rate") for condition in rule.conditions)
    if share >= 0.2 or considered or evaluation.status == "infeasible" or point.kind != "threshold":
        return
    rare = f"Only {percent(share)} of cases are {nouns.positive}"
    if point.value("precision") < 0.5 and rule.metric.name in _BLIND_TO_RARITY:
        yield Finding(
            "rare_positives",
            f"{rare}, so most flags ({percent(1 - point.value('precision'), 0)}) are false alarms. Choosing by "
            f"{rule.metric.label} ignores that. If false alarms are costly, use `by: f1`, `by: cost` or "
            '`subject_to: ["precision >= 0.5"]` instead.',
        )
    elif point.value("recall") < 0.5 and rule.by == "accuracy":
        text = f"{rare}, so accuracy rewards missing them. Use `by: f1` or `by: cost` instead."
        yield Finding("rare_positives", text)


def _one_point(evaluation: Evaluation) -> Iterator[Finding]:
    coarse = [each for each in evaluation.settings if each.two_scores and each.point.kind != "answers"]
    if coarse:
        yield Finding(
            "one_point",
            f"The scores of {series([each.name for each in coarse], most=3, comma='; ')} take at most two values, "
            "like yes/no answers. That is one point and not a curve, so there is no threshold to tune. Save "
            "probabilities, or name the column under `predicted`.",
            prominent=evaluation.winner in coarse,
        )


def _perfect(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.winner.value("auc") == 1:
        yield Finding(
            "perfect",
            "The scores separate these rows perfectly, which is no promise for new ones. Check that the model was "
            "not trained on them, and that no input gives the answer away.",
        )


def _few(evaluation: Evaluation) -> Iterator[Finding]:
    outcome, nouns = evaluation.winner.outcome, Nouns.of(*evaluation.classes)
    rows, noun = min((outcome.n_pos, nouns.positive), (outcome.n_neg, nouns.negative))
    if rows < _FEW:
        text = f"These figures rest on only {plural(rows, f'{noun} case')}, so they could be far off on new data."
        yield Finding("few_rows", text)


def _rows(evaluation: Evaluation) -> Iterator[Finding]:
    winner = evaluation.winner
    if dropped := winner.n_dropped:
        share = dropped / (dropped + winner.outcome.n_pos + winner.outcome.n_neg)
        text = f"Left out for lack of a label or a score: {plural(dropped, 'row')} ({percent(share)})."
        yield Finding("dropped_rows", text, prominent=share >= 0.01)
    sizes = {(each.outcome.n_pos, each.outcome.n_neg) for each in evaluation.settings}
    if len(sizes) > 1:
        yield Finding(
            "different_rows",
            f"The settings were scored on different rows, from {count(min(map(sum, sizes)))} to "
            f"{count(max(map(sum, sizes)))} each, so one may lead because its rows were easier.",
        )


def _ties(evaluation: Evaluation) -> Iterator[Finding]:
    thresholds = evaluation.winner.outcome.choice.ties
    rivals = [plural(thresholds, "other threshold")] if thresholds else []
    rivals += [setting.name for setting in evaluation.tied]
    if rivals and evaluation.status != "infeasible":
        yield Finding(
            "tie",
            f"There was a tie on {label_of(evaluation.rule.by)} with {series(rivals, most=3, comma='; ')}. It went "
            "to the point nearer the corner, then to fewer flags, then the higher AUC, then the first listed.",
            prominent=bool(evaluation.tied),
        )
