"""Runs jobs: on threads or a cluster, and only those whose results are not already known."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import Any, Generic, Protocol, TypeVar

from reportgen.evaluation.companions import Companions
from reportgen.results.provenance import Input
from reportgen.sources.bundles import read_together
from reportgen.sources.task import Task

Progress = Callable[[str, int, int], None]
Item = TypeVar("Item")
Result = TypeVar("Result")
Done = tuple[Result, list[Input]]  # with the files that it was made from
_FEW_ROWS = 30_000  # below this a job is mostly Python
_LARGEST_BUNDLE, _BUNDLES_EACH = 32, 16
_WORTH_A_PROCESS = 0.6  # seconds of jobs on few rows, where starting one takes about half of that


class _Turns:
    """A lock that counts how long it has been held."""

    def __init__(self) -> None:
        self._lock, self.seconds = Lock(), 0.0

    def __enter__(self) -> None:
        self._lock.acquire()
        self._since = time.thread_time()

    def __exit__(self, *error: object) -> None:
        self.seconds += time.thread_time() - self._since
        self._lock.release()


# Threads that work on few rows pass the GIL to and fro. It is quicker if one computes while another reads.
_SMALL_WORK = _Turns()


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
    """Threads serve for large files, because polars and NumPy release the GIL. Many small ones go to companions too."""

    threads: int | None = None
    progress: Progress = lambda step, done, total: None
    cluster: Executor | None = None
    memory: Memory | None = None
    companions: Companions = field(default_factory=Companions)  # whoever runs jobs closes them

    def run(self, step: str, jobs: Sequence[Job[Result]]) -> list[Done[Result]]:
        return self.memory.results(step, jobs, self) if self.memory else self.compute(step, jobs)

    def compute(self, step: str, jobs: Sequence[Job[Result]]) -> list[Done[Result]]:
        if self.cluster or not all(task.can_move for job in jobs for task in job.tasks):
            return self._in_bundles(step, _done, jobs)
        start_companions = partial(self._start_companions, _SMALL_WORK.seconds)
        return self._in_bundles(step, partial(self.companions.call, _done), jobs, start_companions)

    def map(self, step: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self._in_bundles(step, partial(_mapped, function), items)

    @property
    def _count(self) -> int:
        return self.threads or _usable_cores()

    def _start_companions(self, seconds_before: float, share_done: float) -> None:
        """As many as are worth it, going by how long the threads have so far had to take turns."""
        seconds_left = (_SMALL_WORK.seconds - seconds_before) * (1 - share_done) / share_done
        self.companions.grow_to(min(self._count - 1, int(seconds_left / _WORTH_A_PROCESS)))

    def _in_bundles(
        self,
        step: str,
        work: Callable[[Sequence[Item]], list[Result]],
        items: Sequence[Item],
        after_each: Callable[[float], None] = lambda share_done: None,
    ) -> list[Result]:
        """The results in order. The first to fail, in that order, stops the rest."""
        results: list[Result] = []
        size = min(len(items) // (_BUNDLES_EACH * self._count) + 1, _LARGEST_BUNDLE)
        threads = ThreadPoolExecutor(self._count)
        self.progress(step, 0, len(items))
        futures = [(self.cluster or threads).submit(work, items[at : at + size]) for at in range(0, len(items), size)]
        try:
            for future in futures:
                while not future.done():  # a signal's handler runs only when this thread wakes, and it may not be woken
                    wait([future], timeout=0.5)
                results += future.result()
                self.progress(step, len(results), len(items))
                after_each(len(results) / len(items))
        finally:
            for future in futures:
                future.cancel()
            threads.shutdown(wait=False)  # a read that hangs must not hold up the news of a failure
        return results


def _done(jobs: Sequence[Job[Result]]) -> list[Done[Result]]:
    reads = read_together([job.tasks[0] for job in jobs])
    return [_done_in_turn(job, *next(reads)) for job in jobs]  # `zip` would hold each table while the next is read


def _done_in_turn(job: Job[Result], task: Task, rows: int) -> Done[Result]:
    with _SMALL_WORK if 0 < rows < _FEW_ROWS else nullcontext():
        return job.call(task)


def _mapped(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(function, items))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
