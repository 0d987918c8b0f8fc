"""An S3 server and a Dask cluster, both real processes on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import boto3
import pytest
import s3fs
from filelock import FileLock, Timeout
from helpers import config, free_port, night, serving, sweep, write
from s3fs import S3FileSystem


@pytest.fixture
def bucket(monkeypatch):
    port = free_port()
    settings = {
        "ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
    }
    for name, value in (settings | {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    S3FileSystem.clear_instance_cache()  # of an earlier test's server
    with serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port):
        yield boto3.resource("s3").create_bucket(Bucket="rain")


def test_files_are_read_from_s3_and_the_report_is_published_there(run, bucket):
    def upload(date):
        night(date)
        for path in Path("days", date).iterdir():
            bucket.upload_file(str(path), path.as_posix())

    keys = {
        "grid": {"date": "latest"},
        "output": {"publish": "s3://rain/out/", "history": False},
    }
    for date in ("2024-03-01", "2024-03-02"):
        upload(date)
        ran = run(config("s3://rain/days/{date}/d{depth}.csv", **keys), formats="json,md")
        remote = ran.results
        assert (ran.code, remote["period"]) == (0, date)
        assert bucket.Object("out/summary.md").get()["Body"].read() == Path("out/summary.md").read_bytes()
    assert run(config("s3://rain/days/2024-03-02/d1.csv", gates="age_days <= 1")).code == 0
    assert remote["settings"] == run(config("days/2024-03-02/d{depth}.csv")).results["settings"]
    run(config("s3://rain/nothing.csv")).fails_with("s3://rain/nothing.csv", "not found")
    ran = run(config("days/2024-03-02/d1.csv", output={"publish": "s3://no-such-bucket/x"}))
    assert (ran.code, "was written, but not published" in ran.err) == (1, True)


def test_a_published_folder_holds_one_result_with_its_content_types(run, bucket):
    def published():
        return {
            own.key[4:]: own.Object().content_type for own in bucket.objects.all() if not own.key.startswith("out/.")
        }

    keys = config("days/2024-03-01/d{depth}.csv", output={"publish": "s3://rain/out"})
    night("2024-03-01")
    run(keys, formats="html,pdf,csv")
    assert published() == {
        "report.html": "text/html; charset=utf-8",
        "report.pdf": "application/pdf",
        "settings.csv": "text/csv; charset=utf-8",
        "rule.json": "application/json",
    }
    night("2024-03-01", rows=900)
    run(keys, formats="html,json")
    assert published().keys() == {"report.html", "results.json", "rule.json"}
    bucket.upload_file("days/2024-03-01/d1.csv", "out/settings.csv")
    run(keys | config("s3://rain/out/settings.csv")).fails_with("written over this input")


@pytest.fixture
def cluster():
    """A scheduler's address, and a way to start a worker that first runs some code."""
    port, dask = free_port(), [sys.executable, "-m", "dask"]
    address = f"tcp://127.0.0.1:{port}"
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(serving([*dask, "scheduler", "--port", port, *quiet], port))

        def start_worker(code="pass"):
            preload = ["--preload", write("preload.py", code)]
            return stack.enter_context(
                serving([*dask, "worker", address, "--nthreads", 1, "--no-nanny", *preload, *quiet])
            )

        yield address, start_worker


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        (
            "import distributed.versions as v; told = v.get_system_info()\n"
            "v.get_system_info = lambda: told | {'python': '3.99.0.final.0'}",
            "has 3.99. Install the same",
        ),
        ("import polars; polars.__version__ = '1.0.0'", "reportgen, polars or NumPy"),
        ("import reportgen.runs.cluster as cluster; cluster.program = bytes", "has another reportgen"),
    ],
    ids=["Python", "polars", "code"],
)
def test_a_cluster_that_could_give_other_results_is_refused(run, cluster, code, phrase):
    address, start_worker = cluster
    night("2024-03-01")
    worker = start_worker(code)
    ran = run(config("days/2024-03-01/d{depth}.csv"), "--scheduler", address)
    assert (ran.code, phrase in ran.err, ran.folder.exists(), worker.poll()) == (1, True, False, None), ran.err


def test_a_cluster_whose_last_worker_dies_ends_with_a_notice(run, cluster, webhook, monkeypatch):
    address, start_worker = cluster
    night("2024-03-01")
    start_worker("import os, reportgen.sources.task as task; task.Task.open = lambda self: os._exit(1)")
    monkeypatch.setattr("reportgen.runs.cluster.WORKERS_BACK_WITHIN", 1)
    ran = run(config("days/2024-03-01/d1.csv", notify={"urls": "${HOOK}"}), "--scheduler", address)
    assert (ran.code, "No worker has been left" in ran.err) == (1, True), ran.err
    assert "No worker has been left" in webhook[0]["message"]


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(run, cluster):
    from distributed import Client

    y, scores = sweep([1 + n / 100 for n in range(150)], rows=3000)
    write("labels.csv", {"id": range(len(y)), "y": y})
    for n, s in enumerate(scores):
        write(f"runs/{n}.parquet", {"id": range(len(y)), "s": s})
    source = config("runs/{n}.parquet", {"labels_from": "labels.csv", "id": "id"}, output={"history": False})
    local = run(source, "--no-cache").results | {"run": 0}

    address, start_worker = cluster
    workers = [start_worker() for _ in range(2)]
    with Client(address) as watcher:
        watcher.wait_for_workers(2, timeout=120)

        def tasks_done():
            return min(watcher.run(lambda dask_worker: dask_worker.state.executed_count).values())

        os.remove("out/results.json")
        command = [
            sys.executable,
            "-m",
            "reportgen",
            "run",
            "report.yaml",
            "--out",
            "out",
            "--format",
            "json",
            "--no-cache",
            "--jobs",
            "8",
        ]
        with subprocess.Popen([*command, "--scheduler", address]) as running:
            while tasks_done() < 2 and running.poll() is None:
                time.sleep(0.01)
            assert tasks_done() < 35, "the work was over before a worker could be killed"
            os.killpg(workers[0].pid, signal.SIGKILL)
        assert running.returncode == 0
        assert json.loads(Path("out/results.json").read_text()) | {"run": 0} == local
        assert run(source, "--scheduler", address).results | {"run": 0} == local
        write("runs/7.parquet", "damaged")
        run(source, "--scheduler", address).fails_with("runs/7.parquet")


def test_an_unreachable_scheduler_is_a_clear_error(run):
    night("2024-03-01")
    ran = run(config("days/2024-03-01/d1.csv"), "--scheduler", f"tcp://127.0.0.1:{free_port()}")
    assert (ran.code, "Cannot reach the Dask scheduler" in ran.err, ran.folder.exists()) == (1, True, False)


def test_runs_take_turns_to_publish_to_a_store(run, bucket, monkeypatch):
    put, waited = s3fs.S3FileSystem._pipe_file, []

    async def put_while_another_run_tries(*arguments, **options):
        with pytest.raises(Timeout) as refusal:
            FileLock("out/.lock").acquire(timeout=0)
        waited.append(refusal)
        return await put(*arguments, **options)

    night("2024-03-01")
    s3fs.S3FileSystem.clear_instance_cache()
    monkeypatch.setattr(s3fs.S3FileSystem, "_pipe_file", put_while_another_run_tries)
    assert run(config("days/2024-03-01/d{depth}.csv", output={"publish": "s3://rain/out"})).code == 0
    s3fs.S3FileSystem.clear_instance_cache()
    assert len(waited) == 3
