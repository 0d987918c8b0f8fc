"""A second look at the few settings that the report dwells on."""

from collections.abc import Sequence

from reportgen.evaluation.summarise import Method
from reportgen.results.model import Setting
from reportgen.sources.labels import POSITIVE
from reportgen.sources.task import Task
from reportgen.stats.curve import Curve
from reportgen.stats.thresholds import Trace, trace_of
from reportgen.values import params_key

LEADERS = 10
_FINE = 400  # landmarks to a class, which keeps a drawn curve within a pixel


def fine_traces(task: Task, method: Method, settings: Sequence[Setting]) -> list[Trace]:
    recipes = {params_key(recipe.params): recipe for recipe in task.open().recipes}
    traces = []
    for setting in settings:
        sample = recipes[params_key(setting.params)].sample(method.excluded)
        curve = Curve.of(sample.truth == POSITIVE, sample.scores[0], lower=setting.point.direction == "<=")
        traces.append(trace_of(curve, _FINE))
    return traces
