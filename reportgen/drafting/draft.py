"""From files to a config that has been seen to run, and an account of what was taken for what."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from reportgen.drafting.advice import advice
from reportgen.drafting.blocks import Block, scan_files
from reportgen.drafting.choice import best_reading
from reportgen.drafting.classes import add_classes
from reportgen.drafting.config import Draft
from reportgen.drafting.factors import find_factors, is_fold
from reportgen.drafting.multilabel import multilabel_reading
from reportgen.drafting.parameters import Parameters
from reportgen.drafting.paths import add_paths
from reportgen.drafting.profile import Profile, determines
from reportgen.drafting.questions import Flags
from reportgen.drafting.readings import Reading
from reportgen.drafting.survey import Survey, relative, survey
from reportgen.errors import InputError, ReportgenError, listing
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.formats import UNNAMED_ARRAY
from reportgen.values import NO, folded, is_repeat, label_key, params_key, target_key
from reportgen.wording import plural


def write_draft(paths: Sequence[Path], flags: Flags, out: Path) -> str:
    """Gives what it did, in words. Raises `Question` if the flags and the evidence leave something open."""
    if out.exists():
        raise InputError(str(out), "this file exists, and init never overwrites", "Choose another name with -o.")
    folder = out.absolute().parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        found = survey(paths, folder, flags)
        reading = multilabel_reading(found, flags) or best_reading(found, _from_folder(flags, found), str(paths[0]))
        draft, used = _drafted(reading, found, flags)
        with out.open("x", encoding="utf-8") as file:
            file.write(draft.text)
    except OSError as error:
        raise ReportgenError(f"{error.filename}: {error.strerror}. Nothing was written.") from None
    return "\n".join([draft.text, *draft.told, *_left_out(draft, found, used)])


def _from_folder(flags: Flags, found: Survey) -> Flags:
    """A file may be named as the user sees it, or as the config will."""
    names = {name for group in found.groups for name in group.files}
    given = []
    for flag, value in flags.given:
        is_from_here = flag in ("--predictions", "--labels-from") and value not in names
        given.append((flag, relative(Path(value), found.folder) if is_from_here else value))
    return Flags(tuple(given))


def _drafted(reading: Reading, found: Survey, flags: Flags) -> tuple[Draft, set[str]]:
    """With the names of the files that it reads."""
    draft = Draft(found.folder, _keys(reading, flags), dict(reading.scoring.grid))
    add_paths(draft, reading, found)
    columns, folds = _add_factors(draft, reading, flags)
    blocks, unscored = scan_files(draft)
    pooled = [draft.entry["label"]] if reading.truth.parameter else []
    parameters = Parameters(draft, flags, blocks, columns, folds, pooled)
    blocks = parameters.settle()
    files = list(dict.fromkeys(block.file for block in blocks))
    told, draft.told = draft.told, [f"Predictions: {listing(files, most=3)}", f"Score: {reading.scoring.text}"]
    if reading.labels is None:
        add_classes(draft, reading, _label_counts(blocks, parameters.settings), flags)
    else:
        if any(block.labels[""] for block in blocks):
            draft.entry["missing"] = "drop"
        draft.told.append(f"True labels, of which a row may have several: {listing(reading.scoring.classes)}")
    draft.advice = advice(reading, draft)
    draft.told += told
    if unscored:
        draft.entry["missing"] = "drop"
        draft.told.append(f"Left out for lack of a score: {plural(unscored, 'row')}")
    with draft.planned() as model:
        sources = {source.name for task in model.tasks for source in task.sources}
        task = next(task for task in model.tasks if any(piece.source.name in files for piece in task.pieces))
        task.open().candidates[0].load()
    return draft, sources.union(reading.files) if found.mlflow else sources


def _keys(reading: Reading, flags: Flags) -> dict[str, object]:
    form, truth = reading.sample.file.form, reading.truth
    keys = (
        {key: value for key, value in form._asdict().items() if value}
        | truth.keys
        | {"label": truth.name}
        | reading.scoring.keys
    )
    if Pattern.parse(given := flags.one("--score") or "").names and "score" in keys and not reading.scoring.grid:
        keys["score"] = given
    for key in ("levels", "classes"):
        if listed := flags.one(f"--{key}"):
            items = listed.split(",")
            keys[key] = dict(item.split("=", 1) for item in items) if all("=" in item for item in items) else items
    if keys.get("predicted") == UNNAMED_ARRAY:  # an array takes the name that it is asked for by
        keys["predicted"] = "answers"
    return {key: value for key, value in keys.items() if value != UNNAMED_ARRAY}


def _add_factors(draft: Draft, reading: Reading, flags: Flags) -> tuple[list[str], list[str]]:
    """Gives the columns that part the rows, and those of them that are folds."""
    sample, truth = reading.sample, reading.truth
    taken = {
        truth.name if not truth.file else "",
        *(own.name for own in reading.scoring.columns),
        *(own.name for own in reading.labels or ()),
        *flags.all("--unused"),
    }
    label = next((own for own in sample.columns if own.name == truth.name and not truth.file), None)
    free = [own for own in sample.columns if own.name not in taken and not (label and _is_like(own, label))]
    factors = find_factors([] if truth.parameter else free, label)
    asked = {folded(given.partition("=")[0]) for flag in ("--fold", "--compare", "--only") for given in flags.all(flag)}
    columns = [own for own in free if own in factors.columns or folded(own.name) in asked]
    named = {"id": factors.id, "group": factors.group}
    for key, column in named.items():
        if column and key not in draft.entry and all(own.first.table.has(column.name) for own in reading.groups):
            draft.entry[key] = column.name
    in_path = Pattern.parse(draft.entry.get("path", ""), is_path=True).names
    columns = [own for own in columns if own.name not in in_path]
    draft.grid |= {own.name: "auto" for own in columns}
    in_score = Pattern.parse(draft.entry.get("score", "")).names
    return [own.name for own in columns], [*(own.name for own in columns if is_fold(own)), *filter(is_repeat, in_score)]


def _is_like(column: Profile, label: Profile) -> bool:
    """Whether it has the label's values, as answers do, or only restates it."""
    return (label.numbers is None and column.values.keys() == label.values.keys()) or (
        column.distinct == label.distinct and determines(column.codes, label.codes)
    )


def _label_counts(blocks: Sequence[Block], settings: Sequence[str]) -> Counter[str]:
    """Of one setting's rows, and of any label that only others have."""
    by_setting: dict[object, Counter[str]] = defaultdict(Counter)
    for block in blocks:
        by_setting[params_key({name: block.params[name] for name in settings})].update(block.labels)
    counts, *others = by_setting.values()
    known = set(map(target_key, counts))
    for other in others:
        counts |= Counter(
            {text: rows for text, rows in other.items() if target_key(text) not in known and label_key(text) not in NO}
        )
    return counts


def _left_out(draft: Draft, found: Survey, used: set[str]) -> Iterator[str]:
    reasons = {
        name: "not the predictions, nor their labels"
        for group in found.groups
        for name in group.files
        if name not in used
    }
    stems = {name.rpartition(".")[0] for name in used}
    reasons |= {name: "another format of a file that is used" for name in reasons if name.rpartition(".")[0] in stems}
    reasons |= {name: error.cause for name, error in found.unreadable.items()} | found.left_out | draft.left_out
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        by_reason[reason].append(name)
    return (f"Left out, {reason}: {listing(names, most=20)}" for reason, names in by_reason.items())
