"""Paths on a web server and on S3, both real and on loopback."""

import os
import sys
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import boto3
import pytest
from helpers import aucs, config, free_port, serving, write
from s3fs import S3FileSystem
from tracking import GOOD, POOR

SIGNED = "se=2030-01-01T10:00:00Z&sig=hunter2%2Fa%3D/b.csv"


class Site(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.server.query and self.path.partition("?")[2] != self.server.query:
            return self.send_error(403)
        self.path = self.path.replace("?depth=", "/")
        return super().send_head()

    def list_directory(self, path):
        return self.send_error(self.server.refusal) if self.server.refusal else super().list_directory(path)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=tmp_path / "site")) as server:
        server.url, server.refusal, server.query = f"http://127.0.0.1:{server.server_port}", None, ""
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def write_depths(pattern):
    return [write(pattern.format(depth), table) for depth, table in ((1, GOOD), (2, POOR))]


@pytest.mark.parametrize("refusal", [403, 404])
def test_listed_values_need_no_listing(run, site, refusal):
    site.refusal = refusal
    write_depths("site/d{}.csv")
    path = site.url + "/d{depth}.csv"
    assert aucs(run(config(path, grid={"depth": [1, 2]})).results) == [1, 0.75]
    run(config(path, grid={"depth": [1, 3]})).fails_with("d3.csv", "not found")
    results = run(config(path, {"on_error": "skip"}, grid={"depth": [1, 2, 3]})).results
    assert [skipped["params"] for skipped in results["skipped"]] == [{"depth": 3}]
    run(config(path)).fails_with("lists no such file", "`grid`")


@pytest.mark.parametrize("grid", [{}, {"depth": [1, 2]}])
@pytest.mark.parametrize("query", ["", "?x=1"])
def test_a_listing_tells_how_values_are_spelt(run, site, grid, query):
    write_depths("site/run[1]/d{}.0/p.csv")
    assert aucs(run(config(site.url + "/run[1]/d{depth}/p.csv" + query, grid=grid)).results) == [1, 0.75]


def test_age_is_what_the_server_says(run, site):
    os.utime(write("site/p.csv", GOOD), (time.time() - 3 * 86_400,) * 2)
    (gate,) = run(config(site.url + "/p.csv", gates="age_days <= 5")).results["gates"]
    assert (gate["value"], gate["passed"]) == (pytest.approx(3, abs=0.01), True)


def test_parameter_files_are_read_without_a_listing(run, site):
    site.refusal = 404
    for n, file in enumerate(write_depths("site/r{}/p.csv")):
        write(file.with_name("params.yaml"), {"lr": n})
    results = run(config(site.url + "/r{n}/p.csv", {"params_from": "params.yaml"}, grid={"n": [1, 2]})).results
    assert [setting["params"] for setting in results["settings"]] == [{"n": 1, "lr": 0}, {"n": 2, "lr": 1}]


def test_a_value_may_stand_in_the_query(run, site):
    write_depths("site/predictions/{}")
    source = config(site.url + "/predictions?depth={depth}", grid={"depth": [1, 2]})
    assert aucs(run(source).results) == aucs(run(source).results) == [1, 0.75]


@pytest.mark.parametrize("query", ["sig=hunter2", "sig=hunter2*a::b", SIGNED])
def test_a_query_is_sent_as_written_and_shown_nowhere(run, cli, site, query):
    site.query = query
    write_depths("site/d{}.parquet")
    single = run(config(f"{site.url}/d1.parquet?{query}"))
    assert aucs(single.results) == [1]
    path, grid = f"{site.url}/d{{depth}}.parquet?{query}", {"depth": [1, 2, 3]}
    failures = [run(config(path, grid=grid)), run(config(path))]
    assert [ran.code for ran in failures] == [2, 2]
    swept = run(config(path, {"on_error": "skip"}, grid=grid), formats="json,md,html")
    assert aucs(swept.results) == [1, 0.75]
    for ran in (single, swept, cli("check", "report.yaml"), *failures):
        assert "hunter2" not in ran.out + ran.err
    assert not [file for file in Path("out").rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


@pytest.fixture
def bucket(monkeypatch):
    port = free_port()
    settings = {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "DEFAULT_REGION": "us-east-1"}
    keys = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "EC2_METADATA_DISABLED": "true"}
    for name, value in (settings | keys).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    S3FileSystem.clear_instance_cache()  # an instance keeps the address that it first saw
    with serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port):
        yield boto3.resource("s3").create_bucket(Bucket="rain")
    S3FileSystem.clear_instance_cache()


def test_brackets_in_an_s3_path_are_plain_text(run, bucket):
    for layout in ("run[1]/d{}.csv", "a/[b]/d{}/[c].csv", "parts[1]/d{}/part-0.parquet"):
        for file in write_depths(layout):
            bucket.upload_file(str(file), file.as_posix())
    bucket.upload_file("run[1]/d1.csv", "run1/d3.csv")
    for path in ("run[1]/d{depth}.csv", "a/[b]/d{depth}/[c].csv", "parts[1]/d{depth}"):
        assert aucs(run(config(f"s3://rain/{path}")).results) == [1, 0.75]
    assert aucs(run(config("s3://rain/run[1]/d1.csv")).results) == [1]


@pytest.mark.parametrize("prefix", ["a#b", "a%20b[1]"])
def test_mlflow_artifacts_are_read_where_it_put_them_on_s3(run, bucket, monkeypatch, prefix):
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.setenv("MLFLOW_S3_ENDPOINT_URL", bucket.meta.client.meta.endpoint_url)
    client = MlflowClient(str(Path("mlruns").absolute()))
    logged = client.create_run(client.create_experiment("rain", f"s3://rain/{prefix}")).info.run_id
    client.log_dict(logged, GOOD, "pred.json")
    client.set_terminated(logged)
    mlflow = {"uri": "mlruns", "experiment": "rain", "artifact": "pred.json"}
    assert aucs(run(config(None, {"mlflow": mlflow})).results) == [1]
