"""A Dask cluster in place of threads. It gives the local result, or is refused."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.extras import imported
from reportgen.redaction import without_credentials
from reportgen.runs.program import program

_CONNECT_WITHIN, _WORKERS_WITHIN, WORKERS_BACK_WITHIN = 4, 30, 20  # seconds
_LIBRARIES = ["reportgen", "polars", "numpy"]  # ids are hashed by polars, and differently by each version


@contextmanager
def cluster_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    distributed, place = imported("distributed", "dask"), f"the Dask scheduler at {without_credentials(address)}"
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):  # of versions, which are checked here
            client = distributed.Client(address, timeout=_CONNECT_WITHIN, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise _failure(f"Cannot reach {place}. Check the address, and that it is running.") from None
    with client:
        cluster = _Cluster(client, place)
        try:
            with cluster.watched():
                yield cluster
        except (distributed.KilledWorker, CancelledError, OSError, RuntimeError) as error:
            raise _failure(cluster.problem or f"The work on {place} broke off ({type(error).__name__}).") from None


def _failure(problem: str) -> ReportgenError:
    return ReportgenError(f"{problem} Nothing was written.")


class _Cluster(Executor):
    def __init__(self, client: Any, place: str) -> None:
        self._client, self._place = client, place
        self._executor = client.get_executor(pure=False)  # or a changed file would get an old result
        self._checked: set[str] = set()
        self.problem = ""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(_on_worker, program(), fn, *args)
        return future

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Dask would wait for ever once its last worker is gone."""
        try:
            self._client.wait_for_workers(1, timeout=_WORKERS_WITHIN)
        except TimeoutError:
            raise _failure(f"No worker has joined {self._place}. Start one with `dask worker`.") from None
        if problem := self._mismatch():
            raise _failure(problem)
        is_over = Event()
        Thread(target=self._watch, args=[is_over], daemon=True).start()
        try:
            yield
        finally:
            is_over.set()

    def _watch(self, is_over: Event) -> None:
        last_seen = time.monotonic()
        while not self.problem and not is_over.wait(0.5):
            with suppress(Exception):  # a scheduler that does not answer has no workers either
                workers = self._client.nthreads(callback_timeout=_CONNECT_WITHIN)
                last_seen = time.monotonic() if workers else last_seen
                self.problem = self._mismatch() if workers.keys() - self._checked else ""
            if time.monotonic() - last_seen > WORKERS_BACK_WITHIN:
                self.problem = f"No worker has been left at {self._place} for {WORKERS_BACK_WITHIN} seconds."
        if self.problem:
            self._client.close()

    def _mismatch(self) -> str:
        """Asking for versions sends no code, which another Python could not run."""
        versions = self._client.get_versions(packages=_LIBRARIES)
        self._checked |= versions["workers"].keys()
        ours = _needs(versions["client"])
        for name, theirs in {"scheduler": versions["scheduler"], **versions["workers"]}.items():
            for need, version in _needs(theirs).items():
                if version != ours[need] and (name != "scheduler" or need == "Python"):
                    who = self._place if name == "scheduler" else f"a worker of {self._place}"
                    return f"This machine has {need} {ours[need]}, and {who} has {version or 'none'}. Install the same."
        return ""


def _needs(versions: dict[str, Any]) -> dict[str, str | None]:
    python = ".".join(versions["host"]["python"].split(".")[:2])
    return {"Python": python, **{name: versions["packages"].get(name) for name in _LIBRARIES}}


def _on_worker(wanted: bytes, work: Callable[..., Any], *arguments: Any) -> Any:
    """A worker may have joined since the others were checked, and a checkout changes with no new version number."""
    if program() != wanted:
        raise _failure("A Dask worker has another reportgen, polars or NumPy than this machine. Install the same.")
    return work(*arguments)
