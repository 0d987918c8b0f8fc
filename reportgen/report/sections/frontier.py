"""What quality costs, in price, latency or any other attribute."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportgen.report.figures.frontier import frontier_figure
from reportgen.report.figures.style import FULL
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable
from reportgen.report.words import headings, mention, mentions
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.metrics import metric_label
from reportgen.stats.objective import Preference
from reportgen.wording import sentence_case, series

_MOST_DRAWN, _MOST_LISTED = 3, 12


def compared_attributes(evaluation: Evaluation) -> list[Preference]:
    """That which `prefer` names comes first. Less of any other is better, unless a condition asks for more."""
    objective = evaluation.objective
    wanted = {limit.name for limit in objective.limits if limit.comparison[0] == ">"}
    found = {
        name: Preference(name, "highest" if name in wanted else "lowest", 0) for name in evaluation.winner.attributes
    }
    first = [objective.prefer] if objective.prefer else []
    return [*first, *(own for name, own in found.items() if not first or name != first[0].name)]


def frontier(evaluation: Evaluation) -> Iterator[Part]:
    by, attributes = evaluation.objective.by, compared_attributes(evaluation)
    varying = [
        own for own in attributes if len({setting.number(own.name) for setting in evaluation.ranked} - {None}) > 1
    ]
    if not varying:
        return
    yield Paragraph(
        f"Each dot is a setting. The blue line is the frontier: no other is as good on {metric_label(by)} and "
        f"better on {series([own.name for own in varying[:_MOST_DRAWN]]).replace(' and ', ' or ')}."
        + (" A hollow dot cannot meet the conditions." if any(own.shortfall for own in evaluation.ranked) else "")
    )
    for number, attribute in enumerate(varying[:_MOST_DRAWN]):
        name, title = attribute.name, f"{sentence_case(metric_label(by))} against {attribute.name}"
        drawn = [own for own in evaluation.ranked if None not in (own.number(name), own.performance.mean(by))]
        best = _undominated(drawn, attribute)
        draw = partial(frontier_figure, evaluation, name, drawn, best)
        alt = f"{title}. On the frontier: {mentions(evaluation, best) if best else 'none'}."
        yield from [Pictures([Picture(f"frontier-{number}", title, "", alt, draw, (FULL, 200))])] if drawn else []
    rows = [
        Row(
            [
                mention(evaluation, own.id),
                evaluation.numbers.shown(by, own.performance.mean(by)),
                *(evaluation.numbers.shown(each.name, own.number(each.name)) for each in attributes[:5]),
            ],
            marked=own is evaluation.winner and evaluation.decision.action == "ship",
        )
        for own in _undominated(evaluation.ranked, varying[0])[-_MOST_LISTED:]
    ]
    columns = ["Setting", *headings([by]), *(own.name for own in attributes[:5])]
    yield from [TextTable(f"The frontier of {varying[0].name}", columns, rows, style="named")] if rows else []


def _undominated(ranked: Sequence[Setting], attribute: Preference) -> list[Setting]:
    """Those that meet the conditions and beat all better settings on price, cheapest first."""
    found, lowest = [], float("inf")
    for setting in ranked:
        if not setting.shortfall and (price := attribute.price(setting.number(attribute.name))) < lowest:
            found.append(setting)
            lowest = price
    return found[::-1]
