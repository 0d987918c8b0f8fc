"""The page as a PDF, made here or by a second process.

A figure is an empty SVG of the right size, with a figure: URL inside. WeasyPrint asks for that only when it paints it.
So a second process can load its libraries, lay the pages out and begin to paint while this one is still drawing.
"""

import gc
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from itertools import chain
from threading import Timer
from typing import Any, Protocol

from reportgen.companion import Companion
from reportgen.errors import ReportgenError

Figures = Iterable[tuple[str, str]]  # each name with its SVG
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
    def send(self, html: str, figures: Figures) -> None: ...

    def pdf(self) -> bytes: ...


class OwnPrinter:
    def send(self, html: str, figures: Figures) -> None:
        self._page = html, list(figures)

    def pdf(self) -> bytes:
        return _render_pdf(*self._page)


class SecondPrinter:
    def __init__(self) -> None:
        self._companion = Companion(_print_one)
        self._deadline = Timer(PDF_WITHIN, self._companion.process.kill)
        self._deadline.daemon = True

    def send(self, html: str, figures: Figures) -> None:
        self._deadline.start()
        for item in chain([html], figures, [None]):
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
        _render_pdf(_WARM_UP, [])
        yield _render_pdf(receive(), iter(receive, None))
    except Exception as error:
        yield error if isinstance(error, NoPdf) else NoPdf(f"Making the PDF failed ({type(error).__name__}).")


def _render_pdf(html: str, figures: Figures) -> bytes:
    try:
        with redirect_stdout(io.StringIO()):  # it prints advice of its own before it raises
            from weasyprint import HTML
            from weasyprint.text.fonts import FontConfiguration
            from weasyprint.urls import URLFetcher, URLFetcherResponse
    except (OSError, ImportError):
        raise NoPdf(_NO_PANGO) from None
    arriving, arrived = iter(figures), dict[str, str]()

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if (name := url.removeprefix("figure:")) != url:
                while name not in arrived:
                    arrived.update([next(arriving)])
                return URLFetcherResponse(url, arrived[name], {"Content-Type": "image/svg+xml"})
            return super().fetch(url, headers)

    # Where text fits its line but for a last space, WeasyPrint breaks that line after the first word.
    html = html.replace(" <code>", "<span> </span><code>")
    # Otherwise only data: URLs are fetched, so that no template or text can pull in a file.
    pdf: bytes = HTML(string=html, url_fetcher=Fetcher(allowed_protocols={"data"})).write_pdf(
        font_config=FontConfiguration(), pdf_tags=True
    )
    return pdf
