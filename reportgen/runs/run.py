"""One run of a config, from reading it to telling people."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.config.load import Origin, open_config, parse_formats
from reportgen.config.output import FILE_NAMES, Format, Output
from reportgen.errors import ReportgenError, Stopped
from reportgen.evaluation.workers import Workers
from reportgen.report.document import Report
from reportgen.report.exports import summary_text
from reportgen.report.files import render_files
from reportgen.report.pdf import Printer
from reportgen.runs.cache import Cache
from reportgen.runs.cluster import cluster_at
from reportgen.runs.history import history_folder, new_record, read_past
from reportgen.runs.inputs import CACHE
from reportgen.runs.notify import Audience, Message
from reportgen.runs.outputs import Outputs
from reportgen.runs.signals import deferred
from reportgen.runs.study import study
from reportgen.runs.writing import replace_files, writing_in
from reportgen.wording import series


@dataclass(frozen=True)
class RunOptions:
    out: Path | None = None
    formats: str | None = None
    overrides: Sequence[str] = ()
    use_cache: bool = True
    scheduler: str | None = None
    printer: Printer | None = None


@dataclass
class RunOutcome:
    """How far a run got."""

    report: Report | None = None
    paths: list[Path] = field(default_factory=list)
    errors: list[ReportgenError] = field(default_factory=list)
    is_superseded: bool = False  # by a run that started later, whose report stands

    @property
    def exit_code(self) -> int:
        if self.errors or not self.report:
            return self.errors[0].exit_code if self.errors else 1
        return self.report.decision.exit_code if self.report.decision else 0

    def attempt(self, step: Callable[[], object]) -> None:
        """A step that fails does not keep the later ones, such as delivery, from being tried."""
        try:
            step()
        except ReportgenError as error:
            self.errors.append(error)


def run_config(path: Path, options: RunOptions, workers: Workers) -> RunOutcome:
    run = _Run(path, options)
    try:
        with deferred(False):
            run.outcome.attempt(lambda: run.report(workers))
    except BaseException as error:  # nobody is watching, so even a signal or a bug must be heard of
        what = "failed unexpectedly" if isinstance(error, Exception) else "was stopped"
        why = error if isinstance(error, Stopped) else type(error).__name__
        run.outcome.errors.append(ReportgenError(f"reportgen {what} ({why})."))
        raise
    finally:
        if not run.outcome.is_superseded:
            run.outcome.attempt(run.tell)
    return run.outcome


def out_folder(output: Output, config_folder: Path, stem: str) -> Path:
    return config_folder / os.path.expanduser(output.dir or f"reports/{stem}")


class _Run:
    def __init__(self, path: Path, options: RunOptions) -> None:
        self.options, self.outcome = options, RunOutcome()
        self.origin = open_config(path, options.overrides)
        # These two are read apart, so that a fault elsewhere in the config can still be delivered.
        self.audience = Audience.of(self.origin)
        output = self.origin.section("output", Output, ["dir", "history"]) or Output.model_validate({})
        folder = path if path.is_dir() else path.parent  # as it was typed, and not absolute
        self.out = options.out or out_folder(output, folder, self.origin.stem)
        self.history = history_folder(output, folder, self.out)

    def report(self, workers: Workers) -> None:
        options, origin, history, config = self.options, self.origin, self.history, self.origin.config()
        formats = config.output.formats if options.formats is None else parse_formats(options.formats, "--format")
        cache = Cache(self.out / CACHE) if options.use_cache else None
        with cluster_at(options.scheduler) as cluster, origin.locating():
            self.audience.require_known()
            workers, has_page = replace(workers, cluster=cluster, memory=cache), "html" in formats or "pdf" in formats
            folders = [self.out.absolute(), config.output.publish]
            report = study(config, origin, workers, read_past(history), has_page, outputs=folders, history=history)
        workers.progress("Writing", 0, 1)
        self._deliver(report, *render_files(report, formats, options.printer), cache)

    def tell(self) -> None:
        self.audience.tell(_message(self.outcome, self.origin.stem), self.history or self.out)

    def _deliver(self, report: Report, rendered: dict[Format, bytes], failure: str, cache: Cache | None) -> None:
        out, history, outcome = self.out, self.history, self.outcome
        outputs = Outputs.of(report, rendered, report.run.started.timestamp())
        with writing_in([out, history] if history and report.record else [out]):
            is_written = outputs.write_in(out, new_record(report.record, history) if history and report.record else {})
            with suppress(OSError):  # the report matters, and the cache does not
                if is_written and cache and (content := cache.content()):
                    replace_files({cache.path: content})
        outcome.report, outcome.is_superseded = report, not is_written
        if is_written:
            names = [*(FILE_NAMES[kind] for kind in rendered), *outputs.files]
            outcome.paths = [out / name for name in dict.fromkeys(names)]
            outcome.errors += [without_pdf(failure, outcome.paths)] if failure else []
            if destination := report.config.output.publish:
                outcome.is_superseded = not _publish(outputs, destination, self.origin, out)


def without_pdf(failure: str, paths: Sequence[Path]) -> ReportgenError:
    return ReportgenError(f"{failure} Written: {series([str(path) for path in paths]) or 'nothing'}.")


def _publish(outputs: Outputs, destination: str, origin: Origin, out: Path) -> bool:
    try:
        return outputs.publish(destination, origin.folder, out)
    except (OSError, ReportgenError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error).removesuffix(" Nothing was written.")
        raise ReportgenError(
            origin.shown(f"The report was written, but not published to {destination} ({why}).")
        ) from None


def _message(outcome: RunOutcome, name: str) -> Message:
    """The decision comes first, since a service may cut the rest."""
    report, faults = outcome.report, [f"Error: {error.brief}" for error in outcome.errors]
    if report is None:
        return Message(f"No report: {name}", "\n\n".join(faults), outcome.exit_code)
    verdict = report.verdict
    return Message(
        title=f"{verdict.label} – {verdict.title}",
        body="\n\n".join([verdict.headline, *faults, summary_text(verdict)]),
        exit_code=outcome.exit_code,
        attachment=next((path for path in outcome.paths if path.suffix == ".pdf"), None),
        action=verdict.action,
        usual_action="keep" if report.config.baseline else verdict.action,
    )
