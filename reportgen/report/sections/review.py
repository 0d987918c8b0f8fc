"""What reviewing more, or less, would do."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.report.figures.review import review_figure
from reportgen.report.figures.style import FULL
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable
from reportgen.report.policies import threshold_text
from reportgen.report.review_path import ReviewPath
from reportgen.report.words import headings, point_label
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import METRIC
from reportgen.stats.objective import MATRIX, Objective
from reportgen.wording import count

_TIMES_AS_MANY = (0, 0.25, 0.5, 0.75, 1.5, 2, 4)


def review(evaluation: Evaluation) -> Iterator[Part]:
    rule, levels = evaluation.decision.subject, evaluation.subject.levels
    traces = evaluation.traces[rule.setting]
    path = ReviewPath.of(traces.get(MATRIX) or next(iter(traces.values())), rule.observed.overall.point)
    how = "the score that an answer needs is moved" if path.is_top else "both thresholds move, together or apart"
    yield Paragraph(
        f"The more cases go to a person, the fewer mistakes the model makes on its own. Here {how}. "
        "The person is taken to be always right, and the counts are of the data that the choice was made on."
    )
    title = "Mistakes against the share reviewed"
    draw = partial(review_figure, path, point_label(evaluation, rule), levels, evaluation.numbers)
    yield Pictures(
        [Picture("review", title, "", f"{title}. The table that follows has the values.", draw, (FULL, 190))]
    )

    metric_params = evaluation.objective.metric_params
    measures = path_measures(evaluation.objective)
    cells = path_cells(path)
    values = {name: METRIC[name].of(path.tally(metric_params), metric_params) for name in measures}
    wanted = np.multiply(_TIMES_AS_MANY, path.reviewed[path.chosen] or 0.1)
    rows = [
        Row(
            [threshold_text(path.cutoffs[at], levels), *(count(own[at]) for own in cells.values())]
            + [evaluation.numbers.shown(name, float(own[at])) for name, own in values.items()],
            marked=at == path.chosen,
        )
        for at in sorted({path.chosen, *abs(path.reviewed - wanted[:, None]).argmin(axis=1).tolist()})
    ]
    yield TextTable("", ["Rule", *cells, *headings(measures)], rows)


def path_cells(path: ReviewPath) -> dict[str, np.ndarray]:
    counts = path.counts
    if path.is_top:
        return {"Right": counts.tp, "Wrong": counts.fn, "Reviewed": counts.reviewed}
    return {"Caught": counts.tp, "Missed": counts.fn, "False alarms": counts.fp, "Reviewed": counts.reviewed}


def path_measures(objective: Objective) -> list[str]:
    """Under `top`, only those that the right and wrong answers alone decide."""
    names = ["review_rate", *(["accuracy"] if objective.top else ["recall", "fpr"]), *objective.asked]
    known = ("review_rate", "reviews", "accuracy", "cost") if objective.top else METRIC
    return [name for name in dict.fromkeys(names) if name in known]
