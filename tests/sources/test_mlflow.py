"""Stores written by the real MLflow, and a real tracking server."""

import hashlib
import nturl2path
import os
import shutil
import socket
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from threading import Thread
from uuid import uuid4

import mlflow
import numpy as np
import pytest
from helpers import aucs, free_port, serving, write
from tracking import GOOD, POOR, log_sweeps

from reportgen.errors import InputError
from reportgen.sources.discovery import mlflow_stores


class Experiment:
    """A new experiment, each of whose runs is newer than the last."""

    def __init__(self, uri, name=None, location=None):
        self.uri, self.name, self.client = uri, name or f"e-{uuid4()}", mlflow.MlflowClient(uri)
        self.id, self.clock = self.client.create_experiment(self.name, location), count(1000, 1000)

    def log(self, name, parent=None, table=None, status="FINISHED", **params):
        tags = {"mlflow.parentRunId": parent} if parent else {}
        run = self.client.create_run(self.id, next(self.clock), tags, name).info.run_id
        for key, value in params.items():
            self.client.log_param(run, key, value)
        if table:
            self.client.log_dict(run, table, "pred.json")
        self.client.update_run(run, status)
        return run

    def config(self, on_error="stop", **more):
        made = config(**{"uri": self.uri, "experiment": self.name} | more)
        return {"predictions": made["predictions"] | {"on_error": on_error}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    stores = ["--backend-store-uri", f"sqlite:///{folder}/m.db", "--artifacts-destination", folder / "artifacts"]
    with serving(command + stores, port, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false", MLFLOW_DISABLE_TELEMETRY="true"):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    """Made once, since MLflow takes seconds over its tables."""
    path = tmp_path_factory.mktemp("empty") / "mlflow.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path.parent)
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        mlflow.MlflowClient(f"sqlite:///{path}").search_experiments()
    return path


@pytest.fixture
def database(empty_database, tmp_path):
    return f"sqlite:///{shutil.copy(empty_database, tmp_path)}"


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    return str(tmp_path / "mlruns")


@pytest.fixture(params=["database", "folder", "server"])
def experiment(request):
    return Experiment(request.getfixturevalue(request.param))


def params(results):
    return [setting["params"] for setting in results["settings"]]


def skipped(results):
    return [run["reason"] for run in results["skipped"]]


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


def test_a_tracking_server_is_read_past_its_first_page(run, server):
    client = log_sweeps(server)
    check_sweeps(run, server)
    experiment = client.get_experiment_by_name("rain").experiment_id
    for _ in range(1000):  # newer, so that they fill the first page
        client.create_run(experiment, 10**7)
    results = run(config(server)).results
    assert (len(results["settings"]), len(results["skipped"])) == (3, 1002)


def test_children_inherit_parameters_from_the_nearest_ancestor(run, experiment):
    top = Experiment(experiment.uri).log("in another experiment", family="tree", size=0)
    for parent in (experiment.log("trees", top), experiment.log("lines", top, family="line")):
        experiment.log("small", parent, POOR, size=1)
        experiment.log("large", parent, GOOD, size=2)
    expected = [{"family": family, "size": size} for family in ("line", "tree") for size in (1, 2)]
    assert params(run(experiment.config()).results) == expected
    assert params(run(experiment.config(parent="latest")).results) == expected


@pytest.mark.parametrize("fate", ["deleted", "failed", "killed", "running"])
def test_the_descendants_of_an_unfinished_or_deleted_parent_are_skipped(run, experiment, fate):
    old = experiment.log("old")
    experiment.log("a", old, POOR, depth=1)
    new = experiment.log("new", status="FINISHED" if fate == "deleted" else fate.upper())
    experiment.log("child", new, GOOD, depth=1)
    experiment.log("grandchild", experiment.log("between", new), GOOD, depth=2)
    if fate == "deleted":
        experiment.client.delete_run(new)
        run(experiment.config(parent="new")).fails_with("no parent run is named 'new'")
    else:
        latest = run(experiment.config(parent="latest")).results
        assert (aucs(latest), len(skipped(latest))) == ([0.75], 2)
        assert aucs(run(experiment.config(parent="new")).results) == [1, 1]
    results = run(experiment.config()).results
    assert aucs(results) == [0.75]
    assert [fate in reason for reason in skipped(results)] == [True, True]
    experiment.client.delete_run(old)
    run(experiment.config()).fails_with("no finished run", fate)


def test_a_parent_may_be_purged_or_in_a_circle(run, experiment):
    experiment.log("orphan", uuid4().hex, GOOD, depth=1)
    own_parent = experiment.log("circle", None, POOR, depth=2)
    experiment.client.set_tag(own_parent, "mlflow.parentRunId", own_parent)
    results = run(experiment.config()).results
    assert (aucs(results), skipped(results)) == ([0.75], ["pred.json: its parent run was deleted"])


def test_an_autologged_search_is_one_setting(run, experiment, monkeypatch):
    from sklearn.model_selection import GridSearchCV
    from sklearn.tree import DecisionTreeClassifier

    def search(criterion, table):
        with mlflow.start_run(experiment_id=experiment.id, run_name=criterion) as active:
            model = GridSearchCV(DecisionTreeClassifier(criterion=criterion), {"max_depth": [1, 2]}, cv=2)
            model.fit(np.c_[GOOD["s"]], np.array(GOOD["y"]))
            if table:
                experiment.client.log_dict(active.info.run_id, table, "pred.json")

    monkeypatch.setenv("MLFLOW_TRACKING_URI", experiment.uri)
    mlflow.sklearn.autolog(log_models=False, log_post_training_metrics=False, silent=True)
    try:
        search("entropy", GOOD)
        search("gini", POOR)
        assert len(experiment.client.search_runs([experiment.id])) == 6
        results = run(experiment.config()).results
        assert (sorted(aucs(results)), skipped(results)) == ([0.75, 1], [])
        assert aucs(run(experiment.config(parent="latest")).results) == [0.75]
        search("log_loss", None)
    finally:
        mlflow.sklearn.autolog(disable=True)
    run(experiment.config()).fails_with("log_loss/pred.json")
    assert len(skipped(run(experiment.config("skip")).results)) == 1


def test_a_parent_is_a_setting_only_if_no_child_has_the_artifact(run, experiment):
    parent = experiment.log("parent", None, POOR)
    experiment.log("lacking", parent, depth=1)
    assert aucs(run(experiment.config()).results) == [0.75]
    experiment.log("whole", parent, GOOD, depth=2)
    run(experiment.config()).fails_with("lacking/pred.json")
    results = run(experiment.config("skip")).results
    assert (aucs(results), [run["params"] for run in results["skipped"]]) == ([1], [{"depth": 1}])


def test_a_folder_of_parts_is_one_table(run, experiment):
    for name, table in (("part-0.parquet", GOOD), ("more/part 1.parquet", POOR), ("_SUCCESS", "")):
        write(f"parts/{name}", table)
    experiment.client.log_artifacts(experiment.log("spark"), "parts", "out/pred")
    local = run({"predictions": {"path": "parts", "label": "y", "score": "s"}}).results
    for artifact in ("out/pred", "out/pred/"):
        assert run(experiment.config(artifact=artifact)).results["settings"] == local["settings"]


def test_a_database_is_read_in_one_workspace(run, database, monkeypatch, tmp_path):
    from mlflow.store.workspace.sqlalchemy_store import SqlAlchemyStore

    monkeypatch.setenv("MLFLOW_ENABLE_WORKSPACES", "true")
    for workspace, table in (("alpha", GOOD), ("default", POOR), ("team", GOOD)):
        if workspace != "default":
            SqlAlchemyStore(database).create_workspace(mlflow.entities.Workspace(workspace))
        monkeypatch.setenv("MLFLOW_WORKSPACE", workspace)
        Experiment(database, "rain").log("a", None, table)
    assert aucs(run(config(database)).results) == [1]
    Path("moved").mkdir()
    for name in ("mlflow.db", "mlruns"):
        shutil.move(name, "moved")
    moved = config("sqlite:///moved/mlflow.db")
    assert aucs(run(moved).results) == [1]
    monkeypatch.setenv("MLFLOW_WORKSPACE", "taem")
    run(moved).fails_with("'taem'", "'team'")
    monkeypatch.delenv("MLFLOW_WORKSPACE")
    assert aucs(run(moved).results) == [0.75]


def test_stores_without_workspaces_ignore_the_variable(run, database, folder, monkeypatch):
    Experiment(database, "rain").log("a", None, GOOD)
    with closing(sqlite3.connect("mlflow.db")) as connection:
        connection.execute("ALTER TABLE experiments RENAME COLUMN workspace TO unknown")
    monkeypatch.setenv("MLFLOW_WORKSPACE", "team")
    Experiment(folder + "2", "rain").log("a", None, GOOD)
    for workspace in ("other", ""):
        monkeypatch.setenv("MLFLOW_WORKSPACE", workspace)
        assert mlflow.MlflowClient(folder + "2").get_experiment_by_name("rain")
        assert aucs(run(config(database)).results) == aucs(run(config(folder + "2")).results) == [1]


@pytest.mark.parametrize("name", ["a#b", "50%", "a%20b", "a%2520b", "a b?c"])
@pytest.mark.parametrize("spell", [str, Path.as_uri, "file://{}".format], ids=["path", "uri", "unescaped"])
def test_locations_are_read_as_mlflow_writes_them(run, database, folder, tmp_path, name, spell):
    elsewhere = spell(tmp_path / "far" / "from" / "the" / "store" / name)
    for experiment in (Experiment(database, location=elsewhere), Experiment(spell(tmp_path / name))):
        experiment.log("a", None, GOOD)
        assert aucs(run(experiment.config()).results) == [1]


@pytest.mark.parametrize("name", ["a#b", "50%", "a%20b"])
def test_a_database_is_found_where_mlflow_puts_it_or_where_it_was_moved(run, tmp_path, name):
    experiment = Experiment(f"sqlite:///{tmp_path}/{name}/m.db?timeout=9")
    experiment.log("a", None, GOOD)
    assert aucs(run(experiment.config()).results) == [1]
    next(tmp_path.glob("*/m.db")).parent.rename("moved%20#")
    assert aucs(run(experiment.config(uri="sqlite:///moved%20#/m.db")).results) == [1]


def test_a_store_written_on_windows_is_read_there_and_elsewhere(run, database, monkeypatch, tmp_path):
    Experiment(database, "rain").log("a", None, GOOD)
    with closing(sqlite3.connect("mlflow.db")) as connection, connection:
        connection.execute(
            "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, 'file:///C:/a%20b')", [str(tmp_path)]
        )
    assert aucs(run(config(database)).results) == [1]

    # Windows' own rule, with a folder named C: standing in for the drive.
    monkeypatch.setattr(mlflow_stores, "url2pathname", lambda path: nturl2path.url2pathname(path).replace("\\", "/"))
    shutil.move("mlruns", "C:/a b/mlruns")
    shutil.move("mlflow.db", write("C:/far/away/keep", "").parent)
    assert aucs(run(config("file:///C:/far/away/mlflow.db")).results) == [1]


class Gateway(BaseHTTPRequestHandler):
    """Passes requests on to the tracking server, unless `refusal` gives a status for them."""

    def do_GET(self):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = self.server.refusal(self.path), b""
        if not status:
            with closing(HTTPConnection(self.server.behind)) as connection:
                connection.request(self.command, self.path, request, {"Content-Type": "application/json"})
                reply = connection.getresponse()
                status, body = reply.status, reply.read()
        self.send_response(status)
        self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def gateway(server, refusal):
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as front:
        front.behind, front.refusal = server.removeprefix("http://"), refusal
        Thread(target=front.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{front.server_port}"
        finally:
            front.shutdown()


@pytest.mark.parametrize("busy_at", ["experiments/search", "runs/search", "pred.json"])
def test_a_busy_server_is_waited_for_and_the_environment_is_left_alone(run, server, busy_at):
    experiment, refusals = Experiment(server), [429] * 5
    experiment.log("a", None, GOOD)
    with gateway(server, lambda path: busy_at in path and refusals and refusals.pop()) as uri:
        ran = run(experiment.config(uri=uri))
    assert (aucs(ran.results), refusals) == ([1], [])
    assert "Downloading" not in ran.err
    assert not {"MLFLOW_HTTP_REQUEST_MAX_RETRIES", "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"} & set(os.environ)


def test_a_server_that_goes_down_is_waited_for_only_once(server):
    experiment, refusals = Experiment(server), []
    experiment.log("a", None, GOOD)
    with gateway(server, lambda path: refusals and refusals.pop()) as uri:
        store = mlflow_stores.store_at(uri, Path.cwd())
        (logged,) = store.runs(experiment.id)
        refusals += [503] * 100
        for _ in range(10):
            with pytest.raises(InputError, match="tracking server failed"):
                store.artifact(logged, "pred.json", "a").content()
    assert len(refusals) > 90


@pytest.mark.parametrize("is_hung", [False, True])
def test_a_server_that_is_down_fails_soon_and_its_password_is_not_shown(run, is_hung):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if is_hung:
            silent.listen()
        started = time.monotonic()
        ran = run(config(f"http://me:hunter2@127.0.0.1:{silent.getsockname()[1]}"))
    assert time.monotonic() - started < 50
    ran.fails_with("tracking server failed")
    assert "hunter2" not in ran.err


def test_age_counts_from_the_end_of_the_newest_run(run, experiment):
    ended = int((time.time() - 3 * 86_400) * 1000)
    experiment.client.set_terminated(experiment.log("long ago", table=GOOD), end_time=ended)
    (gate,) = run(experiment.config() | {"gates": "age_days <= 5"}).results["gates"]
    assert gate["value"] == pytest.approx(3, abs=0.01)
