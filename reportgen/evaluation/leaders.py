"""A second look at the few settings that the report dwells on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from reportgen.evaluation.outcomes import Method
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Setting
from reportgen.sources.task import Task
from reportgen.stats.thresholds import Trace, trace_of
from reportgen.values import params_key

LEADERS = 10
_FINE, _FINE_FOR_A_CLASS = 400, 120  # landmarks to a class, which keep a drawn curve within a pixel


def traced(
    ranked: Sequence[Setting], tasks: Mapping[Setting, Task], method: Method, workers: Workers
) -> dict[Setting, Setting]:
    """The leaders again, with finer curves."""
    by_task = defaultdict(list)
    for leader in ranked[: 4 if ranked[0].several else LEADERS]:
        by_task[tasks[leader]].append(leader)
    classes = ranked[0].drawn_classes if ranked[0].several else []
    jobs = [partial(_traces, task, method, own, classes) for task, own in by_task.items()]
    return {
        setting: replace(
            setting, outcomes={name: replace(each, trace=traces.get(name)) for name, each in setting.outcomes.items()}
        )
        for own, found in zip(by_task.values(), workers.run("Tracing", jobs), strict=True)
        for setting, traces in zip(own, found, strict=True)
    }


def _traces(task: Task, method: Method, settings: Sequence[Setting], classes: Sequence[str]) -> list[dict[str, Trace]]:
    recipes = {params_key(recipe.params): recipe for recipe in task.open().recipes}
    size = _FINE_FOR_A_CLASS if classes else _FINE
    return [
        {
            name: trace_of(target.curve, size)
            for name, target in recipes[params_key(setting.params)]
            .sample(method.excluded)
            .targets(setting.flipped)
            .items()
            if name in classes or not classes
        }
        for setting in settings
    ]
