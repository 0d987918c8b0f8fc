"""The page as a PDF, made here or by a second process.

A figure is a background with a figure: URL. WeasyPrint asks for those only once the pages are laid out, so a second
process can do that, and load its libraries before it, while this one is still drawing.
"""

import gc
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout
from functools import cache
from threading import Timer
from typing import Any, Protocol

from reportgen.companion import Companion
from reportgen.errors import ReportgenError

Svgs = Mapping[str, str]
_WARM_UP = "<table><td>0</table><svg><text>0</text></svg>"
PDF_WITHIN = 300  # seconds
_NO_PANGO = (
    "The PDF needs the Pango library, which could not be loaded. Install it with "
    "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` or `brew install pango`, "
    "or leave pdf out of --format."
)


class NoPdf(ReportgenError):
    """The other formats are written all the same."""


class Printer(Protocol):
    def send(self, item: str | Svgs) -> None:
        """First the page, then its figures."""

    def pdf(self) -> bytes: ...


class OwnPrinter:
    def __init__(self) -> None:
        self._items: list[Any] = []

    def send(self, item: str | Svgs) -> None:
        self._items.append(item)

    def pdf(self) -> bytes:
        html, svgs = self._items
        return _render_pdf(html, lambda: svgs)


class SecondPrinter:
    def __init__(self) -> None:
        self._companion = Companion(_print_one)
        self._deadline = Timer(PDF_WITHIN, self._companion.process.kill)
        self._deadline.daemon = True

    def send(self, item: str | Svgs) -> None:
        if self._deadline.ident is None:
            self._deadline.start()
        self._companion.send(item)

    def pdf(self) -> bytes:
        answer: bytes | NoPdf | None = self._companion.receive()
        if answer is None:
            is_late = self._deadline.finished.is_set()
            what = f"took over {PDF_WITHIN // 60} minutes" if is_late else "stopped, perhaps for lack of memory"
            answer = NoPdf(f"The process that makes the PDF {what}.")
        self._deadline.cancel()
        if isinstance(answer, NoPdf):
            raise answer
        return answer

    def close(self) -> None:
        self._companion.stop()


def _print_one(receive: Callable[[], Any]) -> Iterator[bytes | NoPdf]:
    gc.disable()  # it makes one document and ends
    try:
        _render_pdf(_WARM_UP, dict)
        yield _render_pdf(receive(), receive)
    except Exception as error:
        yield error if isinstance(error, NoPdf) else NoPdf(f"Making the PDF failed ({type(error).__name__}).")


def _render_pdf(html: str, wait_for_figures: Callable[[], Svgs]) -> bytes:
    try:
        with redirect_stdout(io.StringIO()):  # it prints advice of its own before it raises
            from weasyprint import HTML
            from weasyprint.text.fonts import FontConfiguration
            from weasyprint.urls import URLFetcher, URLFetcherResponse
    except (OSError, ImportError):
        raise NoPdf(_NO_PANGO) from None
    figures = cache(wait_for_figures)

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("figure:"):
                return URLFetcherResponse(
                    url, figures()[url.removeprefix("figure:")], {"Content-Type": "image/svg+xml"}
                )
            return super().fetch(url, headers)

    # Where text fits its line but for a last space, WeasyPrint breaks that line after the first word.
    html = html.replace(" <code>", "<span> </span><code>")
    # Otherwise only data: URLs are fetched, so that no template or text can pull in a file.
    pdf: bytes = HTML(string=html, url_fetcher=Fetcher(allowed_protocols={"data"})).write_pdf(
        font_config=FontConfiguration(), pdf_tags=True
    )
    return pdf
