"""One run of a config, from reading it to writing the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.load import load_config, parse_formats
from reportgen.evaluation.study import study_of
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Study
from reportgen.runs.publish import write_report


@dataclass(frozen=True)
class Finished:
    study: Study
    paths: list[Path]

    @property
    def exit_code(self) -> int:
        return 3 if self.study.evaluation and self.study.evaluation.status == "infeasible" else 0


def run_config(
    path: Path, out: Path | None, formats: str | None, overrides: Sequence[str], workers: Workers
) -> Finished:
    config, origin = load_config(path, overrides)
    wanted = config.output.formats if formats is None else parse_formats(formats, "--format")
    folder = out or path.parent / Path(config.output.dir or f"reports/{origin.stem}").expanduser()
    with origin.locating():
        drawn = "html" in wanted or "pdf" in wanted
        study = study_of(config, origin.folder, workers, drawn)
    workers.progress("Writing", 0, 1)
    return Finished(study, write_report(study, folder, wanted))
