"""A row for each setting, best first. One that cannot meet the conditions has no point."""

from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting, Standing
from reportgen.values import Json, plain_value


def settings_rows(evaluation: Evaluation) -> list[Json]:
    measured = [_measures(setting, evaluation.standings[setting.id]) for setting in evaluation.ranked]
    names = dict.fromkeys(name for setting in evaluation.settings for name in setting.params)
    columns = {f"param_{name}" if name in (*measured[0], "rank", "name") else name: name for name in names}
    return [
        {"rank": rank, "name": evaluation.names.setting(setting)}
        | {column: plain_value(setting.params.get(name)) for column, name in columns.items()}
        | measures
        for rank, (setting, measures) in enumerate(zip(evaluation.standings, measured, strict=True), 1)
    ]


def _measures(setting: Setting, standing: Standing) -> Json:
    performance, overall = setting.performance, setting.performance.overall
    point = overall.point
    if setting.multiclass:
        sizes: Json = {"n_rows": performance.rows}
        at_point: Json = {name: performance.mean(name) for name in point.metrics}
    else:
        sizes = {"n_pos": overall.n_pos, "n_neg": overall.n_neg}
        at_point = {name: getattr(point, name) for name in ("kind", "threshold", "direction", "tp", "fp", "fn", "tn")}
        at_point |= point.metrics
    if point.review:
        at_point |= {"review_threshold": point.review.threshold}
    measures = {
        "flipped": setting.id.flipped,
        "feasible": not setting.shortfall,
        **sizes,
        "auc": overall.auc.value,
        "auc_low": overall.auc.low,
        "auc_high": overall.auc.high,
        "win_rate": standing.win_rate,
        "average_precision": overall.average_precision.value,
        **(dict.fromkeys(at_point) if setting.shortfall else at_point),
        "eer": overall.eer.value,
    }
    return measures | {
        f"attribute_{name}" if name in measures else name: own for name, own in setting.attributes.items()
    }
