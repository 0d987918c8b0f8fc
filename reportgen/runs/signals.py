"""SIGTERM and SIGHUP end a command as an exception does, so that people can be told."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reportgen.errors import Stopped

_waiting: list[str] | None = None  # the signals that came while they were deferred; None while they are not


def stop_on_signals() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) == signal.SIG_DFL:  # nohup ignores SIGHUP
            with suppress(ValueError):  # off the main thread
                signal.signal(signal.Signals[name], _stop)


def _stop(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
    if _waiting is None:
        raise Stopped(signal.Signals(number).name)
    _waiting.append(signal.Signals(number).name)


@contextmanager
def deferred(is_deferred: bool = True) -> Iterator[None]:
    """In the block a signal waits for the end or, if not `is_deferred`, acts at once, as does one that was waiting."""
    global _waiting
    outer, _waiting = _waiting, [] if is_deferred else None
    try:
        if outer and not is_deferred:
            raise Stopped(outer.pop())
        yield
    finally:
        waited, _waiting = _waiting, outer
        if waited:
            raise Stopped(waited[0])
