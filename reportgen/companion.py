"""Another Python process that works for this one.

They talk over plain pipes, so that it ends by itself if this one is killed. `multiprocessing` would leave it waiting,
and would run a user's script again to start it.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, cast

Service = Callable[[Callable[[], Any]], Iterator[Any]]  # given a way to wait for the next item, it yields its answers


class Companion:
    def __init__(self, service: Service) -> None:
        """`service` must be a function at the top of a module."""
        imports = f"from {__name__} import serve; from {service.__module__} import {service.__name__} as service"
        folders = [folder for folder in sys.path if isinstance(folder, str)]  # imports pass over any others too
        command = [sys.executable, "-c", f"import sys; sys.path = {folders!a}; {imports}; serve(service)"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._to, self._from = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def send(self, item: Any) -> None:
        with suppress(BrokenPipeError, ValueError):  # it has stopped, which `receive` will tell
            pickle.dump(item, self._to)
            self._to.flush()

    def receive(self) -> Any:
        """Its next answer, or None if it has stopped."""
        with suppress(EOFError, ValueError, pickle.UnpicklingError):
            return pickle.load(self._from)
        return None

    def stop(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


def serve(service: Service) -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    received: SimpleQueue[Any] = SimpleQueue()

    def receive() -> None:
        try:
            while True:
                received.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the run is over

    (receiver := Thread(target=receive, daemon=True)).start()
    with suppress(BrokenPipeError):
        for answer in service(received.get):
            pickle.dump(answer, output)
            output.flush()
    receiver.join()
