"""Every output as bytes, so that all exist before any is written."""

from collections.abc import Sequence

from reportgen.config.output import Format
from reportgen.report.document import Report
from reportgen.report.exports import results_json, settings_csv, summary_markdown
from reportgen.report.pdf import NoPdf, OwnPrinter, Printer

_EXPORTS = {"json": results_json, "csv": settings_csv, "md": summary_markdown}


def render_files(
    report: Report, formats: Sequence[Format], printer: Printer | None = None
) -> tuple[dict[Format, bytes], str]:
    """The files, and why the PDF is not among them if it could not be made."""
    files: dict[Format, bytes] = {}
    printer, failure = printer or OwnPrinter(), ""
    if "html" in formats or "pdf" in formats:
        from reportgen.report.page import Page

        page = Page(report)
        if "pdf" in formats:
            printer.send(page.html(printed=True), page.svgs())
        if "html" in formats:
            files["html"] = page.html(printed=False).encode()
    files |= {kind: _EXPORTS[kind](report) for kind in formats if kind in _EXPORTS}
    if "pdf" in formats:
        try:
            files["pdf"] = printer.pdf()
        except NoPdf as error:
            failure = str(error)
    return {kind: files[kind] for kind in formats if kind in files}, failure
