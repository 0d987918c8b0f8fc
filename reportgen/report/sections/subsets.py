"""The recommended rule on parts of the data."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, Table
from reportgen.results.model import Evaluation, Subset
from reportgen.stats.metrics import shown
from reportgen.wording import count, decimal, plural

_LISTED = 20


def folds(evaluation: Evaluation) -> Iterator[Part]:
    winner = evaluation.winner
    if not winner.folds:
        return
    scored = sum(fold.auc.value is not None for fold in winner.folds.values())
    summed = " The counts are summed over the classes." if winner.several else ""
    yield Paragraph(
        f"The folds were pooled for the curve and the choice, which gives an AUC of {decimal(winner.auc.value)}. "
        f"Fold by fold the mean is {decimal(winner.mean_fold_auc)}, over {scored:,} of "
        f"{plural(len(winner.folds), 'fold')}"
        f"{'' if scored == len(winner.folds) else ': a fold with one class has no AUC'}.{summed}"
    )
    rows = [_row(name, fold) for name, fold in list(winner.folds.items())[:_LISTED]]
    note = f"The first {_LISTED}; results.json has all." if len(winner.folds) > _LISTED else ""
    columns = ["Fold", "Caught", "Missed", "False alarms", "Left alone", "Recall", "False alarm rate", "AUC"]
    yield Table("", columns, rows, note, style="named")


def _row(name: str, subset: Subset) -> Row:
    point = subset.point
    rates = (shown(metric, point.metrics[metric]) for metric in ("recall", "fpr"))
    return Row([name, *map(count, (point.tp, point.fn, point.fp, point.tn)), *rates, decimal(subset.auc.value)])
