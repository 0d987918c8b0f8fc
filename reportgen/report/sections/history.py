"""The rule in use against today's best, and the runs so far."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportgen.report.figures.style import HALF
from reportgen.report.figures.trends import trend_figure
from reportgen.report.parts import Bullets, Paragraph, Part, Picture, Row, TextTable, in_pairs
from reportgen.report.policies import threshold_text
from reportgen.report.words import headings, mention, rescaling
from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import FOLLOWED, Record
from reportgen.results.names import Names
from reportgen.results.setting import FLIPPED
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import is_share, metric_label
from reportgen.values import params_key
from reportgen.wording import count, decimal, exact, percent, sentence_case, sentences, series

_MOST_RUNS, _MOST_FAILURES = 400, 5
_FAULTS = {
    "no_better_than_chance": "was no better than chance",
    "flipped": "had scores that ran backwards",
    "baseline_missing": "lacked the rule in use",
    "infeasible": "could not meet the conditions",
    "unproven": "could not vouch for the conditions",
    "not_confirmed": "did not hold up on the held-out data",
    "baseline_breaks_condition": "found the rule in use to break a condition",
}


def history(evaluation: Evaluation, trend: Sequence[Record]) -> Iterator[Part]:
    if len(trend) > 1:
        yield Paragraph(_changes(trend[-2], trend[-1], evaluation.winner.levels))
    if evaluation.decision.in_use:
        yield _comparison(evaluation, evaluation.decision.in_use)
    if len(trend) > 1:
        level = percent(evaluation.bootstrap.confidence)
        yield Paragraph(f"Shading is the {level} interval. A hollow dot is a run that did not pass.")
        if failed := [record for record in trend if not record.passed][-_MOST_FAILURES:]:
            yield Bullets([f"{record.day}: {_why_failed(record)}." for record in failed])
        yield from in_pairs(list(_trends(evaluation, trend[-_MOST_RUNS:])))


def _why_failed(record: Record) -> str:
    faults = [f"failed the gate {gate}" for gate in record.failed_gates]
    faults += [_FAULTS[reason] for reason in record.reasons or [record.status] if reason in _FAULTS]
    return f"the run {series(faults, most=3) or 'failed a gate'}"


def _changes(last: Record, today: Record, levels: Sequence[str]) -> str:
    def change(what: str, old: str, new: str) -> str:
        return f"{what} is still {new}" if old == new else f"{what} went from {old} to {new}"

    def threshold(record: Record) -> str:
        cutoffs = list(set(record.cutoffs.values()))
        return threshold_text(cutoffs[0], levels) if len(cutoffs) == 1 else "one for each class" if cutoffs else "none"

    changes = [
        change(
            "the best rule" if today.topic and today.topic.policy else "the best threshold",
            threshold(last),
            threshold(today),
        ),
        change("the AUC", decimal(last.auc.value), decimal(today.auc.value)),
        change("the number of cases", count(last.rows), count(today.rows)),
    ]
    if today.params or last.params:
        changes.insert(0, f"the best setting {_change_of_setting(last, today)}")
    return f"Since the run of {last.day}, {'; '.join(changes)}."


def _change_of_setting(last: Record, today: Record) -> str:
    """By what they are, and not by their names, which round differently from sweep to sweep."""
    shared = params_key(last.params) & params_key(today.params)
    if len(last.params) == len(today.params) == len(shared) and last.is_flipped == today.is_flipped:
        return f"is still {today.name}" if len(today.name) <= 80 else "is the same"
    names = Names([last.params, today.params])
    is_long = len(names.params(today.params)) > 80

    def name(record: Record) -> str:
        own = {name: value for name, value in record.params.items() if not params_key({name: value}) <= shared}
        text = names.params(own if is_long and own else record.params)
        return text + FLIPPED * record.is_flipped if text else record.name

    return f"went from {name(last)} to {name(today)}"


def _comparison(evaluation: Evaluation, in_use: Assessment) -> TextTable:
    decision = evaluation.decision
    measures = list(dict.fromkeys([evaluation.objective.by, *evaluation.objective.headline_metrics, *FOLLOWED]))
    rows = [
        Row(
            [
                which,
                mention(evaluation, rule.setting),
                threshold_text(rule.policy.overall, evaluation.settings[rule.setting].levels),
            ]
            + [evaluation.numbers.shown(name, rule.performance.mean(name)) for name in measures],
            marked=rule is decision.subject and decision.action != "hold",
        )
        for which, rule in (
            ("In use", in_use),
            ("Nearest miss" if evaluation.status == "infeasible" else "New", decision.new),
        )
    ]
    note = "The new rule was chosen on this very data, which flatters it."
    if in_use.held_out:
        note = "Both on the held-out data."
    elif evaluation.bootstrap.resamples and decision.contest:
        note += " The advice on page one allows for that."
    columns = ["Rule", "Setting", "Threshold", *headings(measures)]
    return TextTable("On today’s data", columns, rows, sentences(note, rescaling(evaluation)), words=2, style="ranking")


def _trends(evaluation: Evaluation, records: Sequence[Record]) -> Iterator[Picture]:
    followed = dict.fromkeys([*FOLLOWED, *records[-1].metrics])
    lines = {"auc": [record.auc for record in records], "threshold": [record.threshold for record in records]}
    lines |= {name: [record.metrics.get(name, Estimate(None)) for record in records] for name in followed}
    for name, estimates in lines.items():
        if known := [estimate.value for estimate in estimates if estimate.value is not None]:
            title = "Threshold" if name == "threshold" else sentence_case(metric_label(name))
            first, last = (
                exact(value) if name == "threshold" else evaluation.numbers.spoken(name, value)
                for value in (known[0], known[-1])
            )
            in_use = [record.baseline.get(name) for record in records]
            draw = partial(trend_figure, records, estimates, in_use, title, is_share(name))
            alt = f"{title} over {len(records)} runs, from {first} to {last}."
            yield Picture(f"trend-{name}", f"{title} over time", "", alt, draw, (HALF, 130))
