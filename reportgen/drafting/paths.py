"""How the config refers to the files of a reading, and to no others."""

import posixpath
import re
from contextlib import suppress
from dataclasses import replace

from reportgen.drafting.config import Draft
from reportgen.drafting.names import shared_pattern
from reportgen.drafting.readings import Reading
from reportgen.drafting.survey import PARAMS_FILES, Survey
from reportgen.errors import InputError, listing
from reportgen.sources.files import find
from reportgen.sources.patterns import Pattern, literal
from reportgen.sources.patterns import Reading as Fields


def add_paths(draft: Draft, reading: Reading, found: Survey) -> None:
    names, truth = reading.files, reading.truth
    if found.mlflow:
        draft.entry["mlflow"] = found.mlflow | {"artifact": names[0]}
        return
    taken = [*draft.grid, *Pattern.parse(draft.entry.get("score") or draft.entry.get("predicted", "")).names]
    if (text := shared_pattern(names, is_path=True, taken=taken)) is None:
        cause = f"the names {listing(names, most=4)} share no pattern"
        raise InputError(names[0], cause, "Name only the files of one sweep, as in `reportgen init runs/svm*.csv`.")
    if "{model2}" in text and _others(draft, text, names) and len(set(map(posixpath.dirname, names))) == 1:
        text = posixpath.join(literal(posixpath.dirname(names[0])), "{model}")  # one list can then keep the others out
    if truth.parameter:
        draft.entry["label"] = "file_class" if reading.sample.table.has("class") else "kind"
        text = text.replace(truth.name, f"{{{draft.entry['label']}}}")
    pattern = Pattern.parse(text, is_path=True)
    values = {name: pattern.readings(name, {})[0] for name in names}
    if truth.group:
        draft.entry["labels_from"] = _labels_pattern(
            truth.file, values[reading.sample.file.name], values, set(truth.group.files)
        )
    draft.entry["path"] = text
    if others := _others(draft, text, names):
        _keep_out(draft, others, list(values.values()), found)
    elif not truth.parameter and "{" not in draft.entry.get("labels_from", ""):
        _drop_idle_field(draft, names, list(values.values()))
        _use_params_files(draft, names)


def _others(draft: Draft, text: str, names: tuple[str, ...]) -> dict[str, Fields]:
    """The files that the pattern would take in besides these."""
    pattern = Pattern.parse(text, is_path=True)
    others = set(find(draft.folder, pattern)) - set(names)
    return {name: readings[0] for name in sorted(others) if (readings := pattern.readings(name, {}))}


def _keep_out(draft: Draft, others: dict[str, Fields], values: list[Fields], found: Survey) -> None:
    """By listing one parameter's values. A file that cannot be read may be a run of the sweep that broke."""
    own = {field: list(dict.fromkeys(fields[field] for fields in values)) for field in values[0]}
    apart = {name: {field for field in own if fields[field] not in own[field]} for name, fields in others.items()}
    strangers = [fields for name, fields in apart.items() if name not in found.unreadable or "model" in fields]
    field = max(own, key=lambda field: sum(field in fields for fields in strangers))
    if any(field in fields for fields in strangers):
        draft.grid[field] = own[field]
    if any(field not in fields or field not in draft.grid for fields in apart.values()):
        draft.entry["on_error"] = "skip"


def _drop_idle_field(draft: Draft, names: tuple[str, ...], values: list[Fields]) -> None:
    """A second word that varies says nothing new if the rest already tell the files apart."""
    starred, rest = draft.entry["path"].replace("{model2}", "*"), {str(fields | {"model2": ""}) for fields in values}
    if starred != draft.entry["path"] and len(rest) == len(names) and not _others(draft, starred, names):
        draft.entry["path"] = starred


def _use_params_files(draft: Draft, names: tuple[str, ...]) -> None:
    """In place of the folders' names, if each file has one beside it and they tell the files apart."""
    parents = [posixpath.dirname(name) for name in names]
    if len(names) < 2 or len(set(parents)) < len(names):
        return
    levels = zip(*(name.split("/") for name in names), strict=True)
    starred = "/".join(literal(level[0]) if len(set(level)) == 1 else "*" for level in levels)
    for beside in PARAMS_FILES:
        if all((draft.folder / parent / beside).is_file() for parent in parents):
            keys = {"path": starred, "params_from": beside}
            trial = replace(draft, entry=draft.entry | keys | {"on_error": "skip"})
            with suppress(InputError), trial.planned() as model:
                if {run.name for run in model.runs.values()} == set(names):
                    draft.entry = trial.entry if model.skipped else draft.entry | keys
                    return


def _labels_pattern(name: str, own: Fields, values: dict[str, Fields], existing: set[str]) -> str:
    """With a field for each value that its name shares with its predictions', if every file then has labels."""
    text = literal(name)
    for field, value in sorted(own.items(), key=lambda item: -len(item[1])):
        edge = r"\d" if value[0].isdigit() else r"[^\W_]"
        mention = re.compile(rf"(?<!{edge}){re.escape(value)}(?!{edge})")
        places, every = list(mention.finditer(text)), mention.sub(f"{{{field}}}", text)
        for trial in (every, *(f"{text[: place.start()]}{{{field}}}{text[place.end() :]}" for place in places)):
            if all(Pattern.parse(trial).fill(own | {field: theirs[field]}) in existing for theirs in values.values()):
                text = trial
                break
    return text
