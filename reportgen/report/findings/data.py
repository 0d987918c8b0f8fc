"""Findings about the data."""

import re
from collections.abc import Iterator

from reportgen.report.words import class_name, class_nouns, mention, mentions, skipped_name
from reportgen.results.evaluation import Evaluation
from reportgen.results.performance import TINY
from reportgen.results.provenance import Finding
from reportgen.values import is_repeat
from reportgen.wording import count, decimal, percent, plural, series, shortened

FEW = 30
_POOLING_LOSS = 0.02
_MONEY = re.compile(r"amount|amt|cost|price|loss|revenue|usd|dollar|euro", re.IGNORECASE)


def skipped(evaluation: Evaluation) -> Iterator[Finding]:
    for broken, lead in ((True, "Left out as broken, so possibly better than the winner"), (False, "Runs not used")):
        names = [shortened(skipped_name(evaluation, run), 80) for run in evaluation.skipped if run.broken == broken]
        if names:
            text = f"{lead}: {series(names, most=5, comma='; ')}. The reasons are under Method and inputs."
            yield Finding("skipped", text)


def repeats_as_options(evaluation: Evaluation) -> Iterator[Finding]:
    for name in filter(is_repeat, evaluation.winner.id.params):
        if len({setting.id.params.get(name) for setting in evaluation.contenders} - {None}) > 1:
            yield Finding(
                "chosen_repeat",
                f"The choice includes a value of {name}, which sounds like a repeat and not an option, so the winner "
                f"may be just the luckiest run. Pool them with `fold: {name}`.",
            )


def pooling(evaluation: Evaluation) -> Iterator[Finding]:
    """Looks at every setting, since the one that pooling hides is not the one that wins."""
    means = {setting: setting.mean_fold_auc or 0.0 for setting in evaluation.ranked if setting.folds}
    hidden = [setting for setting, mean in means.items() if mean - (setting.auc.value or 0) > _POOLING_LOSS]
    if hidden:
        worst = evaluation.subject if evaluation.subject in hidden else max(hidden, key=means.__getitem__)
        yield Finding(
            "pooling",
            f"The scores of {mention(evaluation, worst.id)} shift between folds: its AUC is {decimal(means[worst])} "
            f"within them but {decimal(worst.auc.value)} pooled. One threshold does not suit every fold, and pooling "
            "may hide a good model. Calibrate the scores.",
        )


def one_point(evaluation: Evaluation) -> Iterator[Finding]:
    coarse = [
        setting
        for setting in evaluation.settings.values()
        if setting.has_two_scores and setting.provenance.transform.kind not in ("answers", "vote")  # as k = 1 does
    ]
    if coarse:
        yield Finding(
            "one_point",
            f"The scores of {mentions(evaluation, coarse)} take at most two values, "
            "like yes/no answers. That is one point and not a curve, so there is no threshold to tune. Save "
            "probabilities, or name the column under `predicted`.",
            prominent=evaluation.subject in coarse,
        )


def perfect(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.subject.auc.value == 1:
        yield Finding(
            "perfect",
            "The scores separate these rows perfectly, which is no promise for new ones. Check that the model was "
            "not trained on them, and that no input gives the answer away.",
        )


def few(evaluation: Evaluation) -> Iterator[Finding]:
    performance, nouns = evaluation.decision.subject.performance, class_nouns(evaluation)
    if performance.pooled:
        if thin := [class_name(name) for name, target in performance.by_target.items() if target.n_pos < FEW]:
            text = f"With under {FEW} cases each, the figures could be far off on new data for {series(thin, most=4)}."
            yield Finding("few_rows", text)
        return
    sizes = performance.overall.sizes
    rows, noun = min((round(sizes.positives), nouns.positive), (round(sizes.negatives), nouns.negative))
    if rows < FEW:
        basis = f"{'only' if evaluation.subject.is_iid else 'the equivalent of only'} {plural(rows, f'{noun} case')}"
        then = "too few to say how the rule will do" if rows < TINY else "so they could be far off"
        yield Finding("few_rows", f"These figures rest on {basis}, {then} on new data.")


def rows(evaluation: Evaluation) -> Iterator[Finding]:
    if dropped := evaluation.subject.provenance.n_dropped:
        share = dropped / (dropped + evaluation.subject.performance.rows)
        text = f"Left out for lack of a label or a score: {plural(dropped, 'row')} ({percent(share)})."
        yield Finding("dropped_rows", text, prominent=share >= 0.01)
    if ignored := evaluation.subject.provenance.n_ignored:
        share = ignored / evaluation.subject.provenance.n_read
        text = f"Left out because their labels are set to be ignored: {plural(ignored, 'row')} ({percent(share)})."
        yield Finding("ignored_rows", text, prominent=share >= 0.01)
    performances = [setting.performance for setting in evaluation.ranked]
    if len({(own.rows, own.overall.n_pos) for own in performances}) > 1:
        sizes = [own.rows for own in performances]
        how = f"from {count(min(sizes))} to {count(max(sizes))} each"
        how = how if min(sizes) < max(sizes) else "as many for each but with other classes"
        text = f"The settings were scored on different rows, {how}, so one may lead because its rows were easier."
        yield Finding("different_rows", text)


def weight_as_cost(evaluation: Evaluation) -> Iterator[Finding]:
    names = [entry.weight for entry in evaluation.config.predictions if entry.weight and _MONEY.search(entry.weight)]
    if names:
        yield Finding(
            "weight_as_cost",
            f"Each row is weighted by “{names[0]}”, so every count and rate is of that and not of cases. If it is what "
            f"a miss costs, remove `weight`, and set `costs: {{fn: {names[0]}}}` and `by: cost`.",
        )


def empty_classes(evaluation: Evaluation) -> Iterator[Finding]:
    subject = evaluation.subject
    empty = [class_name(name) for name in subject.provenance.classes if name not in subject.performance.by_target]
    if empty and subject.multiclass:
        purpose = "judge the rule by" if subject.policy.is_top else "choose a threshold on"
        yield Finding(
            "empty_class",
            f"With no rows to {purpose}: {series(empty)}.",
        )


def derived_score(evaluation: Evaluation) -> Iterator[Finding]:
    """What "the score" is, where that is not plain."""
    transform, positive = evaluation.subject.provenance.transform, evaluation.subject.provenance.classes[0]
    if transform.kind == "difference":
        text = f"The two classes’ scores are not probabilities, so the score is that of {positive} less the other’s."
    elif transform.kind == "confidence":
        _, confidence = transform.columns
        text = f"The score is the model’s chance of {positive}: {confidence} where it predicts that class, "
        text += f"and 1 − {confidence} where it does not."
    elif transform.kind == "classes" and len(transform.positive) > 1:
        text = f"The score is the sum of the scores for {positive}."
    else:
        return
    yield Finding("derived_score", text)
