"""The files that need no drawing: results.json, settings.csv and summary.md."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from pydantic_core import to_json

from reportgen.report.parts import CODE, Tile, Verdict
from reportgen.report.verdict import word_verdict
from reportgen.results.export import run_to_dict, to_dict
from reportgen.results.model import Evaluation, Study
from reportgen.results.setting import Setting
from reportgen.stats.metrics import METRICS
from reportgen.values import NUMBER


def results_json(study: Study) -> bytes:
    results, evaluation = to_dict(study) | {"run": run_to_dict(study.run)}, study.evaluation
    size = len(evaluation.settings) * len(evaluation.classes) ** 2 if evaluation else 0
    is_small = size + len(study.geometry.ids if study.geometry else ()) ** 2 <= 2000  # and so may be read by eye
    return to_json(results, indent=1 if is_small else None, inf_nan_mode="null") + b"\n"


def settings_csv(study: Study) -> bytes:
    rows = settings_rows(study.evaluation) if study.evaluation else []
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, rows[0] if rows else ["rank", "name"]))
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")  # Excel needs the mark


def settings_rows(evaluation: Evaluation) -> list[dict[str, object]]:
    """A row for each setting, best first. One that cannot meet the conditions has no point."""
    measured = [_measures(setting) for setting in evaluation.ranked]
    names = dict.fromkeys(name for setting in evaluation.settings for name in setting.params)
    columns = {f"param_{name}" if name in (*measured[0], "rank", "name") else name: name for name in names}
    return [
        {"rank": rank, "name": setting.name}
        | {column: setting.params.get(name) for column, name in columns.items()}
        | measures
        for rank, (setting, measures) in enumerate(zip(evaluation.ranked, measured, strict=True), 1)
    ]


def _measures(setting: Setting) -> dict[str, object]:
    at_point: dict[str, object] = {metric.name: setting.value(metric.name) for metric in METRICS}
    sizes: dict[str, object] = {"n_rows": setting.rows}
    if not setting.several:
        at_point = {name: value for name, value in vars(setting.point).items() if name != "metrics"} | at_point
        sizes = {"n_pos": setting.outcome.n_pos, "n_neg": setting.outcome.n_neg}
    return {
        "flipped": setting.flipped,
        "feasible": not setting.shortfall,
        **sizes,
        "auc": setting.auc.value,
        "auc_low": setting.auc.low,
        "auc_high": setting.auc.high,
        "win_rate": setting.standing.win_rate if setting.standing else None,
        "average_precision": setting.average_precision.value,
        **(dict.fromkeys(at_point) if setting.shortfall else at_point),
    }


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def summary_markdown(study: Study) -> bytes:
    verdict = word_verdict(study)
    heading = [
        f"# {_literal(verdict.title)}",
        _literal(verdict.notes),
        f"{verdict.label}: **{_literal(verdict.headline)}**",
    ]
    return ("\n\n".join(filter(None, [*heading, *_summary(study, verdict, _literal)])) + "\n").encode()


def summary_text(study: Study) -> str:
    verdict = word_verdict(study)
    return "\n\n".join(filter(None, [verdict.headline, *_summary(study, verdict, str)]))


def _summary(study: Study, verdict: Verdict, escaped: Callable[[str], str]) -> list[str]:
    def listed(title: str, items: Sequence[str]) -> list[str]:
        return [f"{escaped(title)}:", "\n".join(f"- {escaped(item)}" for item in items)] if items else []

    def in_words(tile: Tile) -> str:
        aside = "; ".join(filter(None, [tile.interval, tile.observed]))
        return f"{tile.label}: {tile.value} {tile.detail}" + f" ({aside})" * bool(aside)

    return [
        escaped(verdict.reason),
        *listed("Gates", [f"{gate.outcome}: {gate.text}" for gate in verdict.gates]),
        *listed(verdict.tiles_title, [in_words(tile) for tile in verdict.tiles]),
        escaped(verdict.lead),
        *listed("Worth knowing", [finding.text for finding in study.findings]),
        escaped(verdict.scope),
    ]


def _literal(text: str) -> str:
    """Text with Markdown's marks escaped, except inside `code`, where they mean nothing."""
    marks = CODE + r"|([\\`*\[\]|~$&!#]|<(?![= ])|^>|(?<!\w)_|_(?!\w)|^[-+])"
    return re.sub(marks, lambda found: "\\" + found[2] if found[2] else found[0], " ".join(text.split()))
