"""The runs of an MLflow experiment."""

from dataclasses import replace

from reportgen.config.grid import Grid
from reportgen.config.load import Origin
from reportgen.config.predictions import Mlflow, PredictionsConfig
from reportgen.errors import ConfigError, InputError, suggestion
from reportgen.sources.discovery.mlflow_logged import Logged
from reportgen.sources.discovery.mlflow_stores import store_at
from reportgen.sources.discovery.mlflow_tree import RunTree
from reportgen.sources.discovery.neighbours import cleaned, flat_params
from reportgen.sources.discovery.runs import PassedOver, Run, named_by_what_varies
from reportgen.sources.files import File
from reportgen.values import params_key


def runs_in_mlflow(entry: PredictionsConfig, mlflow: Mlflow, grid: Grid, origin: Origin) -> list[Run]:
    store = store_at(mlflow.uri, origin.folder)
    experiments = store.experiments()
    by_name = {**{number: number for number in experiments.values()}, **experiments}
    if mlflow.experiment not in by_name:
        cause = f"the store has no experiment {mlflow.experiment!r}"
        raise ConfigError(("mlflow", "experiment"), cause, suggestion(mlflow.experiment, experiments))
    tree = RunTree(store, by_name[mlflow.experiment])
    sweeps = tree.sweeps(mlflow.parent) if mlflow.parent else []
    asked_for = sweeps[-1] if sweeps and mlflow.parent != "latest" else None  # by name, so finished or not

    def artifact(run: Logged) -> File:
        return store.artifact(run, mlflow.artifact, origin.shown(f"{run.name or run.id}/{mlflow.artifact}"))

    def to_run(run: Logged) -> Run:
        file, reason = artifact(run), tree.why_skipped(run, excused=asked_for)
        source = PassedOver(file.name, reason, "") if reason else file
        return Run(
            file.name,
            cleaned(flat_params(tree.params(run)), origin),
            source,
            metrics=dict(store.metrics(run)) if entry.attribute_sources else {},
            id=run.id,
            written=run.ended / 1000 or None,
        )

    runs = [to_run(run) for run in tree.settings(sweeps, lambda run: artifact(run).exists())]
    runs = named_by_what_varies(runs, grid, {*grid, *entry.fold}, entry.ignore_params)
    newest: dict[object, Run] = {}
    for at, run in enumerate(runs):
        if not isinstance(run.source, InputError) and newest.setdefault(params_key(run.params), run) is not run:
            runs[at] = replace(run, source=PassedOver(run.name, "a newer run has the same parameters", ""))
    if not newest:
        cause = f"the experiment {mlflow.experiment!r} has no finished run to report on"
        if runs and isinstance(passed_over := runs[0].source, InputError):
            cause += f"; for {passed_over.place}, {passed_over.cause}"
        fix = "Check `experiment`, `parent` and `grid`. To use an unfinished sweep, give its name as `parent`."
        raise ConfigError(("mlflow",), cause, fix)
    return runs
