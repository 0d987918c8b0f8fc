"""Processes for jobs on small arrays, which are mostly Python and so gain nothing from threads."""

import gc
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from reportgen.companion import Companion

Item = TypeVar("Item")
Result = TypeVar("Result")


class Companions:
    """Processes that take calls off this one's hands, once they have loaded their libraries."""

    def __init__(self) -> None:
        self._started: list[Companion] = []
        self._idle: SimpleQueue[Companion] = SimpleQueue()

    def grow_to(self, count: int) -> None:
        with suppress(OSError):  # this process can do it all
            while len(self._started) < count:
                self._started.append(companion := Companion(_take_calls))
                Thread(target=self._await, args=[companion], daemon=True).start()

    def call(self, function: Callable[[Item], Result], item: Item) -> Result:
        """On an idle one, or else here. A call that fails there is made again here, and so raises its own error."""
        with suppress(Empty):
            (companion := self._idle.get_nowait()).send((function, item))
            if answer := self._await(companion):
                result: Result = answer[0]
                return result
        return function(item)

    def close(self) -> None:
        while self._started:
            self._started.pop().stop()

    def _await(self, companion: Companion) -> list[Any] | None:
        answer: list[Any] | None = companion.receive()
        if answer is not None:
            self._idle.put(companion)
        return answer


def _take_calls(receive: Callable[[], Any]) -> Iterator[list[Any]]:
    """Each answer is a list that holds the result, if there is one. The first only says that it is ready."""
    gc.set_threshold(500_000)
    import reportgen.evaluation.evaluate  # noqa: F401
    from reportgen.evaluation.blas import one_blas_thread

    answer: list[Any] = []
    while True:
        yield answer
        (function, item), answer = receive(), []
        with suppress(Exception), one_blas_thread():
            answer.append(function(item))
