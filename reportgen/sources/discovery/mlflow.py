"""The runs of an MLflow experiment."""

from dataclasses import replace
from pathlib import Path

from reportgen.config.grid import Grid
from reportgen.config.predictions import Mlflow, PredictionsConfig
from reportgen.errors import ConfigError, InputError, listing, suggestion
from reportgen.sources.discovery.mlflow_stores import Logged, store_at
from reportgen.sources.discovery.neighbours import flat_params
from reportgen.sources.discovery.runs import PassedOver, Run, named_by_what_varies
from reportgen.values import params_key


def runs_in_mlflow(entry: PredictionsConfig, mlflow: Mlflow, grid: Grid, folder: Path) -> list[Run]:
    store = store_at(mlflow.uri, folder)
    experiments = store.experiments()
    by_name = {**{number: number for number in experiments.values()}, **experiments}
    if mlflow.experiment not in by_name:
        cause = f"the store has no experiment {mlflow.experiment!r}"
        raise ConfigError(("mlflow", "experiment"), cause, suggestion(mlflow.experiment, experiments))
    logged = sorted(store.runs(by_name[mlflow.experiment]), key=lambda run: (run.started, run.id), reverse=True)

    def to_run(run: Logged) -> Run:
        name = f"{run.name or run.id}/{mlflow.artifact}"
        unfinished = PassedOver(name, f"the run did not finish ({run.status.lower()})", "")
        source = store.artifact(run, mlflow.artifact, name) if run.status == "FINISHED" else unfinished
        return Run(name, flat_params(run.params), source, id=run.id)

    runs = [to_run(run) for run in _of_one_sweep(logged, mlflow.parent)]
    runs = named_by_what_varies(runs, grid, {*grid, *entry.fold}, entry.ignore_params)
    newest: dict[object, Run] = {}
    for at, run in enumerate(runs):
        if not isinstance(run.source, InputError) and newest.setdefault(params_key(run.params), run) is not run:
            runs[at] = replace(run, source=PassedOver(run.name, "a newer run has the same parameters", ""))
    if not newest:
        cause = f"the experiment {mlflow.experiment!r} has no finished run to report on"
        raise ConfigError(("mlflow",), cause, "Check `experiment`, `parent` and `grid`.")
    return runs


def _of_one_sweep(logged: list[Logged], parent: str | None) -> list[Logged]:
    """The runs that are nobody's parent and, if a parent is named, descend from it."""
    parent_ids = {run.parent for run in logged}
    leaves = [run for run in logged if run.id not in parent_ids]
    if parent is None:
        return leaves
    parents = [run for run in logged if run.id in parent_ids]
    tops = [run for run in parents if run.parent is None] if parent == "latest" else []
    chosen = [run for run in parents if parent in (run.name, run.id)] or tops
    if not chosen:
        names = listing(dict.fromkeys(run.name for run in parents)) or "none"
        raise ConfigError(("mlflow", "parent"), f"no parent run is named {parent!r}", f"The parents are: {names}.")
    family = {chosen[0].id}
    while more := {run.id for run in logged if run.parent in family} - family:
        family |= more
    return [run for run in leaves if run.id in family]
