"""The page as a PDF, made here or by a second process.

A figure is a background with a figure: URL. WeasyPrint asks for those only once the pages are laid out, so a second
process can do that, and load its libraries before it, while this one is still drawing.
"""

import gc
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Protocol, cast

from reportgen.errors import ReportgenError

Svgs = Mapping[str, str]
_WARM_UP = "<table><td>0</table><svg><text>0</text></svg>"


class PdfUnavailable(ReportgenError):
    def __str__(self) -> str:
        return (
            "The PDF needs the Pango library, which could not be loaded. Install it with "
            "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` or `brew install pango`, "
            "or leave pdf out of --format."
        )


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


class _SecondPrinter:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._to, self._from = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def send(self, item: str | Svgs) -> None:
        with suppress(BrokenPipeError):  # `pdf` will tell
            pickle.dump(item, self._to)
            self._to.flush()

    def pdf(self) -> bytes:
        try:
            answer: bytes | PdfUnavailable = pickle.load(self._from)
        except (EOFError, pickle.UnpicklingError):
            raise ReportgenError("The process that makes the PDF stopped. Nothing was written.") from None
        if isinstance(answer, PdfUnavailable):
            raise answer
        return answer


@contextmanager
def second_printer() -> Iterator[Printer]:
    """Over plain pipes, so that the process ends by itself if this one is killed."""
    command = [sys.executable, "-c", f"import sys; sys.path = {sys.path!a}; from {__name__} import serve; serve()"]
    with (
        suppress(BrokenPipeError),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as process,
    ):
        try:
            yield _SecondPrinter(process)
        finally:
            process.kill()


def serve() -> None:
    gc.disable()  # it makes one document and ends
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    received: SimpleQueue[Any] = SimpleQueue()

    def receive() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                received.put(pickle.load(sys.stdin.buffer))
        os._exit(0)  # the run is over

    Thread(target=receive, daemon=True).start()
    try:
        _render_pdf(_WARM_UP, dict)
        pickle.dump(_render_pdf(received.get(), received.get), output)
    except PdfUnavailable as error:
        pickle.dump(error, output)
    output.flush()
    received.get()


def _render_pdf(html: str, wait_for_figures: Callable[[], Svgs]) -> bytes:
    try:
        with redirect_stdout(io.StringIO()):  # it prints advice of its own before it raises
            from weasyprint import HTML
            from weasyprint.text.fonts import FontConfiguration
            from weasyprint.urls import URLFetcher, URLFetcherResponse
    except (OSError, ImportError):
        raise PdfUnavailable from None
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
        font_config=FontConfiguration()
    )
    return pdf
