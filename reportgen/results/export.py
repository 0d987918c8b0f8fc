"""The results as the plain dict that results.json holds."""

import platform
import sys
from typing import Any

from reportgen.results.model import Estimate, Evaluation, Run, Setting
from reportgen.stats.point import Point
from reportgen.version import VERSION

FORMAT = 1
Json = dict[str, Any]


def to_dict(evaluation: Evaluation) -> Json:
    return {
        "format": FORMAT,
        "settings": [_setting(setting) for setting in evaluation.settings],
        "recommendation": _recommendation(evaluation),
        "findings": [{"kind": finding.kind, "text": finding.text} for finding in evaluation.findings],
    }


def run_to_dict(run: Run) -> Json:
    libraries = {name: sys.modules[name].__version__ for name in ("numpy", "polars") if name in sys.modules}
    return {
        "started": run.started.isoformat(timespec="seconds"),
        "seconds": run.seconds,
        "versions": {"reportgen": VERSION, "python": platform.python_version(), **libraries},
        "inputs": [each._asdict() for each in run.inputs],
    }


def point_to_dict(point: Point | None) -> Json | None:
    return None if point is None else {**vars(point), "metrics": dict(point.metrics)}


def _estimate(estimate: Estimate) -> Json:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _setting(setting: Setting) -> Json:
    outcome = setting.outcome
    return {
        "name": setting.name,
        "params": dict(setting.params),
        "flipped": setting.flipped,
        "n_pos": outcome.n_pos,
        "n_neg": outcome.n_neg,
        "n_dropped": setting.n_dropped,
        "auc": _estimate(outcome.auc),
        "average_precision": _estimate(outcome.average_precision),
        "best": point_to_dict(outcome.best),
    }


def _recommendation(evaluation: Evaluation) -> Json:
    winner, feasible = evaluation.winner, evaluation.status != "infeasible"
    chosen = {"name": winner.name, "params": dict(winner.params), "point": point_to_dict(winner.point)}
    return {
        "status": evaluation.status,
        "by": evaluation.rule.by,
        "flipped": feasible and winner.flipped,
        **(chosen if feasible else dict.fromkeys(chosen) | {"nearest_miss": chosen}),
    }
