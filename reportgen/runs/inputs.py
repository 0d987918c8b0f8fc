"""No input is ever written over."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path

from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.deploy.rule import RULE_FILE
from reportgen.errors import ConfigError, InputError
from reportgen.runs.outputs import CONTENT_TYPES, STAMP, content_of, local_folder
from reportgen.runs.own_files import is_own
from reportgen.runs.writing import LOCK
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.files import File
from reportgen.sources.model import Model
from reportgen.sources.patterns import Pattern
from reportgen.sources.storage import is_url

CACHE, NOTIFIED = ".cache", ".notified"
_WRITTEN = {*CONTENT_TYPES, STAMP, LOCK, CACHE, NOTIFIED}


def input_files(config: Config, origin: Origin, models: Sequence[Model]) -> list[File]:
    output = config.output
    names = [
        config.points.path if config.points else None,
        config.baseline.rule if config.baseline else None,
        f"{output.templates}/report.html" if output.templates else None,
        output.logo,
        str(origin.file or ""),
    ]
    named = [File.named_in(origin, normal_path(name)) for name in names if name]
    return [*named, *(file for model in models for file in model.files)]


def _passed_over(config: Config, places: Sequence[str]) -> Iterator[File]:
    """Files in the way that the config could read, though today's grid does not lead to them."""
    paths = (
        path for entry in config.predictions for path in (entry.path, entry.labels_from, entry.params_from) if path
    )
    patterns = [Pattern.parse(normal_path(path).rpartition("/")[2], is_path=True) for path in paths]
    for name, place in product(CONTENT_TYPES, places):
        could_be_read = any(pattern.readings(name, {}) for pattern in patterns if any(pattern.literals))
        if could_be_read and (content := content_of(Path(place, name))) and not is_own(name, content):
            yield File(f"{Path(place).name}/{name}", f"{place}/{name}")


def refuse_overwriting(
    inputs: Sequence[File],
    config: Config,
    folder: Path,
    outputs: Iterable[str | Path | None],
    history: Path | None = None,
) -> None:
    """`outputs` are the folders that the report is written in, as URLs or relative to `folder`."""
    places = [str(local_folder(str(output), folder) or normal_path(str(output))) for output in outputs if output]
    targets = {_identity(f"{place}/{name}") for place in places for name in _WRITTEN}
    rule = File.at(folder, normal_path(config.baseline.rule)) if config.baseline and config.baseline.rule else None
    if rule and rule.real_name == RULE_FILE and _identity(rule.location) in targets:
        cause = f"this is the report’s own {RULE_FILE}, which each run rewrites whatever was deployed"
        raise ConfigError(
            ("baseline",), cause, f"Copy it when you deploy, as to deployed/{RULE_FILE}, and name the copy."
        )
    around = {
        _identity(parent)
        for place in [*places, *([str(history)] if history else [])]
        for parent in _folders_showing(place)
    }
    for file in (*inputs, *_passed_over(config, places)):
        if (identity := _identity(file.location)) in targets or identity in around:
            cause = (
                "the report would be written over this input"
                if identity in targets
                else "the report would be written inside this input"
            )
            raise InputError(file.name, cause, "Give it a folder of its own, with --out or under `output`.")


def _identity(location: str) -> object:
    """The same for every name of one file: through links, and in another letter case where that is ignored."""
    location = location.removeprefix("file://")
    if is_url(location):
        return location.rstrip("/")
    try:
        status = os.stat(location)
    except (OSError, ValueError):
        return os.path.realpath(location)
    return status.st_dev, status.st_ino


def _folders_showing(place: str) -> Iterator[str]:
    """The folders whose parts its files would be taken for. A hidden folder keeps them out."""
    place = place.rstrip("/") if is_url(place) else os.path.realpath(place)
    while "/" in place:
        yield place
        place, _, name = place.rpartition("/")
        if name.startswith((".", "_")):
            return
