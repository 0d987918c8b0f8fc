"""The experiment to report on in a local MLflow store, and the tables that its runs logged."""

from contextlib import suppress
from pathlib import Path

from reportgen.drafting.questions import Flags, Option, Question
from reportgen.drafting.samples import Group, is_summary, samples_in
from reportgen.errors import InputError
from reportgen.sources.discovery.mlflow_logged import Store
from reportgen.sources.tables.table import Needs


def mlflow_stores(path: Path) -> list[Path]:
    databases = [file for file in (path, path / "mlflow.db") if file.is_file() and _is_mlflow_database(file)]
    return databases + [root for root in (path, path / "mlruns") if any(root.glob("*/*/meta.yaml"))]


def _is_mlflow_database(file: Path) -> bool:
    with file.open("rb") as content:
        start = content.read(1 << 20)
    return start.startswith(b"SQLite") and b"run_uuid" in start


def find_experiment(paths: list[str], folder: Path, flags: Flags, needs: Needs) -> tuple[dict[str, str], list[Group]]:
    """The config's `mlflow` key, less its artifact, and the tables that could be that."""
    from reportgen.sources.discovery.mlflow_stores import store_at

    by_experiment: dict[str, tuple[str, list[Group]]] = {}
    for uri in (path if (folder / path).is_dir() else f"sqlite:///{path}" for path in paths):
        store = store_at(uri, folder)
        for name, number in store.experiments().items():
            if flags.one("--experiment") in (None, name) and (groups := _logged_tables(store, number, needs)):
                by_experiment.setdefault(name, (uri, groups))
    if not by_experiment:
        raise InputError(paths[0], "no finished run here has logged a table", "Log the predictions as an artifact.")
    if len(by_experiment) > 1:
        options = [Option(name, [("--experiment", name)]) for name in by_experiment]
        raise Question(paths[0], "cannot tell which experiment to report on", options)
    name, (uri, groups) = by_experiment.popitem()
    return {"uri": uri, "experiment": name}, groups


def _logged_tables(store: Store, experiment: str, needs: Needs) -> list[Group]:
    """Those of the newest finished run that has any."""
    finished = (run for run in store.runs(experiment) if run.is_finished)
    for run in sorted(finished, key=lambda run: -run.started):
        groups = []
        for name in store.artifact(run, "", run.name).parts():
            with suppress(InputError):
                tables = samples_in(store.artifact(run, name, name), needs)
                groups += [Group(own, {name: own.file}) for own in tables if own.columns[1:] and not is_summary(own)]
        if groups:
            return groups
    return []
