"""Settings may be compared only if they were scored on the same rows."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from reportgen.arrays import Ints, distinct
from reportgen.errors import InputError, listing
from reportgen.evaluation.summarise import Summary
from reportgen.results.provenance import Moment, Provenance
from reportgen.sources.predictions import Coverage
from reportgen.values import by_label, target_key

_FIX = "Score every setting on the same rows, or set `same_rows: false` to compare them as they are."


@dataclass(frozen=True)
class Period:
    """The dates to report on. Each model or file finds its own newest, and one may be behind the others."""

    dates: dict[Moment, str]

    @classmethod
    def of(cls, found: Sequence[Provenance]) -> Self:
        dates = {moment: text for own in found for text, moment in own.dates.items()}
        most = max((len(own.dates) for own in found), default=0)
        return cls(dict(sorted(dates.items(), reverse=True)[:most]))

    def lack_in(self, provenance: Provenance) -> InputError | None:
        own = set(provenance.dates.values())
        lacking = [text for moment, text in self.dates.items() if moment not in own]
        if not own or not lacking:
            return None
        cause = f"it has no predictions for {listing(lacking)}, which other settings have"
        return InputError(provenance.source, cause, "Run it for that date, or set `on_error: skip` to leave it out.")


def rows_to_exclude(summaries: Sequence[Summary]) -> Ints | None:
    """The rows that any setting lacks, unless every setting has dropped them already."""
    lacking = [summary.incomplete for summary in summaries if len(summary.incomplete)]
    if not lacking:
        return None
    _require(summaries, lambda summary: summary.coverage.ids is None, "only one of them has an `id`")
    _require(
        summaries,
        lambda summary: sum(summary.coverage.totals) + summary.setting.provenance.n_dropped,
        "their sizes differ",
    )
    keys = distinct(*lacking)
    return keys if any(len(summary.incomplete) < len(keys) for summary in summaries) else None


def require_same_classes(summaries: Sequence[Summary]) -> None:
    """Two classes may be spelt differently from file to file, as 1 and True."""

    def classes(summary: Summary) -> Hashable:
        own = summary.setting.provenance
        return target_key(own.classes[0]) if own.is_binary else (frozenset(by_label(own.classes)), own.is_multilabel)

    _require(summaries, classes, "their classes differ", "Give every setting the same `positive`, or the same classes.")


def require_same_rows(summaries: Sequence[Summary]) -> None:
    _require(summaries, lambda summary: summary.coverage.totals, "")
    _require(summaries, lambda summary: summary.coverage.by_label, "their labels differ")
    first = summaries[0].coverage.weight or 1
    _require(
        summaries,
        lambda summary: summary.coverage.weight and round(summary.coverage.weight / first, 5),
        "their weights differ",
    )
    named = [summary for summary in summaries if summary.coverage.ids is not None]
    _require(named, lambda summary: summary.coverage.ids, "their ids differ, or fall in different folds")
    _require(named, lambda summary: summary.coverage.labelled_ids, "they give the same id different labels")
    if named and (weighted := named[0].coverage.weighted_ids) is not None:
        why = "they give the same id different weights"
        _require(named, lambda summary: abs((summary.coverage.weighted_ids or 0) - weighted) < 1e-5, why)
    if not named and any(summary.setting.provenance.n_dropped for summary in summaries):
        why = "their rows are in another order, so a dropped row cannot be found in both without `id`"
        _require(summaries, lambda summary: summary.coverage.sequence, why)


def _require(
    summaries: Sequence[Summary], aspect: Callable[[Summary], Hashable], difference: str, fix: str = _FIX
) -> None:
    """Blames the first setting that differs from the most."""
    counts = Counter(map(aspect, summaries))
    if len(counts) > 1:
        ((usual, _),) = counts.most_common(1)
        odd = next(summary for summary in summaries if aspect(summary) != usual)
        like = next(summary for summary in summaries if aspect(summary) == usual)
        difference = difference or f"it has {_rows(odd.coverage)}, not {_rows(like.coverage)}"
        rival = f"{like.setting.id.name} ({like.setting.provenance.source})"
        cause = f"{odd.setting.id.name} is not on the same rows as {rival}: {difference}"
        raise InputError(odd.setting.provenance.source, cause, fix)


def _rows(coverage: Coverage) -> str:
    return f"{sum(coverage.totals):,} rows ({' + '.join(f'{rows:,}' for rows in coverage.totals[:8])} by class)"
