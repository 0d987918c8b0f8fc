"""Runs jobs: on threads or a cluster, and only those whose results are not already known."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any, Generic, Protocol, TypeVar

from reportgen.results.provenance import Input
from reportgen.sources.bundles import read_together
from reportgen.sources.task import Task

Progress = Callable[[str, int, int], None]
Item = TypeVar("Item")
Result = TypeVar("Result")
Done = tuple[Result, list[Input]]  # with the files that it was made from
# Threads that work on small arrays pass the GIL to and fro. It is quicker if one computes while another reads.
_SMALL_WORK = Lock()
_LARGEST_BUNDLE, _BUNDLES_EACH = 32, 16


@dataclass(frozen=True)
class Job(Generic[Result]):
    """A call on the first of its tasks, whose result depends only on their files and its `details`."""

    call: Callable[[Task], Done[Result]]
    tasks: Sequence[Task]
    details: Any
    returns: Any  # the type of the result


class Memory(Protocol):
    def results(self, step: str, jobs: Sequence[Job[Result]], workers: "Workers") -> list[Done[Result]]: ...


@dataclass(frozen=True)
class Workers:
    """Threads serve on one machine, because polars and NumPy release the GIL."""

    threads: int | None = None
    progress: Progress = lambda step, done, total: None
    cluster: Executor | None = None
    memory: Memory | None = None

    def run(self, step: str, jobs: Sequence[Job[Result]]) -> list[Done[Result]]:
        return self.memory.results(step, jobs, self) if self.memory else self.compute(step, jobs)

    def compute(self, step: str, jobs: Sequence[Job[Result]]) -> list[Done[Result]]:
        return self._in_bundles(step, _done, jobs)

    def map(self, step: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self._in_bundles(step, partial(_mapped, function), items)

    def _in_bundles(
        self, step: str, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """The results in order. The first to fail, in that order, stops the rest."""
        results: list[Result] = []
        count = self.threads or _usable_cores()
        size = min(len(items) // (_BUNDLES_EACH * count) + 1, _LARGEST_BUNDLE)
        threads = ThreadPoolExecutor(count)
        self.progress(step, 0, len(items))
        futures = [(self.cluster or threads).submit(work, items[at : at + size]) for at in range(0, len(items), size)]
        try:
            for future in futures:
                while not future.done():  # a signal's handler runs only when this thread wakes, and it may not be woken
                    wait([future], timeout=0.5)
                results += future.result()
                self.progress(step, len(results), len(items))
        finally:
            for future in futures:
                future.cancel()
            threads.shutdown(wait=False)  # a read that hangs must not hold up the news of a failure
        return results


def _done(jobs: Sequence[Job[Result]]) -> list[Done[Result]]:
    tasks, are_small = read_together([job.tasks[0] for job in jobs])
    with _SMALL_WORK if are_small else nullcontext():
        return [job.call(task) for job, task in zip(jobs, tasks, strict=True)]


def _mapped(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(function, items))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
