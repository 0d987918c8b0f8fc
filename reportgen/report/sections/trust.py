"""What to expect on new data, and how firm the choice is."""

import math
from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.results.model import Evaluation, ExpectedPerformance
from reportgen.results.nouns import threshold_text
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import metric_label, shown
from reportgen.wording import exact, percent, plural, sentence_case


def trust(evaluation: Evaluation) -> Iterator[Part]:
    outlooks = {"Expected": evaluation.expected, "Held out": evaluation.held_out}
    if present := {name: outlook for name, outlook in outlooks.items() if outlook}:
        yield Paragraph(_explanation(evaluation))
        yield _outlooks(evaluation, present)
    if steadiness := _steadiness(evaluation):
        yield Paragraph(steadiness)
    caution = evaluation.caution
    if caution and caution.cautious:
        objective = evaluation.objective
        measures = list(dict.fromkeys([objective.by, *(each.name for each in objective.conditions), "recall", "fpr"]))[
            :5
        ]
        rows = [
            Row(
                [name, evaluation.mention(each), "per class" if each.several else threshold_text(each.point)]
                + [shown(measure, each.value(measure)) for measure in measures],
                marked=is_cautious == bool(objective.margin),
            )
            for name, each, is_cautious in (("Best here", caution.best, False), ("Cautious", caution.cautious, True))
        ]
        columns = ["Point", "Setting", "Threshold", *(sentence_case(metric_label(name)) for name in measures)]
        note = "The cautious point meets the conditions even if these rows were unusually kind to it."
        yield TextTable("The price of caution", columns, rows, note, words=2, style="ranking")


def interval(name: str, estimate: Estimate) -> str:
    return "" if estimate.low is None else f"{shown(name, estimate.low)} to {shown(name, estimate.high)}"


def _explanation(evaluation: Evaluation) -> str:
    sentences = []
    if evaluation.expected and not evaluation.had_a_choice:
        sentences.append("Only one rule was tried, so there is no luck of the winner to correct for.")
    elif evaluation.expected:
        sentences.append(
            "The best of many tries is partly just the luckiest. So the whole choice was repeated on "
            f"{plural(evaluation.bootstrap.resamples, 'resample')} of these rows, and the luck that its winners had "
            "there was taken off to give the expected figures."
        )
    if evaluation.held_out:
        sentences.append("The held-out rows had no say in the choice, so their figures need no correction.")
    return " ".join(sentences)


def _outlooks(evaluation: Evaluation, outlooks: dict[str, ExpectedPerformance]) -> TextTable:
    objective, point = evaluation.objective, evaluation.winner.point
    names = dict.fromkeys(
        [
            objective.metric.name,
            *(each.name for each in objective.conditions),
            "recall",
            "specificity",
            "precision",
            "f1",
        ]
    )
    rows = []
    for name in names:
        estimates = [outlook.metrics[name] for outlook in outlooks.values()]
        cells = [text for each in estimates for text in (shown(name, each.value), interval(name, each))]
        rows.append(Row([sentence_case(metric_label(name)), shown(name, point.metrics[name]), *cells]))
    level = f"{percent(evaluation.bootstrap.confidence)} interval"
    return TextTable(
        "", ["Metric", "Where it was chosen", *(text for name in outlooks for text in (name, level))], rows
    )


def _steadiness(evaluation: Evaluation) -> str:
    standing, sentences = evaluation.winner.standing, []
    if standing and len(evaluation.ranked) > 1:
        sentences.append(f"The recommended setting came first in {percent(standing.win_rate, 0)} of the resamples.")
        if level := len(evaluation.level):
            sentences.append(f"This data cannot tell {plural(level, 'other')} from it (marked ≈ in the ranking).")
    if evaluation.threshold_range and evaluation.winner.point.threshold is not None and not evaluation.objective.fixed:
        ends = (*evaluation.threshold_range, evaluation.winner.point.threshold)
        low, high = min(ends), max(ends)
        digits = 1 - math.floor(math.log10(high / 2 - low / 2 or 1))
        sentences.append(
            f"Its best threshold lay between {exact(round(low, digits))} and {exact(round(high, digits))} in "
            f"{percent(evaluation.bootstrap.confidence)} of the resamples."
        )
    return " ".join(sentences)
