"""An evaluation as results.json holds it. Users store that file, so it may only gain fields."""

from collections.abc import Mapping, Sequence

from reportgen.deploy.policy import level_at
from reportgen.report.banner import headline
from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Evaluation
from reportgen.results.performance import Performance, TargetPerformance
from reportgen.results.provenance import Finding
from reportgen.results.setting import MulticlassSummary, Setting
from reportgen.stats.areas import standardised
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import AREAS
from reportgen.stats.point import Point
from reportgen.values import Json, plain_params


def evaluation_fields(evaluation: Evaluation, findings: Sequence[Finding]) -> Json:
    decision, (leaders, euclidean, manhattan) = evaluation.decision, evaluation.similarity
    names = list(map(evaluation.names.setting, leaders))
    return {
        "decision": {"action": decision.action, "reasons": list(decision.reasons), "text": headline(evaluation)},
        "recommendation": _recommendation(evaluation),
        "settings": [_setting(setting, evaluation) for setting in evaluation.settings.values()],
        "parameters": [{"name": own.name, "importance": own.importance} for own in evaluation.effects.by_importance],
        "skipped": [{"params": plain_params(run.params), "reason": run.reason} for run in evaluation.skipped],
        "similarity": {"names": names, "euclidean": euclidean.tolist(), "manhattan": manhattan.tolist()},
        "baseline": _baseline(evaluation),
        "period": evaluation.period or None,
        "findings": [{"kind": finding.kind, "text": finding.text} for finding in findings],
        "gates": [
            {"condition": result.gate.text, "value": result.value, "passed": result.passed} for result in decision.gates
        ],
    }


def _point(point: Point) -> Json:
    review = point.to_dict().get("review")
    return {
        **point.to_dict(),
        "tp": point.tp,
        "fp": point.fp,
        "fn": point.fn,
        "tn": point.tn,
        **({"review": review | {"positives": point.reviewed_pos, "negatives": point.reviewed_neg}} if review else {}),
        "metrics": dict(point.metrics),
    }


def _overall(performance: Performance) -> Json | None:
    """Of a rule that gives each case one class."""
    if not performance.agreement:
        return None
    point, review = performance.overall.point, performance.overall.point.to_dict().get("review")
    return {
        "right": point.tp,
        "wrong": point.fn,
        "review": review and review | {"cases": point.reviewed_pos},
        "metrics": {name: performance.mean(name) for name in point.metrics},
    }


def _in_practice(rule: Assessment) -> Json:
    none, several = rule.classes_given or (None, None)
    return {
        "plain_costs": rule.plain_costs,
        "workload": [own._asdict() | {"limit": own.limit and str(own.limit)} for own in rule.workload],
        "share_with_no_class": none,
        "share_with_several_classes": several,
    }


def _estimate(estimate: Estimate) -> Json:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _estimates(estimates: Mapping[str, Estimate]) -> Json:
    return {name: _estimate(estimate) for name, estimate in estimates.items()}


def _calibration(evaluation: Evaluation) -> Json | None:
    """Without resamples it is worked out only for a page, and this file must not depend on whether there is one."""
    found = evaluation.calibrations.get(evaluation.winner.id) if evaluation.bootstrap.resamples else None
    if found is None:
        return None
    return _estimates({name: getattr(found, name) for name in ("slope", "intercept", "observed_to_expected")})


def _classes(performance: Performance) -> Json:
    classes = {name: _point(target.point) for name, target in performance.by_target.items()}
    return {"classes": classes, "overall": _overall(performance)}


def _points(performance: Performance) -> Json:
    """Its one `point`, or its `classes`."""
    return (
        {"point": None, **_classes(performance)} if performance.pooled else {"point": _point(performance.overall.point)}
    )


def _subset(performance: Performance) -> Json:
    overall = performance.overall
    return _points(performance) | {"auc": _estimate(overall.auc), "point": _point(overall.point)}


def _baseline(evaluation: Evaluation) -> Json | None:
    decision, in_use = evaluation.decision, evaluation.decision.in_use
    if in_use is None:
        params = evaluation.baseline_params
        return None if params is None else {"params": plain_params(params), "point": None, "clearly_beaten": None}
    contest = decision.contest
    return {
        "params": plain_params(in_use.setting.params),
        **_points(in_use.performance),
        **_in_practice(in_use),
        "clearly_beaten": contest and decision.is_clearly_beaten,
        "detectable_gain": contest and contest.detectable_gain,
    }


def _target(target: TargetPerformance | None, best: Point | None, eer_threshold: float | None) -> Json:
    if target is None:
        return {"n_pos": 0, "n_neg": None, "best": None, "eer_threshold": None} | {
            name: _estimate(Estimate(None)) for name in AREAS
        }
    return {
        "n_pos": target.n_pos,
        "n_neg": target.n_neg,
        **_estimates(target.areas),
        "eer_threshold": eer_threshold,
        "best": best and _point(best),
    }


def _setting(setting: Setting, evaluation: Evaluation) -> Json:
    standing, partial_auc = evaluation.standings[setting.id], setting.partial_auc
    return {
        "name": evaluation.names.setting(setting.id),
        "params": plain_params(setting.id.params),
        "flipped": setting.id.flipped,
        "n_dropped": setting.provenance.n_dropped,
        "attributes": setting.attributes,
        **_target(
            setting.performance.overall,
            None if setting.shortfall else setting.point,
            next(iter(setting.eer_thresholds.values())),
        ),
        **(_multiclass(setting, setting.multiclass) if setting.multiclass else {}),
        "folds": {name: {"auc": _estimate(fold.overall.auc)} for name, fold in setting.folds.items()},
        "partial_auc": {
            "raw": partial_auc,
            "standardised": standardised(partial_auc, evaluation.bootstrap.partial_fpr),
        },
        "win_rate": standing.win_rate,
        "could_trail_by": standing.could_trail_by,
        "versus_recommended": standing.paired_test._asdict() if standing.paired_test else None,
    }


def _multiclass(setting: Setting, summary: MulticlassSummary) -> Json:
    classes, by_target = setting.provenance.classes, setting.performance.by_target
    best = setting.own_points or {name: own.point for name, own in by_target.items() if name not in setting.shortfalls}
    return {
        **dict.fromkeys(["n_pos", "n_neg", "best", "eer_threshold"]),
        "overall": _overall(setting.performance),
        "auc_micro": _estimate(summary.auc_micro),
        "auc_weighted": _estimate(summary.auc_weighted),
        "auc_hand_till": summary.auc_hand_till and _estimate(summary.auc_hand_till),
        "classes": {
            name: _target(by_target.get(name), best.get(name), setting.eer_thresholds.get(name)) for name in classes
        },
        "confusion": summary.confusion
        and {"labels": list(classes), "counts": summary.confusion.matrix(len(classes)).tolist()},
    }


def _chosen(setting: Setting, evaluation: Evaluation) -> Json:
    name = evaluation.names.setting(setting.id)
    return {"name": name, "params": plain_params(setting.id.params), **_points(setting.performance)}


def _level(setting: Setting) -> str | None:
    point = setting.point
    is_worded = setting.levels and not setting.shortfall
    return level_at(point.threshold, point.direction, setting.levels) if is_worded and point.threshold else None


def _recommendation(evaluation: Evaluation) -> Json:
    winner = evaluation.winner
    new = evaluation.decision.new
    corrected = evaluation.corrected
    caution = evaluation.caution
    confirmed = _points(new.held_out) if new.held_out else {"point": None}
    chosen = _chosen(winner, evaluation) | {
        **_in_practice(new),
        "attributes": winner.attributes,
        "preferred_over": None if winner is evaluation.best else _chosen(evaluation.best, evaluation),
        "level": _level(winner),
        "chance": evaluation.expected.chance,
        "expected": corrected and _estimates(corrected.metrics),
        "expected_classes": {name: _estimates(own) for name, own in corrected.by_target.items()}
        if corrected and winner.multiclass
        else None,
        "calibration": _calibration(evaluation),
        "rows": evaluation.row_counts(new),
        "cautious": _chosen(caution.cautious, evaluation) if caution and caution.cautious else None,
        "confirmed": confirmed["point"],
        "folds": {name: _subset(fold) for name, fold in winner.folds.items()},
        "slices": {
            column: {
                name: _subset(own)
                | {
                    "estimates": _estimates(
                        own.overall.estimates(evaluation.bootstrap)
                        | own.estimates(evaluation.objective, evaluation.bootstrap)
                    )
                }
                for name, own in values.items()
            }
            for column, values in new.slices.items()
        },
    }
    if "classes" in confirmed:
        chosen |= {"confirmed_classes": confirmed["classes"], "confirmed_overall": confirmed["overall"]}
    feasible = evaluation.status != "infeasible"
    return {
        "status": evaluation.status,
        "by": evaluation.objective.by,
        "predict": None if winner.provenance.is_binary else "top" if evaluation.objective.top else "each",
        "flipped": feasible and winner.id.flipped,
        **(chosen if feasible else dict.fromkeys(chosen) | {"nearest_miss": _chosen(winner, evaluation)}),
    }
