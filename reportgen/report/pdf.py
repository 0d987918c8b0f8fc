"""The page as a PDF."""

import io
from contextlib import redirect_stdout

from reportgen.errors import ReportgenError


class PdfUnavailable(ReportgenError):
    def __str__(self) -> str:
        return (
            "The PDF needs the Pango library, which could not be loaded. Install it with "
            "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` or `brew install pango`, "
            "or leave pdf out of --format."
        )


def pdf_of(html: str) -> bytes:
    try:
        with redirect_stdout(io.StringIO()):  # it prints advice of its own before it raises
            from weasyprint import HTML
            from weasyprint.text.fonts import FontConfiguration
            from weasyprint.urls import URLFetcher
    except (OSError, ImportError):
        raise PdfUnavailable from None
    # Only data: URLs are fetched, so that no template or text can pull in a file.
    document = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"}))
    pdf: bytes = document.write_pdf(font_config=FontConfiguration())
    return pdf
