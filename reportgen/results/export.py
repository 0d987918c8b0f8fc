"""The results as the plain dict that results.json holds."""

import platform
import sys
from typing import Any

from reportgen.results.model import Baseline, Evaluation, Study
from reportgen.results.points import Answer, Geometry
from reportgen.results.provenance import RunInfo
from reportgen.results.setting import MulticlassSummary, Outcome, Setting, Subset
from reportgen.stats.areas import standardised
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import AREAS
from reportgen.stats.point import Point
from reportgen.version import VERSION

FORMAT = 1
Json = dict[str, Any]


def to_dict(study: Study) -> Json:
    nothing: Json = {"settings": [], "skipped": [], "recommendation": None, "similarity": None, "baseline": None}
    return {
        "format": FORMAT,
        **(_evaluation(study.evaluation) if study.evaluation else nothing),
        "findings": [{"kind": finding.kind, "text": finding.text} for finding in study.findings],
        "gates": [{"condition": each.condition, "value": each.value, "passed": each.passed} for each in study.gates],
        "points": _geometry(study.geometry) if study.geometry else None,
    }


def _evaluation(evaluation: Evaluation) -> Json:
    names, euclidean, manhattan = evaluation.similarity
    return {
        "recommendation": _recommendation(evaluation),
        "settings": [_setting(setting, evaluation.bootstrap.partial_fpr) for setting in evaluation.settings],
        "skipped": [{"params": dict(each.params), "reason": each.reason} for each in evaluation.skipped],
        "similarity": {"names": list(names), "euclidean": euclidean.tolist(), "manhattan": manhattan.tolist()},
        "baseline": _baseline(evaluation.baseline) if evaluation.baseline else None,
        "period": evaluation.period or None,
    }


def _baseline(baseline: Baseline) -> Json:
    today = baseline.today
    classes = {name: point_to_dict(point) for name, point in today.classes.items()} if today else {}
    objective = (
        {"point": None, "classes": classes} if classes else {"point": point_to_dict(today.point if today else None)}
    )
    return {"params": dict(baseline.params), **objective, "clearly_beaten": baseline.is_beaten}


def _geometry(geometry: Geometry) -> Json:
    def answered(answer: Answer) -> Json:
        neighbours = [{"id": geometry.ids[row], "distance": distance} for row, distance in answer.neighbours]
        return {"neighbours": neighbours, "prediction": answer.prediction}

    return {
        "ids": list(geometry.ids),
        "distances": None if geometry.matrix is None else geometry.matrix.tolist(),
        "clusters": geometry.members,
        "queries": {name: answered(answer) for name, answer in geometry.answers.items()},
    }


def run_to_dict(run: RunInfo) -> Json:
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


def _outcome(outcome: Outcome | None) -> Json:
    if outcome is None:
        return {"n_pos": 0, "n_neg": None, "best": None} | {name: _estimate(Estimate(None)) for name in AREAS}
    return {
        "n_pos": outcome.n_pos,
        "n_neg": outcome.n_neg,
        "auc": _estimate(outcome.auc),
        "average_precision": _estimate(outcome.average_precision),
        "best": point_to_dict(outcome.best),
    }


def _subset(subset: Subset) -> Json:
    return {"auc": _estimate(subset.auc), "point": point_to_dict(subset.point)}


def _setting(setting: Setting, partial_fpr: float) -> Json:
    standing = setting.standing
    return {
        "name": setting.name,
        "params": dict(setting.params),
        "flipped": setting.flipped,
        "n_dropped": setting.n_dropped,
        **(_several(setting, setting.several) if setting.several else _outcome(setting.outcome)),
        "folds": {name: {"auc": _estimate(fold.auc)} for name, fold in setting.folds.items()},
        "partial_auc": {"raw": setting.partial_auc, "standardised": standardised(setting.partial_auc, partial_fpr)},
        "win_rate": standing.win_rate if standing else None,
        "versus_recommended": standing.paired_test._asdict() if standing and standing.paired_test else None,
    }


def _several(setting: Setting, several: MulticlassSummary) -> Json:
    return {
        "n_pos": None,
        "n_neg": None,
        "auc": _estimate(setting.auc),
        "average_precision": _estimate(setting.average_precision),
        "best": None,
        "auc_weighted": _estimate(several.auc_weighted),
        "auc_hand_till": _estimate(several.auc_hand_till),
        "classes": {name: _outcome(setting.outcomes.get(name)) for name in several.classes},
        "confusion": {
            "labels": list(several.classes),
            "counts": several.confusion.matrix(len(several.classes)).tolist(),
        },
    }


def _chosen(setting: Setting) -> Json:
    points = {name: point_to_dict(point) for name, point in setting.points.items()}
    objective = {"point": None, "classes": points} if setting.several else {"point": point_to_dict(setting.point)}
    return {"name": setting.name, "params": dict(setting.params), **objective}


def _recommendation(evaluation: Evaluation) -> Json:
    winner, expected, caution, detail = evaluation.winner, evaluation.expected, evaluation.caution, evaluation.detail
    confirmed = detail.confirmed
    chosen = _chosen(winner) | {
        "expected": expected and {name: _estimate(each) for name, each in expected.metrics.items()},
        "cautious": _chosen(caution.cautious) if caution and caution.cautious else None,
        "confirmed": point_to_dict(confirmed.point) if confirmed and not winner.several else None,
        "folds": {name: _subset(fold) for name, fold in winner.folds.items()},
        "slices": {
            column: {name: _subset(each) for name, each in own.items()} for column, own in detail.slices.items()
        },
    }
    if winner.several and confirmed:
        chosen["confirmed_classes"] = {name: point_to_dict(point) for name, point in confirmed.classes.items()}
    feasible = evaluation.status != "infeasible"
    return {
        "status": evaluation.status,
        "by": evaluation.objective.by,
        "flipped": feasible and winner.flipped,
        **(chosen if feasible else dict.fromkeys(chosen) | {"nearest_miss": _chosen(winner)}),
    }
