"""The recommended rule on parts of the data."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.results.model import Evaluation
from reportgen.results.setting import TINY, Subset
from reportgen.stats.intervals import Estimate, share_estimate
from reportgen.stats.metrics import shown
from reportgen.stats.resampling import Bootstrap
from reportgen.wording import count, decimal, percent, plural

_LISTED = 20


def folds(evaluation: Evaluation) -> Iterator[Part]:
    winner = evaluation.winner
    if not winner.folds:
        return
    scored = sum(fold.auc.value is not None for fold in winner.folds.values())
    why = "" if scored == len(winner.folds) else ": a fold with one class has no AUC"
    summed = " The counts are summed over the classes." if winner.several else ""
    mean = f"the mean is {decimal(winner.mean_fold_auc)}, over {scored:,} of {plural(len(winner.folds), 'fold')}"
    yield Paragraph(
        f"The folds were pooled for the curve and the choice, which gives an AUC of {decimal(winner.auc.value)}. "
        f"Fold by fold {mean if scored else 'there is none'}{why}.{summed}"
    )
    rows = [_fold(name, fold) for name, fold in list(winner.folds.items())[:_LISTED]]
    note = f"The first {_LISTED}; results.json has all." if len(winner.folds) > _LISTED else ""
    columns = ["Fold", "Caught", "Missed", "False alarms", "Left alone", "Recall", "False alarm rate", "AUC"]
    yield TextTable("", columns, rows, note, style="named")


def _fold(name: str, subset: Subset) -> Row:
    point = subset.point
    rates = (shown(metric, point.metrics[metric]) for metric in ("recall", "fpr"))
    return Row([name, *map(count, (point.tp, point.fn, point.fp, point.tn)), *rates, auc_text(subset.auc)])


def slices(evaluation: Evaluation) -> Iterator[Part]:
    if evaluation.detail.slices:
        rows = "held-out rows" if evaluation.detail.confirmed else "rows"
        level = percent(evaluation.bootstrap.confidence)
        yield Paragraph(
            f"The one recommended rule, on the {rows} of each subgroup, with {level} intervals in brackets."
        )
    for column, subsets in evaluation.detail.slices.items():
        largest = set(sorted(subsets, key=lambda name: -subsets[name].rows)[:_LISTED])
        listed = {name: subset for name, subset in subsets.items() if name in largest}
        notes = [f"* Under {TINY} cases of one class, which is too few to judge its rate or the AUC by."] * any(
            each.is_tiny for each in listed.values()
        )
        notes += [f"The largest {_LISTED} of {len(subsets):,}; results.json has all."] * (len(subsets) > _LISTED)
        columns = [column, "Cases", "Recall", "False alarm rate", "Precision", "AUC"]
        table = [_slice(name, subset, evaluation.bootstrap) for name, subset in listed.items()]
        yield TextTable(f"By {column}", columns, table, " ".join(notes), style="named")


def _slice(name: str, subset: Subset, bootstrap: Bootstrap) -> Row:
    point, (positives, negatives, _) = subset.point, subset.sizes
    recall, fpr = (
        share_estimate(point.metrics["recall"], positives, bootstrap),
        share_estimate(point.metrics["fpr"], negatives, bootstrap),
    )
    rates = [
        percent(each.value, 0)
        + (f" ({percent(each.low, 0)[:-1]}–{percent(each.high, 0)})" if each.low is not None else "")
        for each in (recall, fpr)
    ]
    return Row(
        [
            name + "*" * subset.is_tiny,
            count(subset.rows),
            *rates,
            percent(point.metrics["precision"], 0),
            auc_text(subset.auc),
        ]
    )


def auc_text(auc: Estimate) -> str:
    return decimal(auc.value) + ("" if auc.low is None else f" ({decimal(auc.low, 2)}–{decimal(auc.high, 2)})")
