"""Runs jobs: on threads or a cluster, and only those whose results are not already known."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from reportgen.sources.task import Task

Progress = Callable[[str, int, int], None]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Job(Generic[Result]):
    """A call whose result depends only on its tasks' files and its `details`."""

    call: Callable[[], Result]
    tasks: Sequence[Task]
    details: Any
    returns: type[Result]


class Memory(Protocol):
    def results(self, step: str, jobs: Sequence[Job[Result]], workers: "Workers") -> list[Result]: ...


@dataclass(frozen=True)
class Workers:
    """Threads serve on one machine, because polars and NumPy release the GIL."""

    threads: int | None = None
    progress: Progress = lambda step, done, total: None
    cluster: Executor | None = None
    memory: Memory | None = None

    def run(self, step: str, jobs: Sequence[Job[Result]]) -> list[Result]:
        return self.memory.results(step, jobs, self) if self.memory else self.call(step, [job.call for job in jobs])

    def call(self, step: str, calls: Sequence[Callable[[], Result]]) -> list[Result]:
        """The results in order. The first to fail, in that order, stops the rest."""
        results: list[Result] = []
        with ThreadPoolExecutor(self.threads or _usable_cores()) as threads:
            self.progress(step, 0, len(calls))
            futures = [(self.cluster or threads).submit(call) for call in calls]
            try:
                for future in futures:
                    results.append(future.result())
                    self.progress(step, len(results), len(calls))
            finally:
                for future in futures[len(results) :]:
                    future.cancel()
        return results


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
