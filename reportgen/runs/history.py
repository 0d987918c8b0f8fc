"""The history folder: one small JSON file for each run, never changed once written."""

import os
from pathlib import Path

import msgspec

from reportgen.config.output import FILE_NAMES, Output
from reportgen.deploy.rule import RULE_FILE
from reportgen.results.history import FORMAT, Past, Record


class _Header(msgspec.Struct):
    format: int


def history_folder(output: Output, config_folder: Path, out: Path) -> Path | None:
    if output.history is False:
        return None
    return out / "history" if output.history is True else config_folder / os.path.expanduser(output.history)


def read_past(folder: Path | None) -> Past:
    past = Past()
    if folder is None:
        return past
    for path in sorted(set(folder.glob("[!.]*.json")) - {folder / FILE_NAMES["json"], folder / RULE_FILE}):
        try:
            data = path.read_bytes()
            if msgspec.json.decode(data, type=_Header).format > FORMAT:
                past.later.append(path.name)
            else:
                past.records.append(msgspec.json.decode(data, type=Record))
        except (OSError, ValueError, msgspec.MsgspecError):
            past.damaged.append(path.name)
    past.records.sort(key=lambda record: record.started.timestamp())
    return past


def new_record(record: Record, folder: Path) -> dict[Path, bytes]:
    """The file to add, unless this run repeats the last. Call it with the folder locked."""
    if any(folder.glob(f"*-{record.fingerprint}.json")) and read_past(folder).is_repeated_by(record):
        return {}
    name = f"{record.started:%Y%m%dT%H%M%S.%f}-{record.fingerprint}.json"
    return {folder / name: msgspec.json.format(msgspec.json.encode(record, enc_hook=float), indent=1) + b"\n"}
