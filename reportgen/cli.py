"""The command line. Heavy libraries are imported inside the commands, so that --help is instant."""

import atexit
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reportgen.errors import InputError, ReportgenError, Stopped, suggestion
from reportgen.report.pdf import SecondPrinter
from reportgen.runs.signals import deferred, stop_on_signals
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.drafting.questions import Question

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder to write the report into.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn a sweep of classifier predictions into a report that says which setting and threshold to ship."""


@app.command()
def run(
    config: Annotated[Path, typer.Argument(help="The YAML config, or a recorded folder.")],
    out: Out = None,
    formats: Annotated[str | None, typer.Option("--format", help="Some of html,pdf,json,csv,md.")] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in recommend.by=f1.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Files to work on at once.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress or findings.")] = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor keep earlier results.")] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Evaluate a config and write its report."""
    # The printer starts first, to load its libraries while this process loads its own.
    # A signal waits until there is someone to tell, and then until they have been told.
    with deferred(), closing(SecondPrinter()) if "pdf" in (formats or "pdf").lower() else nullcontext() as printer:
        from reportgen.evaluation.workers import Workers
        from reportgen.runs.progress import progress_display
        from reportgen.runs.run import RunOptions, run_config

        with progress_display(quiet) as progress:
            asked = RunOptions(out, formats, overrides or (), not no_cache, scheduler, printer)
            outcome = run_config(config, asked, Workers(jobs, progress))
    if outcome.report:
        verdict = outcome.report.verdict
        parameters = ", ".join(f"{name}={value}" for name, value in verdict.parameters)
        notes = [f"{verdict.parameters_note}: {parameters}"] if parameters and not quiet else []
        notes += [f"Note: {finding}" for finding in verdict.all_findings if not quiet]
        gates = [f"{gate.outcome}: {gate.text}" for gate in verdict.gates if gate.outcome == "Failed" or not quiet]
        sys.stderr.writelines(f"{line}\n" for line in (*notes, *gates))
        print(verdict.headline, *outcome.paths, sep="\n")
    if outcome.is_superseded:
        print("Note: a run that started later has already written its report, and that one stands.", file=sys.stderr)
    sys.stderr.writelines(f"Error: {error}\n" for error in outcome.errors)
    raise typer.Exit(outcome.exit_code)


@app.command()
def demo(name: Annotated[str, typer.Argument(help="Which shipped config to run.")] = "rain", out: Out = None) -> None:
    """Write a report from example data that comes with reportgen."""
    shipped = {path.stem: path for path in sorted(Path(str(files("reportgen.configs"))).glob("*.yaml"))}
    if name not in shipped:
        raise InputError("demo", f"there is no demo {name!r}", suggestion(name, shipped))
    run(shipped[name], out or Path("reports", name), overrides=["output.history=false"], no_cache=True)


def _answer(metavar: str, about: str) -> Any:
    return typer.Option(metavar=metavar, help=about)


@app.command()
def init(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Prediction files, or their folder.")],
    out: Annotated[Path, typer.Option("-o", "--out", help="The config to write.")] = Path("report.yaml"),
    predictions: Annotated[str | None, _answer("FILE", "One of the files of predictions.")] = None,
    labels_from: Annotated[str | None, _answer("FILE", "The file of true classes.")] = None,
    label: Annotated[str | None, _answer("COL", "The column of true classes.")] = None,
    score: Annotated[str | None, _answer("COL", "The column of scores, or several: a,b.")] = None,
    predicted: Annotated[str | None, _answer("COL", "The column of predicted classes, in place of --score.")] = None,
    positive: Annotated[list[str] | None, _answer("VALUE", "The label to catch.")] = None,
    negative: Annotated[list[str] | None, _answer("VALUE", "A label that is negative, or rest.")] = None,
    ignore: Annotated[list[str] | None, _answer("VALUE", "A label whose rows are left out.")] = None,
    missing: Annotated[str | None, _answer("drop", "Leave out the rows with no label.")] = None,
    levels: Annotated[str | None, _answer("A,B", "A score's words, from the least positive.")] = None,
    classes: Annotated[str | None, _answer("A,B", "The class of each score in a vector, or 0=A,1=B for codes.")] = None,
    fold: Annotated[list[str] | None, _answer("NAME", "A parameter or column to pool.")] = None,
    compare: Annotated[list[str] | None, _answer("NAME", "One whose values are settings to choose among.")] = None,
    only: Annotated[list[str] | None, _answer("NAME=A,B", "Use only these of its values.")] = None,
    unused: Annotated[list[str] | None, _answer("COL", "A column that is no setting or fold.")] = None,
    sheet: Annotated[str | None, _answer("NAME", "The sheet of a workbook.")] = None,
    records: Annotated[str | None, _answer("KEY", "Where the records are in a JSON file.")] = None,
    experiment: Annotated[str | None, _answer("NAME", "The experiment in an MLflow store.")] = None,
) -> None:
    """Look at prediction files and write a config for them. It asks what it cannot tell; the options answer that."""
    from reportgen.drafting.draft import write_draft
    from reportgen.drafting.questions import Flags, Question

    flags = Flags.of({name: given for name, given in context.params.items() if name not in ("paths", "out")})
    command = ["reportgen", "init", *map(str, paths), *(["-o", str(out)] if out != Path("report.yaml") else [])]
    while True:
        try:
            print(write_draft(paths, flags, out), file=sys.stderr)
            break
        except Question as question:
            if not (sys.stdin.isatty() and sys.stderr.isatty()):
                raise question.with_commands(command, flags) from None
            flags += _ask(question)
    print(out)


def _ask(question: "Question") -> Sequence[tuple[str, str]]:
    numbers = [str(number) for number in range(len(question.options) + 1)]
    print(question.as_menu(), file=sys.stderr)
    while (choice := typer.prompt("Which", err=True).strip()) not in numbers:
        print(f"Give a number from 0 to {numbers[-1]}.", file=sys.stderr)
    if choice == "0":
        raise InputError(question.place, "nothing was written", question.fix or "Write the config by hand.")
    return question.options[int(choice) - 1].flags


@app.command()
def check(config: Annotated[Path, typer.Argument(help="The YAML config.")]) -> None:
    """List a config's settings, files and columns, and compute nothing."""
    from reportgen.runs.check import check_config

    print(*check_config(config), sep="\n")


@app.command()
def schema() -> None:
    """Print the config's JSON Schema, for completion in editors."""
    from reportgen.config.model import Config

    print(json.dumps(Config.model_json_schema(), indent=1))


def _tune_process() -> None:
    """Choices that a command may make for its own process, and a library may not."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the work is already spread over threads
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it reads every installed package's metadata
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")  # or an Arrow file with +05:30 in it is refused
    # Imports make millions of objects that stay, and looking for cycles among them was a fifth of a run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    bytes(30_000_000)  # once glibc has freed a block this large, it reuses smaller ones and stops remapping them


def main() -> None:
    _tune_process()
    stop_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="reportgen")
    except ReportgenError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except Stopped as stopped:
        print(f"Error: reportgen was stopped ({stopped}).", file=sys.stderr, flush=True)
        signal.raise_signal(signal.Signals[str(stopped)])  # which waits for no thread, and tells the caller why
