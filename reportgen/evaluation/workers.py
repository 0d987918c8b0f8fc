"""Runs one function over many tasks."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Progress = Callable[[str, int, int], None]
Result = TypeVar("Result")
Job = Callable[[], Result]


@dataclass(frozen=True)
class Workers:
    """Threads serve, because polars and NumPy release the GIL."""

    threads: int | None = None
    progress: Progress = lambda step, done, total: None

    def run(self, step: str, jobs: Sequence[Job[Result]]) -> list[Result]:
        """The jobs' results in order. The first to fail, in that order, stops the rest."""
        pool = ThreadPoolExecutor(self.threads or _usable_cores())
        results: list[Result] = []
        try:
            self.progress(step, 0, len(jobs))
            for future in [pool.submit(job) for job in jobs]:
                results.append(future.result())
                self.progress(step, len(results), len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        return results


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
