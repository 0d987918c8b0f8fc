"""Progress on stderr: a bar on a terminal, plain lines elsewhere, and nothing for short work."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from reportgen.evaluation.workers import Progress

if TYPE_CHECKING:
    import rich.progress

_BAR_AFTER, _LINE_EVERY = 0.5, 5.0  # seconds


@contextmanager
def progress_display(quiet: bool) -> Iterator[Progress]:
    last = time.monotonic()

    @cache
    def bar() -> "tuple[rich.progress.Progress, rich.progress.TaskID]":
        from rich import console, progress

        display = stack.enter_context(progress.Progress(console=console.Console(stderr=True), transient=True))
        return display, display.add_task("")

    def on_terminal(step: str, done: int, total: int) -> None:
        if time.monotonic() - last > _BAR_AFTER:
            display, task = bar()
            display.update(task, description=step, completed=done, total=total)

    def in_log(step: str, done: int, total: int) -> None:
        nonlocal last
        if not quiet and time.monotonic() - last > _LINE_EVERY:
            last = time.monotonic()
            print(f"{step}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    with ExitStack() as stack:
        yield on_terminal if sys.stderr.isatty() and not quiet else in_log
