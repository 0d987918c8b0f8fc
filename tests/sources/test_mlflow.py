"""Stores written by the real MLflow, and a real tracking server."""

import hashlib
import shutil
import sys
from pathlib import Path

import pytest
from helpers import aucs, free_port, serving, write
from tracking import log_sweeps


def config(uri, **more):
    mlflow = {"uri": uri, "experiment": "rain", "artifact": "pred.json"} | more
    return {"predictions": {"mlflow": mlflow, "label": "y", "score": "s"}}


def check_sweeps(run, uri):
    results = run(config(uri)).results
    assert [each["params"] for each in results["settings"]] == [{"depth": 2}, {"depth": 10}, {"depth": None}]
    assert aucs(results) == [0.75, 1, 0.75]
    assert [each["params"]["depth"] for each in results["skipped"]] == [11, 2]
    assert aucs(run(config(uri, parent="march")).results) == [1, 0.75]
    assert aucs(run(config(uri, parent="latest")).results) == [0.75, 1]
    run(config(uri, experiment="rian")).fails_with("'rain'")
    run(config(uri, artifact="other.json")).fails_with("other.json")


def fingerprint(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("store", ["sqlite:///{}/mlflow.db", "{}/mlruns"])
def test_a_local_store_is_read_after_a_move_and_left_unchanged(run, cli, monkeypatch, tmp_path, store):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.chdir(write("first/keep", "").parent)
    log_sweeps(store.format(tmp_path / "first"))
    monkeypatch.chdir(tmp_path)
    shutil.move("first", "moved")
    before = fingerprint("moved")
    check_sweeps(run, store.format("moved"))
    assert cli("init", "moved", "-o", "drafted.yaml").code == 0
    assert cli("check", "drafted.yaml").out.startswith("3 settings")
    assert fingerprint("moved") == before


def test_a_mistyped_store_is_not_created(run):
    run(config("sqlite:///mlfow.db")).fails_with("no MLflow store")
    assert not Path("mlfow.db").exists()


def test_a_tracking_server_is_read_past_its_first_page(run):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--port",
        port,
        "--workers",
        1,
        "--backend-store-uri",
        "sqlite:///m.db",
    ]
    with serving(command, port, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"):
        uri = f"http://127.0.0.1:{port}"
        client = log_sweeps(uri)
        check_sweeps(run, uri)
        experiment = client.get_experiment_by_name("rain").experiment_id
        for _ in range(1000):  # newer, so that they fill the first page
            client.create_run(experiment, 10**7)
        results = run(config(uri)).results
        assert (len(results["settings"]), len(results["skipped"])) == (3, 1002)
    ran = run(config(f"http://me:hunter2@127.0.0.1:{port}"))
    ran.fails_with("tracking server failed")
    assert "hunter2" not in ran.err
