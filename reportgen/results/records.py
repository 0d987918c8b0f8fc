"""Today's run as a record for the history."""

from reportgen.deploy.policy import Cutoff
from reportgen.results.history import FOLLOWED, FORMAT, Record
from reportgen.results.model import Evaluation, Study
from reportgen.stats.intervals import Estimate


def history_record(study: Study, evaluation: Evaluation) -> Record:
    winner, outlook = evaluation.winner, evaluation.outlook
    points = {} if winner.shortfall else winner.points
    in_use = evaluation.baseline.today if evaluation.baseline else None
    return Record(
        format=FORMAT,
        fingerprint=evaluation.fingerprint,
        started=study.run.started,
        period=evaluation.period,
        passed=study.passed and evaluation.status == "ok" and not winner.flipped,
        status=evaluation.status,
        name=winner.name,
        params=winner.params,
        cutoffs={name: Cutoff(point.kind, point.threshold, point.direction) for name, point in points.items()},
        settings=evaluation.tried,
        rows=winner.rows,
        auc=winner.auc,
        threshold=Estimate(winner.point.threshold if len(points) == 1 else None, *evaluation.threshold_range or ()),
        metrics={
            name: outlook.metrics[name] if outlook else Estimate(winner.value(name)) for name in FOLLOWED if points
        },
        baseline={name: in_use.mean(name) for name in FOLLOWED if in_use},
    )
