"""Many small files are scored in several processes, which must change nothing."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import config, sweep, write
from threadpoolctl import threadpool_info, threadpool_limits

import reportgen
from reportgen.evaluation import companions, workers


def write_runs(count=40):
    y, scores = sweep(np.linspace(1, 2, count), rows=400)
    for run, s in enumerate(scores):
        write(f"r{run}.csv", {"y": y, "s": s, "amount": np.arange(400) % 9, "fold": np.arange(400) % 3})


@pytest.fixture
def answers(monkeypatch):
    """Has a second process ready before any job starts. Gives what it answered, after saying so."""
    heard, receive, compute = [], companions.Companion.receive, workers.Workers.compute

    def with_a_companion(own, step, jobs):
        own.companions.grow_to(1)
        while not heard:
            time.sleep(0.01)
        return compute(own, step, jobs)

    monkeypatch.setattr(companions.Companion, "receive", lambda own: heard.append(found := receive(own)) or found)
    monkeypatch.setattr(workers.Workers, "compute", with_a_companion)
    monkeypatch.setattr(sys, "path", [*sys.path, Path("lib")])  # a common slip
    return heard


@pytest.mark.parametrize(
    "recommend",
    [{}, {"by": "recall", "subject_to": "fpr <= 0.3"}, {"review": True, "costs": {"fn": "amount", "review": 0.4}}],
)
def test_a_second_process_gives_the_same_results(recommend, request):
    write_runs()
    source = config("r{run}.csv", predictions={"fold": "fold"}, recommend=recommend)
    alone = reportgen.evaluate(source, jobs=1).to_dict()
    answers = request.getfixturevalue("answers")
    assert reportgen.evaluate(source, jobs=2).to_dict() == alone
    assert any(answers)
    assert [] not in answers[1:]


def test_a_fault_is_told_as_ever(answers):
    write_runs()
    for run in range(10, 40):
        write(f"r{run}.csv", "y,s\n0,0.1\n1,oops\n")
    with pytest.raises(reportgen.InputError, match=r"r10\.csv:3.*oops"):
        reportgen.evaluate(config("r{run}.csv"), jobs=2)


def test_the_work_of_a_process_that_dies_is_done_here(request, monkeypatch):
    write_runs()
    alone = reportgen.evaluate(config("r{run}.csv"), jobs=1).to_dict()
    answers, send = request.getfixturevalue("answers"), companions.Companion.send
    monkeypatch.setattr(companions.Companion, "send", lambda own, item: own.process.kill() or send(own, item))
    assert reportgen.evaluate(config("r{run}.csv"), jobs=2).to_dict() == alone
    assert answers == [[], None]


@pytest.mark.parametrize(("jobs", "started"), [(1, 0), (3, 2)])
def test_no_more_are_started_than_the_jobs_allow_and_none_is_left(jobs, started, monkeypatch):
    write_runs(120)
    stopped, stop = [], companions.Companion.stop
    monkeypatch.setattr(workers, "_WORTH_A_PROCESS", 1e-6)
    monkeypatch.setattr(companions.Companion, "stop", lambda own: stop(own) or stopped.append(own.process.poll()))
    reportgen.evaluate(config("r{run}.csv"), jobs=jobs)
    assert len(stopped) == started
    assert None not in stopped


def test_one_ends_when_its_program_is_killed():
    script = (
        "import os; from reportgen.evaluation.companions import Companion, _take_calls\n"
        "(own := Companion(_take_calls)).receive(); print(own.process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    # The second process shares stderr, so this returns only once that has ended too.
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (ran.returncode, ran.stdout.strip().isdigit(), ran.stderr) == (-9, True, b"")


def test_the_program_gets_its_blas_threads_back():
    y, (s,) = sweep([1], rows=400)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as threads:
        before = threadpool_info()
        list(threads.map(lambda _: reportgen.evaluate_scores(y, s), range(12)))
        assert threadpool_info()[: len(before)] == before
