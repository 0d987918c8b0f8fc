"""The files that need no drawing: results.json, settings.csv and summary.md."""

import csv
import io
import platform
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial

from pydantic_core import to_json

from reportgen.report.document import Report
from reportgen.report.parts import CODE, Tile, Verdict
from reportgen.values import NUMBER, Json
from reportgen.version import VERSION

FORMAT = 1
_READ_BY_EYE = 500_000  # bytes, past which indenting only wastes room
_MARKS = (
    r"[\\`*\[\]|~$&!#]",
    r"<(?![= ])|<(?==\S*@)",  # a comparison is no tag, unless it could pass for an email address
    r"(?<!\w)_+|_+(?!\w)",  # within a word they mean nothing
    r"^[-+>]",
)
_LIST_NUMBER = re.compile(r"^([0-9]+)(?=[.)](?: |$))")


def results_dict(report: Report) -> Json:
    """What results.json holds, less `run`."""
    results: Json = {"format": FORMAT, "decision": None, "recommendation": None, "settings": [], "skipped": []}
    results |= {"parameters": [], "similarity": None, "baseline": None, "findings": [], "gates": [], "points": None}
    return results | report.fields


def results_json(report: Report) -> bytes:
    libraries: Json = {name: sys.modules[name].__version__ for name in ("numpy", "polars") if name in sys.modules}
    run = {
        "started": report.run.started.isoformat(timespec="seconds"),
        "seconds": report.run.seconds,
        "versions": {"reportgen": VERSION, "python": platform.python_version(), **libraries},
        "inputs": [file._asdict() for file in report.run.inputs],
    }
    results: Json = {**results_dict(report), "run": run}
    write = partial(to_json, results, inf_nan_mode="null")
    return (compact if len(compact := write()) > _READ_BY_EYE else write(indent=1)) + b"\n"


def settings_csv(report: Report) -> bytes:
    rows = report.lead.settings_rows()
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, rows[0] if rows else ["rank", "name"]))
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")  # Excel needs the mark


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def summary_markdown(report: Report) -> bytes:
    verdict = report.verdict
    heading = [
        f"# {_literal(verdict.title)}",
        _literal(verdict.notes),
        f"{verdict.label}: **{_literal(verdict.headline)}**",
    ]
    return ("\n\n".join(filter(None, [*heading, *_summary(verdict, _literal)])) + "\n").encode()


def summary_text(verdict: Verdict) -> str:
    """What follows the headline."""
    return "\n\n".join(filter(None, _summary(verdict, str)))


def _summary(verdict: Verdict, escaped: Callable[[str], str]) -> list[str]:
    def listed(title: str, items: Sequence[str]) -> list[str]:
        return [f"{escaped(title)}:", "\n".join(f"- {escaped(item)}" for item in items)] if items else []

    def in_words(tile: Tile) -> str:
        aside = "; ".join(filter(None, [tile.interval, tile.observed]))
        return f"{tile.label}: {tile.value} {tile.detail}" + (f" ({aside})" if aside else "")

    return [
        escaped(verdict.reason),
        *listed(verdict.parameters_note, [f"{name}: {value}" for name, value in verdict.parameters]),
        *listed("Gates", [f"{gate.outcome}: {gate.text}" for gate in verdict.gates]),
        *listed(verdict.tiles_title, [in_words(tile) for tile in verdict.tiles]),
        escaped(verdict.lead),
        escaped(verdict.columns),
        *listed("Worth knowing", verdict.all_findings),
        escaped(verdict.scope),
    ]


def _literal(text: str) -> str:
    """Text with Markdown's marks escaped, except inside `code`, where they mean nothing."""

    def escaped(found: re.Match[str]) -> str:
        return "".join(f"\\{mark}" for mark in found[2]) if found[2] else found[0]

    line = re.sub(f"{CODE}|({'|'.join(_MARKS)})", escaped, " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\1\\", line)
