"""The history folder: one small JSON file for each run, never changed once written."""

from pathlib import Path

import msgspec

from reportgen.config.output import FILE_NAMES, Output
from reportgen.results.history import FORMAT, Past, Record
from reportgen.results.model import Study
from reportgen.results.records import history_record


class _Header(msgspec.Struct):
    format: int


def history_folder(output: Output, config_folder: Path, out: Path) -> Path | None:
    if output.history is False:
        return None
    return out / "history" if output.history is True else config_folder / Path(output.history).expanduser()


def read_past(folder: Path | None) -> Past:
    past = Past()
    for path in sorted(set(folder.glob("[!.]*.json")) - {folder / FILE_NAMES["json"]}) if folder else ():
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


def new_record(study: Study, folder: Path) -> dict[Path, bytes]:
    """The file to add, unless the same inputs and config already have one. Call it with the folder locked."""
    if study.evaluation is None:
        return {}
    record = history_record(study, study.evaluation)
    past = read_past(folder) if any(folder.glob(f"*-{record.fingerprint}.json")) else Past()
    if any(each.fingerprint == record.fingerprint for each in past.records):
        return {}
    name = f"{record.started:%Y%m%dT%H%M%S.%f}-{record.fingerprint}.json"
    return {folder / name: msgspec.json.format(msgspec.json.encode(record, enc_hook=float), indent=1) + b"\n"}
