"""Writing the report, so that an earlier one is never left damaged."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.config.output import FILE_NAMES, Format
from reportgen.errors import ReportgenError
from reportgen.report.files import render_files
from reportgen.results.model import Study
from reportgen.wording import series

_DRAFT = ".reportgen-draft"


def write_report(study: Study, folder: Path, formats: Sequence[Format]) -> list[Path]:
    files, failure = render_files(study, formats)
    paths = replace_files(folder, {FILE_NAMES[kind]: content for kind, content in files.items()})
    if failure:
        written = series([str(path) for path in paths]) or "nothing"
        stale = " The report.pdf there is from an earlier run." if (folder / FILE_NAMES["pdf"]).exists() else ""
        raise ReportgenError(f"{failure} Written: {written}.{stale}")
    return paths


def replace_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Writes every file in full beside its place before it moves any into place."""
    drafts = {folder / name: folder / f".{name}.{os.getpid()}{_DRAFT}" for name in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for draft, content in zip(drafts.values(), files.values(), strict=True):
            draft.write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise ReportgenError(f"{folder}: cannot write the report ({error.strerror}). Nothing was written.") from None
    return list(drafts)
