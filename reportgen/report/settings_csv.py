"""A row for each setting, best first. One that cannot meet the conditions has no point."""

from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting, Standing
from reportgen.stats.metrics import METRICS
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
    if setting.multiclass:
        sizes: Json = {"n_rows": performance.rows}
        at_point: Json = {metric.name: performance.mean(metric.name) for metric in METRICS}
    else:
        sizes = {"n_pos": overall.n_pos, "n_neg": overall.n_neg}
        at_point = {name: value for name, value in vars(overall.point).items() if name != "metrics"}
        at_point |= overall.point.metrics
    return {
        "flipped": setting.id.flipped,
        "feasible": not setting.shortfall,
        **sizes,
        "auc": overall.auc.value,
        "auc_low": overall.auc.low,
        "auc_high": overall.auc.high,
        "win_rate": standing.win_rate,
        "average_precision": overall.average_precision.value,
        **(dict.fromkeys(at_point) if setting.shortfall else at_point),
    }
