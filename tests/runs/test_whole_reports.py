"""Whatever happens to a run, every output is whole."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import aucs, config, night, write

from reportgen.evaluation import sweep
from reportgen.sources import files

SOURCE = config("days/2024-03-01/d{depth}.csv")
ARGUMENTS = ["run", "report.yaml", "--out", "out", "--format", "json,csv,md"]
KILLED = """
import os, signal, sys
from reportgen.cli import main
left = int(sys.argv.pop(1))
def dying(step):
    def call(*arguments, **options):
        global left
        if (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return step(*arguments, **options)
    return call
os.fsync, os.replace = dying(os.fsync), dying(os.replace)
main()
"""
DISK_FULL = (
    "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
    "resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)); from reportgen.cli import main; main()"
)


def everything():
    return {str(path): path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def assert_whole():
    for path in Path("out").rglob("[!.]*.json"):
        assert json.loads(path.read_text())["format"] == 1
    assert len(Path("out/settings.csv").read_text().splitlines()) == 3
    assert Path("out/summary.md").read_text().endswith("cases\n")


def sizes_told():
    """The number of cases that each output is about."""
    read = {
        "results.json": lambda text: json.loads(text)["recommendation"]["rows"]["used"],
        "rule.json": lambda text: sum(json.loads(text)["expected"]["counts"].values()),
        "settings.csv": lambda text: sum(
            int(next(csv.DictReader(text.splitlines()))[key]) for key in ("tp", "fp", "fn", "tn")
        ),
        "summary.md": lambda text: int(re.search(r"(\d+) cases\n$", text)[1]),
    }
    return {name: size(Path("out", name).read_text()) for name, size in read.items() if Path("out", name).exists()}


def test_a_kill_at_each_step_of_writing_leaves_whole_files_of_one_result(run):
    night("2024-03-01", rows=400)
    for step in range(12):
        run(SOURCE, formats="json,csv,md")
        assert not [path for path in everything() if "draft" in path]
        night("2024-03-01", rows=500 + step)
        assert subprocess.run([sys.executable, "-c", KILLED, str(step), *ARGUMENTS]).returncode == -9
        assert "results.json" in sizes_told()
        assert len(set(sizes_told().values())) == 1
    assert "damaged_record" not in str(run(SOURCE).results["findings"])
    assert len(list(Path("out/history").glob("*.json"))) == 13


def test_a_full_disk_leaves_the_earlier_report(run):
    night("2024-03-01")
    run(SOURCE, formats="json,csv,md")
    before = everything()
    night("2024-03-01", rows=500)
    done = subprocess.run([sys.executable, "-c", DISK_FULL, *ARGUMENTS], capture_output=True, text=True)
    assert (done.returncode, "Nothing was written" in done.stderr, everything()) == (1, True, before)


def test_runs_at_once():
    night("2024-03-01")
    write("report.yaml", SOURCE)
    runs = [subprocess.Popen([sys.executable, "-m", "reportgen", *ARGUMENTS]) for _ in range(4)]
    assert [each.wait() for each in runs] == [0] * 4
    assert_whole()
    assert len(list(Path("out/history").glob("*.json"))) == 1


@pytest.mark.parametrize(("module", "step"), [(files, "read_table"), (sweep, "require_same_rows")])
def test_a_file_that_changes_during_the_run_is_an_error(run, monkeypatch, module, step):
    night("2024-03-01")
    original = getattr(module, step)

    def meanwhile(*arguments):
        path = Path("days/2024-03-01/d1.csv")
        path.write_text(path.read_text().replace("1\n", "2\n", 1))
        return original(*arguments)

    monkeypatch.setattr(module, step, meanwhile)
    run(SOURCE, "--jobs", 1).fails_with("d1.csv", "changed while it was being read")


@pytest.fixture
def reads(monkeypatch):
    names, original = [], files.read_table
    monkeypatch.setattr(
        files, "read_table", lambda data, name, *more: names.append(Path(name).name) or original(data, name, *more)
    )
    return names


def test_only_new_work_is_done_and_the_results_are_the_same(run, reads):
    night("2024-03-01", skills=(1, -2, 1.5))
    source = SOURCE | {"recommend": {"subject_to": "recall >= 0.8"}, "output": {"history": False}}
    source["predictions"] = SOURCE["predictions"] | {"id": "id", "missing": "drop"}
    first = run(source, formats="json,html").results
    page = Path("out/report.html").read_text()
    reads.clear()
    assert run(source, formats="json,html").results | {"run": 0} == first | {"run": 0}
    assert (reads, Path("out/report.html").read_text() == page) == ([], True)
    assert run(source, "--no-cache").results | {"run": 0} == first | {"run": 0}
    assert reads


def test_a_file_rewritten_with_the_same_size_and_time_is_read_again(run, reads):
    source = config("{n}.csv", statistics={"resamples": 0}, output={"history": False})
    for name in "ab":
        path = write(f"{name}.csv", "y,s\n1,2\n0,1\n")
    assert aucs(run(source).results) == [1, 1]
    before = path.stat()
    write(path, "y,s\n1,1\n0,2\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    reads.clear()
    assert (aucs(run(source).results), reads) == ([1, 0], ["b.csv"])
    assert aucs(run(source, "--set", "predictions.direction=lower").results) == [0, 1]


def test_a_damaged_cache_is_recomputed_and_a_cache_stays_small(run):
    night("2024-03-01")
    expected, whole = run(SOURCE).results | {"run": 0}, Path("out/.cache").read_bytes()
    for damaged in (
        b"",
        b"\x80\x04junk",
        whole[: len(whole) // 2],
        *(whole[:at] + b"\xff" * 4 + whole[at + 4 :] for at in range(5, len(whole), 3001)),
    ):
        write("out/.cache", damaged)
        assert run(SOURCE).results | {"run": 0} == expected
    for rows in range(500, 510):
        night("2024-03-01", rows=rows)
        run(SOURCE)
    assert Path("out/.cache").stat().st_size < 3.5 * len(whole)
