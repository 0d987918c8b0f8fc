"""What to expect on new data, and how firm the choice is."""

import math
from collections.abc import Iterator
from contextlib import suppress

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.report.policies import threshold_text
from reportgen.report.words import class_word, headings, mention
from reportgen.results.evaluation import Caution, Evaluation
from reportgen.results.performance import ExpectedPerformance
from reportgen.stats.metrics import metric_label
from reportgen.wording import exact, percent, plural, sentence_case, sentences


def trust(evaluation: Evaluation) -> Iterator[Part]:
    outlooks = {"Expected": evaluation.corrected} if evaluation.corrected else {}
    if evaluation.expected.basis == "held_out":
        outlooks["Held out"] = evaluation.expected
    if outlooks:
        yield Paragraph(_explanation(evaluation))
        yield _outlooks(evaluation, outlooks)
    if steadiness := sentences(_steadiness_of_setting(evaluation), _steadiness_of_threshold(evaluation)):
        yield Paragraph(steadiness)
    if evaluation.caution:
        yield from _price_of_caution(evaluation, evaluation.caution)


def _price_of_caution(evaluation: Evaluation, caution: Caution) -> Iterator[TextTable]:
    objective, winner = evaluation.objective, evaluation.winner
    points = {"No margin": caution.best}
    if objective.margin:
        points["With the margin"] = evaluation.best
    if winner is not evaluation.best:
        points["Preferred"] = winner
    if caution.cautious and caution.cautious is not winner:
        points["Cautious"] = caution.cautious
    bounded = [condition.name for condition in objective.conditions]
    measures = list(dict.fromkeys([objective.by, *bounded, "recall", "fpr"]))[:5]
    rows = [
        Row(
            [name, mention(evaluation, setting.id), threshold_text(setting.point, setting.levels)]
            + [evaluation.numbers.shown(measure, setting.performance.mean(measure)) for measure in measures],
            marked=setting is winner and evaluation.decision.action == "ship",
        )
        for name, setting in points.items()
    ]
    confidence = percent(evaluation.bootstrap.confidence)
    sure = f"The cautious point meets the conditions on new data with a chance of {confidence} or more."
    if len(rows) > 1:
        columns = ["Point", "Setting", "Threshold", *headings(measures)]
        yield TextTable(
            "The price of caution", columns, rows, sure if "Cautious" in points else "", words=2, style="ranking"
        )


def _explanation(evaluation: Evaluation) -> str:
    correction = "Only one rule was tried, so there is no luck of the winner to correct for."
    if evaluation.had_a_choice:
        correction = (
            "The best of many tries is partly just the luckiest. So the whole choice was repeated on "
            f"{plural(evaluation.bootstrap.resamples, 'resample')} of these rows, and the luck that its winners had "
            "there was taken off to give the expected figures. That is internal validation: it cannot show how the "
            "rule does on other people, places or times."
        )
    held_out = "The held-out rows had no say in the choice, so their figures need no correction."
    return sentences(correction if evaluation.corrected else "", held_out if evaluation.decision.new.held_out else "")


def _outlooks(evaluation: Evaluation, outlooks: dict[str, ExpectedPerformance]) -> TextTable:
    objective, observed, rows = evaluation.objective, evaluation.winner.performance, []
    usual = [*objective.headline_metrics, "recall", "specificity", "precision", "f1", "auc", "average_precision"]
    for name in [name for name in dict.fromkeys([*objective.asked, *usual]) if name in evaluation.expected.metrics]:
        cells = [sentence_case(metric_label(name)), evaluation.numbers.shown(name, observed.mean(name))]
        for outlook in outlooks.values():
            value, low, high = evaluation.numbers.estimate(name, outlook.metrics[name])
            cells += [value, f"{low} to {high}" if low else ""]
        rows.append(Row(cells))
    level = f"{percent(evaluation.bootstrap.confidence)} interval"
    return TextTable(
        _pooling(evaluation) if observed.pooled else "",
        ["Metric", "Where it was chosen", *(text for name in outlooks for text in (name, level))],
        rows,
    )


def _pooling(evaluation: Evaluation) -> str:
    words = class_word(evaluation, many=True)
    return (
        f"Accuracy is of all the answers, and recall and the like are means over the {words}"
        if evaluation.objective.top
        else f"Means over the {words}"
    )


def _steadiness_of_setting(evaluation: Evaluation) -> str:
    win_rate, close = evaluation.standings[evaluation.winner.id].win_rate, len(evaluation.indistinguishable)
    if win_rate is None or len(evaluation.contenders) == 1:
        return ""
    which = "recommended" if evaluation.decision.action == "ship" else "best"
    return sentences(
        f"The {which} setting came first in {percent(win_rate, 0)} of the resamples.",
        f"This data cannot tell {plural(close, 'other')} from it (marked ≈ in the ranking)." if close else "",
    )


def _steadiness_of_threshold(evaluation: Evaluation) -> str:
    threshold = evaluation.winner.point.threshold
    if (
        not evaluation.threshold_range
        or threshold is None
        or not evaluation.chose_threshold
        or evaluation.winner.levels
    ):
        return ""
    low, high = min(*evaluation.threshold_range, threshold), max(*evaluation.threshold_range, threshold)
    digits = 1 - math.floor(math.log10(high / 2 - low / 2 or 1))
    with suppress(OverflowError):  # the largest doubles cannot be rounded up
        low, high = round(low, digits), round(high, digits)
    which = " for flagging" if evaluation.winner.point.review else ""
    return (
        f"Its best threshold{which} lay between {exact(low)} and {exact(high)} in "
        f"{percent(evaluation.bootstrap.confidence)} of the resamples."
    )
