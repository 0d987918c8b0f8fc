"""One run of a config, from reading it to telling people."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.config.load import Origin, open_config, parse_formats
from reportgen.config.model import Config
from reportgen.config.output import FILE_NAMES, Output
from reportgen.config.scheduling import Notify
from reportgen.errors import ReportgenError
from reportgen.evaluation.workers import Workers
from reportgen.report.document import Report
from reportgen.report.exports import summary_text
from reportgen.report.files import render_files
from reportgen.report.pdf import Printer
from reportgen.runs.cluster import cluster_at
from reportgen.runs.history import history_folder, new_record, read_past
from reportgen.runs.notify import Message, deliver, notify_services
from reportgen.runs.publish import copy_to, replace_files, writing_in
from reportgen.runs.rule_file import refuse_own_rule, rule_file
from reportgen.runs.study import study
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
    origin, outcome = open_config(path, options.overrides), RunOutcome()
    # These two are read apart, so that a fault elsewhere in the config can still be delivered.
    notify, output = origin.section("notify", Notify), origin.section("output", Output) or Output.model_validate({})
    out = options.out or out_folder(output, path.parent, origin.stem)
    history = history_folder(output, path.parent, out)
    with origin.locating():
        services = notify_services(notify) if notify else []
    try:
        outcome.attempt(lambda: _report(origin, options, workers, out, history, outcome))
    except Exception as error:  # nobody is watching, so even a bug must be heard of
        outcome.errors.append(ReportgenError(f"reportgen failed unexpectedly ({type(error).__name__})."))
        raise
    finally:
        if notify:
            outcome.attempt(lambda: deliver(_message(outcome, origin.stem), notify.when, services, history or out))
    return outcome


def out_folder(output: Output, config_folder: Path, stem: str) -> Path:
    return config_folder / Path(output.dir or f"reports/{stem}").expanduser()


def _report(
    origin: Origin, options: RunOptions, workers: Workers, out: Path, history: Path | None, outcome: RunOutcome
) -> None:
    config = origin.config()
    formats = config.output.formats if options.formats is None else parse_formats(options.formats, "--format")
    cache = None
    if options.use_cache:
        from reportgen.runs.cache import Cache

        cache = Cache(out / ".cache")
    with cluster_at(options.scheduler) as cluster, origin.locating():
        refuse_own_rule(config, origin.folder, [out.absolute(), config.output.publish])
        has_page = "html" in formats or "pdf" in formats
        report = study(config, origin, replace(workers, cluster=cluster, memory=cache), read_past(history), has_page)
    workers.progress("Writing", 0, 1)
    rendered, failure = render_files(report, formats, options.printer)
    files = {**{FILE_NAMES[kind]: content for kind, content in rendered.items()}, **rule_file(report)}
    with writing_in([out, history] if history and report.record else [out]):
        record = new_record(report.record, history) if history and report.record else {}
        replace_files({**{out / name: content for name, content in files.items()}, **record})
        with suppress(OSError):  # the report matters, and the cache does not
            if cache and (content := cache.content()):
                replace_files({cache.path: content})
    outcome.report, outcome.paths = report, [out / name for name, content in files.items() if content is not None]
    if failure:
        outcome.errors.append(without_pdf(failure, outcome.paths, out))
    if config.output.publish:
        _publish(config, origin, files)


def without_pdf(failure: str, paths: Sequence[Path], out: Path) -> ReportgenError:
    stale = " The report.pdf there is from an earlier run." if (out / FILE_NAMES["pdf"]).exists() else ""
    return ReportgenError(f"{failure} Written: {series([str(path) for path in paths]) or 'nothing'}.{stale}")


def _publish(config: Config, origin: Origin, files: Mapping[str, bytes | None]) -> None:
    destination = config.output.publish or ""
    try:
        copy_to(destination, files, origin.folder)
    except (OSError, ReportgenError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error).removesuffix(" Nothing was written.")
        raise ReportgenError(
            origin.hidden(f"The report was written, but not published to {destination} ({why}).")
        ) from None


def _message(outcome: RunOutcome, name: str) -> Message:
    report, faults = outcome.report, [f"Error: {error.brief}" for error in outcome.errors]
    if report is None:
        return Message(f"No report: {name}", "\n\n".join(faults) or "The run was interrupted.", outcome.exit_code)
    verdict = report.verdict
    return Message(
        title=f"{verdict.label} – {verdict.title}",
        body="\n\n".join([*faults, summary_text(verdict)]),
        exit_code=outcome.exit_code,
        attachment=next((path for path in outcome.paths if path.suffix == ".pdf"), None),
        action=verdict.action,
        usual_action="keep" if report.config.baseline else verdict.action,
    )
