"""Findings about the data."""

from collections.abc import Iterator

from reportgen.results.model import Evaluation
from reportgen.results.nouns import class_name
from reportgen.results.provenance import Finding
from reportgen.results.setting import TINY
from reportgen.values import is_repeat, setting_name
from reportgen.wording import count, decimal, percent, plural, series, shortened

FEW = 30
_POOLING_LOSS = 0.02


def skipped(evaluation: Evaluation) -> Iterator[Finding]:
    for broken, lead in ((True, "Left out as broken, so possibly better than the winner"), (False, "Runs not used")):
        names = [
            shortened(setting_name(each.params) or each.file, 80)
            for each in evaluation.skipped
            if each.broken == broken
        ]
        if names:
            text = f"{lead}: {series(names, most=5, comma='; ')}. The reasons are under Method and inputs."
            yield Finding("skipped", text)


def repeats_as_options(evaluation: Evaluation) -> Iterator[Finding]:
    for name in filter(is_repeat, evaluation.winner.params):
        if len({setting.params.get(name) for setting in evaluation.settings} - {None}) > 1:
            yield Finding(
                "chosen_repeat",
                f"The choice includes a value of {name}, which sounds like a repeat and not an option, so the winner "
                f"may be just the luckiest run. Pool them with `fold: {name}`.",
            )


def pooling(evaluation: Evaluation) -> Iterator[Finding]:
    """Looks at every setting, since the one that pooling hides is not the one that wins."""
    means = {each: each.mean_fold_auc or 0.0 for each in evaluation.ranked if each.folds}
    hidden = [each for each, mean in means.items() if mean - (each.auc.value or 0) > _POOLING_LOSS]
    if hidden:
        worst = evaluation.winner if evaluation.winner in hidden else max(hidden, key=means.__getitem__)
        yield Finding(
            "pooling",
            f"The scores of {evaluation.mention(worst)} shift between folds: its AUC is {decimal(means[worst])} "
            f"within them but {decimal(worst.auc.value)} pooled. One threshold does not suit every fold, and pooling "
            "may hide a good model. Calibrate the scores.",
        )


def one_point(evaluation: Evaluation) -> Iterator[Finding]:
    coarse = [
        setting
        for setting in evaluation.settings
        if all(each.two_scores and each.choice.point.kind != "answers" for each in setting.outcomes.values())
    ]
    if coarse and not any(entry.knn for entry in evaluation.config.predictions):  # one neighbour gives two scores
        yield Finding(
            "one_point",
            f"The scores of {evaluation.mentions(coarse)} take at most two values, "
            "like yes/no answers. That is one point and not a curve, so there is no threshold to tune. Save "
            "probabilities, or name the column under `predicted`.",
            prominent=evaluation.winner in coarse,
        )


def perfect(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.winner.auc.value == 1:
        yield Finding(
            "perfect",
            "The scores separate these rows perfectly, which is no promise for new ones. Check that the model was "
            "not trained on them, and that no input gives the answer away.",
        )


def few(evaluation: Evaluation) -> Iterator[Finding]:
    winner, nouns = evaluation.winner, evaluation.nouns
    if winner.several:
        if thin := [class_name(name) for name, outcome in winner.outcomes.items() if outcome.n_pos < FEW]:
            text = f"With under {FEW} cases each, the figures could be far off on new data for {series(thin, most=4)}."
            yield Finding("few_rows", text)
        return
    sizes = (evaluation.held_out or winner.outcome).sizes
    rows, noun = min((round(sizes.positives), nouns.positive), (round(sizes.negatives), nouns.negative))
    if rows < FEW:
        basis = f"{'only' if evaluation.is_iid else 'the equivalent of only'} {plural(rows, f'{noun} case')}"
        then = "too few to say how the rule will do" if rows < TINY else "so they could be far off"
        text = f"These figures rest on {basis}, {then} on new data."
        yield Finding("few_rows", text)


def rows(evaluation: Evaluation) -> Iterator[Finding]:
    if dropped := evaluation.winner.n_dropped:
        share = dropped / (dropped + evaluation.winner.rows)
        text = f"Left out for lack of a label or a score: {plural(dropped, 'row')} ({percent(share)})."
        yield Finding("dropped_rows", text, prominent=share >= 0.01)
    sizes = {(each.rows, each.outcome.n_pos * (not each.several)) for each in evaluation.settings}
    if len(sizes) > 1:
        yield Finding(
            "different_rows",
            f"The settings were scored on different rows, from {count(min(sizes)[0])} to "
            f"{count(max(sizes)[0])} each, so one may lead because its rows were easier.",
        )


def empty_classes(evaluation: Evaluation) -> Iterator[Finding]:
    winner = evaluation.winner
    if winner.several and (
        empty := [class_name(name) for name in winner.several.classes if name not in winner.outcomes]
    ):
        yield Finding("empty_class", f"With no rows, and so no threshold and no part in any mean: {series(empty)}.")
