"""Puts the findings together as a short, commented config, and makes sure that it runs."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.config.document import parse_yaml
from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.config.predictions import PredictionsConfig
from reportgen.drafting import roles
from reportgen.drafting.names import literal
from reportgen.drafting.profile import Profile, profile_columns
from reportgen.drafting.survey import Survey, read_all_columns, survey
from reportgen.errors import InputError, ReportgenError, listing
from reportgen.sources.patterns import Pattern
from reportgen.sources.plan import plan_models
from reportgen.sources.tables.formats import UNNAMED_ARRAY
from reportgen.values import folded, is_repeat

_ADVICE = """
recommend:
  by: corner_distance  # Or f1, youden, recall, cost, ...
  # subject_to: ["precision >= 0.5"]
"""


@dataclass(frozen=True)
class Hints:
    label: str | None = None
    score: str | None = None
    positive: str | None = None


def write_draft(paths: Sequence[Path], hints: Hints, out: Path) -> str:
    if out.exists():
        raise InputError(str(out), "this file exists, and init never overwrites", "Choose another name with -o.")
    folder = out.absolute().parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        found = survey(paths, folder, (hints.score or "").split(","))
        text = _as_yaml(*_drafted(found, hints))
        _try_out(text, folder, found.files[0].name)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ReportgenError(f"{error.filename}: {error.strerror}. Nothing was written.") from None
    return text


def _drafted(found: Survey, hints: Hints) -> tuple[dict[str, Any], dict[str, Any]]:
    """The grid, and the entry of `predictions`."""
    file = found.files[0].name
    profiles = profile_columns(read_all_columns(found.files[0]))
    label, labels_from, theirs = _label(found, profiles, hints)
    free = [profile for profile in profiles if profile is not label]
    fold = roles.find_fold(free)
    free = [profile for profile in free if profile is not fold]
    shared = [profile for profile in free if folded(profile.name) in {folded(other.name) for other in theirs}]
    joined_by = (
        (roles.find_id(shared, []) or next((profile for profile in shared if not profile.is_fractional), None))
        if theirs
        else None
    )
    stacked = [] if theirs else roles.find_stacked(label, free)
    id_column = joined_by if theirs else roles.find_id(free, [*stacked, *filter(None, [fold])])
    free = [profile for profile in free if profile not in (id_column, *stacked)]

    names = Pattern.parse(found.keys.get("path", ""), is_path=True).names
    grid: dict[str, Any] = found.grid | {profile.name: "auto" for profile in stacked}
    if hints.score is None:
        scores = roles.score_keys(label, free, file, [*names, *grid])
    elif "{" in hints.score or "," not in hints.score:
        scores = {
            "score": hints.score
            if "{" in hints.score
            else literal(roles.named(profiles, hints.score, "--score", file).name)
        }
    else:
        grid["column"] = [roles.named(profiles, name, "--score", file).name for name in hints.score.split(",")]
        scores = {"score": "{column}"}
    is_per_class = "{class}" in scores.get("score", "") or any(profile.is_vector for profile in free)
    entry = found.keys | labels_from | {"label": label.name}
    entry |= roles.positive_keys(label, hints.positive, is_per_class, file) | scores
    entry |= {key: column.name for key, column in (("id", id_column), ("fold", fold)) if column}
    if repeats := [name for name in (*names, *grid) if is_repeat(name)]:
        entry["fold"] = repeats[0]
    return grid, {key: value for key, value in entry.items() if value != UNNAMED_ARRAY}


def _label(found: Survey, profiles: list[Profile], hints: Hints) -> tuple[Profile, dict[str, str], list[Profile]]:
    """The label column and, if it is in another file, the key for that file and its columns."""
    is_clear = any(
        profile.named(roles.CLEAR_LABEL) or profile.name == hints.label
        for profile in profiles
        if profile.may_be_classes
    )
    for file in found.labels if len(found.labels) <= 3 and not is_clear else ():
        theirs = profile_columns(read_all_columns(file))
        wanted = (
            [profile for profile in theirs if folded(profile.name) == folded(hints.label)]
            if hints.label
            else roles.label_candidates(theirs)
        )
        if len(wanted := theirs if len(theirs) == 1 and theirs[0].may_be_classes else wanted) == 1:
            return wanted[0], {"labels_from": literal(file.name)}, theirs
    name = found.files[0].name
    if hints.label is not None:
        return roles.named(profiles, hints.label, "--label", name), {}, []
    candidates = roles.label_candidates(profiles)
    if len(candidates) != 1:
        among = f"it could be {listing(profile.name for profile in candidates or profiles)}"
        fix = "Name it with --label. If the labels are in another file, give that file too."
        raise InputError(name, f"cannot tell which column holds the true class: {among}", fix)
    return candidates[0], {}, []


def _as_yaml(grid: dict[str, Any], entry: dict[str, Any]) -> str:
    lines = ["# Drafted by `reportgen init`. Check the guesses, then use `reportgen run`."]
    if grid:
        lines += [
            "grid:  # The values to use; `auto` takes all that are found.",
            *(f"  {_plain(name)}: {_plain(axis)}" for name, axis in grid.items()),
        ]
    lines.append("predictions:")
    lines += [
        f"  {key}: {_plain(value)}  # {PredictionsConfig.model_fields[key].description}" for key, value in entry.items()
    ]
    return "\n".join(lines) + "\n" + _ADVICE


def _plain(value: Any) -> str:
    """YAML for a value, quoted only where it must be."""
    is_safe = isinstance(value, str) and re.fullmatch(r"[\w./][\w./{}=*-]*", value) and value.lower() != "null"
    return value if is_safe else json.dumps(value, ensure_ascii=False)


def _try_out(text: str, folder: Path, example: str) -> None:
    document = parse_yaml(text, "the draft")
    try:
        with Origin(folder, "", document).locating():
            (model,) = plan_models(Config.model_validate(document.data), folder)
            task = next((task for task in model.tasks if task.pieces[0].source.name == example), model.tasks[0])
            task.open().candidates[0].load()
    except InputError as error:
        raise InputError(
            error.place, error.cause, f"{error.fix}\nNothing was written. The draft was:\n\n{text}"
        ) from None
