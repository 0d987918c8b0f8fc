"""Timing whole processes and single calls."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

COMMAND = Path(sys.executable).with_name("reportgen")
REPEATS = 5
ONLY_NUMBERS = ["--format", "json", "--set", "statistics.resamples=0"]


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def process(*command):
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise RuntimeError(f"{command} exited with {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def reportgen(folder, *flags, cached=False):
    options = ["--quiet", *flags, *([] if cached else ["--no-cache"])]
    return process(COMMAND, "run", folder / "report.yaml", *options)


def seconds_of(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def in_turn(*calls, repeats=REPEATS):
    """The median seconds of each. They take turns, so that a busy moment falls on all alike."""
    rounds = [[seconds_of(call) for call in calls] for _ in range(repeats)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]
