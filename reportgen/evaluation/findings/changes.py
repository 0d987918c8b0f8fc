"""Findings about the rule in use, and about earlier runs."""

from collections.abc import Iterator

from reportgen.results.history import Past
from reportgen.results.model import Evaluation
from reportgen.results.nouns import threshold_text
from reportgen.results.provenance import Finding
from reportgen.values import setting_name
from reportgen.wording import decimal, percent, series, shortened


def baseline(evaluation: Evaluation) -> Iterator[Finding]:
    if (found := evaluation.baseline) is None:
        return
    name, today = shortened(setting_name(found.params), 60), found.today
    if today is None:
        text = f"The rule in use ({name}, from {found.source}) is not in today’s data. Restore it, or set `baseline`."
        yield Finding("baseline_missing", text)
        return
    objective = ", ".join(
        filter(None, [name, "" if today.classes else threshold_text(today.point), f"from {found.source}"])
    )
    rates = f"catches {percent(today.mean('recall'), 0)} and falsely flags {percent(today.mean('fpr'), 0)}"
    kind, advice = {
        True: ("clearly_better", "The new rule is clearly better."),
        False: ("keep_baseline", "The new rule is not clearly better, so there is no need to redeploy."),
        None: ("baseline", ""),
    }[found.is_beaten]
    yield Finding(kind, f"On today’s data the rule in use ({objective}) {rates}. {advice}".strip())


def drift(evaluation: Evaluation) -> Iterator[Finding]:
    if not evaluation.earlier:
        return
    last, auc = evaluation.earlier[-1], evaluation.winner.auc
    if (last.auc.low or 0) > (auc.high or 1) or (auc.low or 0) > (last.auc.high or 1):
        way = "fell" if (auc.value or 0) < (last.auc.value or 0) else "rose"
        change = f"{way} from {decimal(last.auc.value)} to {decimal(auc.value)}"
        yield Finding("drift", f"The AUC {change} since {last.day}, by more than chance would explain.")
    if evaluation.tried < last.settings:
        yield Finding("fewer_settings", f"The number of settings fell from {last.settings:,} to {evaluation.tried:,}.")


def unread(past: Past) -> Iterator[Finding]:
    if past.damaged:
        yield Finding("damaged_record", f"Damaged, and left out of the history: {series(past.damaged, most=3)}.", False)
    if past.later:
        text = f"Written by a later reportgen, and left out of the history: {series(past.later, most=3)}."
        yield Finding("later_record", text, False)
