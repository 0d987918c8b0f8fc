"""The reading that clearly leads, or else a question about the first thing on which the leaders differ."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from reportgen.drafting.profile import partition
from reportgen.drafting.questions import Flags, Option, Question
from reportgen.drafting.readings import Reading, named_columns, readings_of
from reportgen.drafting.samples import SAVE_EACH_ROW
from reportgen.drafting.scores.base import NAMED
from reportgen.drafting.survey import SUMMARY, Survey
from reportgen.drafting.truths import Truth
from reportgen.errors import InputError, listing
from reportgen.sources.tables.formats import NO_PICKLES, file_format
from reportgen.values import folded
from reportgen.wording import plural

MARGIN = 3  # points by which a reading must lead


class Aspect(NamedTuple):
    question: str
    flags: tuple[str, ...]  # any of which settles it
    identity: Callable[[Reading], Hashable]
    option: Callable[[Reading], Option]
    doubt: Callable[[Reading, Sequence[Reading]], str]  # what stops a leader from being taken unasked
    otherwise: str


def best_reading(found: Survey, flags: Flags, place: str) -> Reading:
    every = (reading for group in found.groups for reading in readings_of(group, found.groups, flags))
    readings = _distinct([reading for reading in every if _has_flags(reading, flags)])
    if not readings:
        raise _none_fits(found, flags, place)
    leaders = {own.groups for own in readings if own.points > readings[0].points - MARGIN}
    readings = [own for own in readings if not any(own.groups < wider for wider in leaders)]
    best = readings[0]
    for aspect in _ASPECTS:
        if any(map(flags.one, aspect.flags)):
            continue
        first_of_each = {aspect.identity(own): own for own in reversed(readings)}
        options = sorted(first_of_each.values(), key=readings.index)
        close = [aspect.option(own).text for own in options if own.points > best.points - MARGIN]
        if doubt := f"it could be {' or '.join(close[:4])}" if close[1:] else aspect.doubt(best, readings):
            asked = [aspect.option(own) for own in options if own.points > best.points - 4 * MARGIN]
            where = place if aspect is _ASPECTS[0] else best.sample.file.name
            raise Question(where, f"cannot tell {aspect.question}: {doubt}", asked, aspect.otherwise)
        readings = [own for own in readings if aspect.identity(own) == aspect.identity(best)]
    return best


def _files_option(reading: Reading) -> Option:
    first = reading.sample.file.name if len(reading.groups) == 1 else reading.files[0]
    others = reading.files[1:]
    within = [(f"--{key}", value) for key in ("sheet", "records") if (value := getattr(reading.sample.file.form, key))]
    text = "".join(f"{value!r} in " for _, value in within) + first
    if others:
        text += f" and {plural(len(others), 'file')} like it"
    return Option(text, [("--predictions", first), *within])


def _files_doubt(best: Reading, readings: Sequence[Reading]) -> str:
    """Other files that are plainly predictions are never dropped unasked, unless they may be the answers to these."""
    for own in (own for own in readings if own.groups != best.groups and not (own.is_cut or own.is_tiny)):
        is_more = own.scoring.are_answers and own.scoring.own_points > 0 and len(own.files) > len(best.files)
        is_plain = own.truth.name_points >= NAMED and (own.scoring.own_points >= NAMED or is_more)
        if is_plain and (others := sorted(set(own.files) - {*best.files, best.truth.file})):
            return f"{others[0]} holds some too"
    return ""


def _label_option(reading: Reading) -> Option:
    truth = reading.truth
    flags = [*([("--labels-from", truth.file)] if truth.file else []), ("--label", truth.name)]
    return Option(f"{truth.text} (with {listing(truth.profile.values.values(), most=4)})", flags)


def _label_doubt(best: Reading, readings: Sequence[Reading]) -> str:
    truth, scoring = best.truth, best.scoring
    scored = {_label_identity(own): own for own in readings if own.scoring.separation.points > 0 and not own.is_cut}
    if (best.is_cut or scoring.separation.is_perfect) and "truth" not in truth.profile.senses:
        return f"{truth.text} follows from the score on every row, as a prediction would"
    if truth.file and "id" not in truth.keys and _label_identity(best) not in scored and not best.is_cut:
        return f"the rows may not line up with {truth.text}, since the scores say nothing of it"
    rivals = [own.truth for key, own in scored.items() if key != _label_identity(best)]
    if twin := next((own for own in rivals if own.name_points >= max(truth.name_points, NAMED)), None):
        return f"{twin.text} is named as much like it as {truth.text} is"
    if scoring.are_answers and "truth" not in truth.profile.senses and "answer" not in scoring.columns[0].senses:
        return f"either of {truth.text} and {scoring.columns[0].name!r} could be the prediction of the other"
    if truth.name_points >= NAMED or scoring.names_classes_of(truth.profile):
        return ""
    is_rivalled = any(own.name_points >= 0 and len(own.profile.values) <= len(truth.profile.values) for own in rivals)
    is_among_inputs = truth.name_points == 0 and (truth.rivals or len(best.sample.columns) > 4 or truth.parameter)
    is_doubtful = is_rivalled or is_among_inputs or truth.name_points < 0
    return f"{truth.text} would fit, but nothing in the name says so" if is_doubtful else ""


def _score_doubt(best: Reading, readings: Sequence[Reading]) -> str:
    """A model knows what its inputs do, so its score should part the classes as well as any of them."""
    scoring, doubt = best.scoring, best.scoring.doubt
    is_backwards = scoring.separation.auc < 0.5 and "chance" not in scoring.columns[0].senses
    for other in (own.scoring for own in readings if own.sample is best.sample and not scoring.classes):
        is_apart = len(other.columns) == 1 and other.columns[0] not in scoring.columns and other.own_points >= 0
        is_better = other.separation.gap > scoring.separation.gap or (is_backwards and other.separation.auc > 0.6)
        if is_apart and is_better and not other.classes:
            doubt = doubt or f"{other.text} parts the classes better"
    return doubt and f"{scoring.text} would fit, but {doubt}"


def _label_identity(reading: Reading) -> Hashable:
    return reading.truth.group, reading.truth.kind, reading.truth.name


_ASPECTS = (
    Aspect(
        "which files hold the predictions",
        ("--predictions",),
        lambda reading: reading.groups,
        _files_option,
        _files_doubt,
        "To compare files whose columns differ, list them under `predictions` in the config.",
    ),
    Aspect(
        "what the true class is",
        ("--label",),
        _label_identity,
        _label_option,
        _label_doubt,
        "Or name another column with --label. If the true classes are in another file, give that file too.",
    ),
    Aspect(
        "which column is the score",
        ("--score", "--predicted"),
        lambda reading: reading.scoring.flag,
        lambda reading: Option(reading.scoring.text, [reading.scoring.flag]),
        _score_doubt,
        "Or name another with --score, or several as --score a,b.",
    ),
)


def _has_flags(reading: Reading, flags: Flags) -> bool:
    files, labels, label = (flags.one(flag) for flag in ("--predictions", "--labels-from", "--label"))
    (flag, columns), truth = reading.scoring.flag, reading.truth
    given = flags.one("--score") or flags.one("--predicted")
    is_as_given = given is None or (
        flags.one(flag) is not None
        and (
            folded(given) == folded(columns)
            or named_columns(reading.sample, flags) == [column.name for column in reading.scoring.columns]
        )
    )
    return (
        is_as_given
        and (files is None or any(files in group.files for group in reading.groups))
        and labels in (None, truth.file)
        and (label is None or folded(label) == folded(truth.name))
    )


def _distinct(readings: Sequence[Reading]) -> list[Reading]:
    """Best first, with only the best of those that would give the same report. Of equals, that is the one in words."""

    def merit(reading: Reading) -> tuple[int, bool, bool]:
        return reading.points, reading.truth.profile.numbers is None, reading.scoring.separation.auc > 0.5

    kept: dict[Hashable, Reading] = {}
    partitions = {truth: partition(truth.profile.classes) for truth in {own.truth for own in readings}}
    first_truths: dict[Hashable, Truth] = {}
    for reading in sorted(readings, key=merit, reverse=True):
        rows = reading.sample, partitions[reading.truth]
        if first_truths.setdefault(rows, reading.truth) is reading.truth:
            kept.setdefault((rows, reading.groups, reading.scoring.essence), reading)
    return list(kept.values())


def _none_fits(found: Survey, flags: Flags, place: str) -> InputError:
    if not found.groups:
        if summary := next((name for name, why in found.left_out.items() if why == SUMMARY), None):
            return InputError(summary, f"this has {SUMMARY}", SAVE_EACH_ROW)
        if pickled := next((name for name in found.left_out if file_format(name) == "a pickle"), None):
            return InputError(pickled, "this is a pickle", NO_PICKLES)
        fix = "reportgen reads CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, npy and npz."
        return next(iter(found.unreadable.values()), InputError(place, "no prediction files here", fix))
    sample = max((group.first for group in found.groups), key=lambda own: len(own.table))
    names = {folded(column.name): column.name for group in found.groups for column in group.first.columns}
    for flag in ("--label", "--score", "--predicted"):
        for name in (flags.one(flag) or "").split(","):
            if name and "{" not in name and folded(name) not in names:
                cause = f"no column {name!r}; the columns are {listing(names.values(), most=40)}"
                return InputError(sample.file.name, cause, f"Name one of them with {flag}.")
    told = f" that fit {' '.join(flags.words)}" if flags.given else ""
    columns = listing(column.name for column in sample.columns)
    cause = f"found no true classes with scores for the same rows{told}; the columns are {columns}"
    fix = f"If the true classes are in another file, give that file too. {SAVE_EACH_ROW}"
    return InputError(sample.file.name, cause, fix)
