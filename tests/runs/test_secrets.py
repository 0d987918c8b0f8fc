"""Secrets are planted in every place that takes text, and every byte that comes out is searched for them."""

import copy
import json
import zlib
from pathlib import Path

import mlflow
import numpy as np
import pdfplumber
import pytest
from helpers import config, sweep, write

from reportgen.redaction import is_secret_name, redacted

Y, SCORES = sweep([1, 2])
SECRET = "hunter2"


def logged(run):
    """Parameters that all vary from run to run."""
    secret = f"{SECRET}x{run}"
    harmless = {"max_tokens": 100 * (run + 1), "tokenizer": f"bpe{run}", "pad_token": f"<{run}>", "sort_key": f"k{run}"}
    return harmless | {
        "db": f"postgresql://me:{secret}@host/db",
        "awkward_db": f"postgresql://me:a/b@{secret}@host/db",
        "data": f"https://host/data.csv?sv=1&sig={secret}",
        "token": secret,
        "secret_key": secret,
        "dbPassword": secret,
        "HF_TOKEN": secret,
        "wandb": {"apiKey": secret, "auth": {"user": secret}},
        "odbc": f"Server=host;Uid=me;Pwd={secret};",
        "client": f"Client(api_key='{secret}', retries=1)",
        "headers": [{"Authorization": f"Bearer {secret}"}],
        "command": f"train.py --password={secret} --api-key {secret}",
        "engine": f"sk-{secret}{'a' * 30}",
    }


def all_that_came_out(ran, *more):
    files = [path for folder in ("out", "site") for path in Path(folder).rglob("*") if path.is_file()]
    texts = [ran.out, ran.err, *map(str, more), *(path.read_bytes().decode("latin-1") for path in files)]
    for path in (path for path in files if path.suffix == ".pdf"):
        with pdfplumber.open(path) as document:
            texts += [str(document.metadata), *("".join(page.extract_text().split()) for page in document.pages)]
    return "".join([*texts, *map(str, files)])


def beside_the_files():
    for run, scores in enumerate(SCORES):
        write(f"runs/{run}/p.csv", {"y": Y, "s": scores})
        write(f"runs/{run}/params.json", json.dumps(logged(run)))
    return config("runs/*/p.csv", {"params_from": "params.json"})


def in_hydras_folders():
    for run, scores in enumerate(SCORES):
        folder = f"runs/lr={run},token={SECRET}{run}"
        write(f"{folder}/p.csv", {"y": Y, "s": scores})
        write(f"{folder}/.hydra/overrides.yaml", [f"+{name}={value}" for name, value in logged(run).items()])
    return config("runs/*/p.csv", {"params_from": ".hydra/overrides.yaml"})


def in_mlflow():
    client = mlflow.MlflowClient(f"sqlite:///{Path('mlflow.db').absolute()}")
    experiment = client.create_experiment("rain", Path("mlruns").absolute().as_uri())
    for run, scores in enumerate(SCORES):
        own = client.create_run(experiment, run_name=f"lr={run} token={SECRET}").info.run_id
        for name, value in logged(run).items():
            client.log_param(own, name, value)
        client.log_artifact(own, write("p.csv", {"y": Y, "s": scores}))
        client.set_terminated(own)
    return config(None, {"mlflow": {"uri": "mlflow.db", "experiment": "rain", "artifact": "p.csv"}})


@pytest.mark.parametrize("save", [beside_the_files, in_hydras_folders, in_mlflow])
def test_logged_secrets_get_nowhere_and_other_parameters_stay(run, cli, webhook, save):
    ran = run(save() | {"notify": {"urls": "${HOOK}"}, "output": {"publish": "site"}}, formats="json,html,pdf,csv,md")
    assert SECRET not in all_that_came_out(ran, webhook, cli("check", "report.yaml"))
    assert set(ran.results["recommendation"]["params"]) == {"max_tokens", "tokenizer", "pad_token", "sort_key"}


def places(data, key=()):
    if isinstance(data, dict | list):
        pairs = data.items() if isinstance(data, dict) else enumerate(data)
        return [place for name, value in pairs for place in places(value, (*key, name))]
    return [key]


FULL = {
    "title": "Rain",
    "notes": "Nightly",
    "grid": {"depth": ["2"]},
    "predictions": [
        {
            "name": "trees",
            "path": "runs/d{depth}.parquet",
            "labels_from": "labels.csv",
            "label": "y",
            "positive": "1",
            "score": "s",
            "id": "id",
            "slices": ["site"],
            "on_error": "skip",
        }
    ],
    "points": {"path": "labels.csv", "features": ["id", "y"]},
    "recommend": {"by": "f1", "subject_to": ["recall >= 0.1"], "among": {"depth": "2"}},
    "baseline": {"params": {"model": "trees"}, "threshold": "0"},
    "gates": ["auc >= 0.1"],
    "notify": {"urls": ["${HOOK}"], "when": "always"},
    "output": {"publish": "site", "history": "out/past", "accent": "#123456"},
}


@pytest.mark.parametrize("place", places(FULL), ids=lambda place: ".".join(map(str, place)))
def test_a_secret_variable_gets_nowhere_from_any_key(run, cli, webhook, monkeypatch, place):
    monkeypatch.setenv("MY_TOKEN", SECRET)
    for folder in (".", SECRET):
        write(f"{folder}/runs/d2.parquet", {"id": range(len(Y)), "s": SCORES[1]})
        write(f"{folder}/labels.csv", {"id": range(len(Y)), "y": Y, "site": ["a", "b"] * 200})
    holder = keys = copy.deepcopy(FULL)
    for part in place[:-1]:
        holder = holder[part]
    holder[place[-1]] = "${MY_TOKEN}/" + holder[place[-1]]
    ran = run(keys, formats="json,html,csv,md")
    assert SECRET not in all_that_came_out(ran, webhook, cli("check", "report.yaml"))
    assert (ran.code == 0) == (place[-1] in ("title", "notes", "path", "labels_from", "publish")), ran.err


def test_a_file_named_wholly_by_a_variable_keeps_its_format(run, monkeypatch):
    packed = zlib.compressobj(wbits=31)
    text = json.dumps([{"y": int(y), "s": s} for y, s in zip(Y, SCORES[1], strict=True)])
    monkeypatch.setenv("DATA_TOKEN", str(write(f"{SECRET}.json.gz", packed.compress(text.encode()) + packed.flush())))
    ran = run(config("${DATA_TOKEN}", {"name": "${DATA_TOKEN}"}))
    assert ran.results["run"]["inputs"][0]["path"] == ran.results["settings"][0]["name"] == "${DATA_TOKEN}"
    assert SECRET not in all_that_came_out(ran)


def test_names_and_text_that_are_no_secret_stay():
    names = "max_tokens tokenizer num_tokens eos_token token_dropout key low_pass passes keys author n_sig monkey path"
    assert [name for name in names.split() if is_secret_name(name)] == []
    for text in ("runs/C=1,gamma=0.1/p.csv", "s3://bucket/a@b/c.csv", "http://host:80/a@b", "Adam(lr=0.1)", "a: b"):
        assert redacted(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "AccountKey=Zm9v/hunter2==;x=1",
        "--aws_secret_access_key=a/hunter2",
        "[--token, hunter2]",
        "[{name: DB_PASSWORD, value: hunter2}]",
        "[{'name': 'DB_PASSWORD', 'value': 'hunter2'}]",
        "Authorization: Token hunter2",
        "password:hunter2",
        "me:hunter2@tcp(db:3306)/x",
        "jdbc:oracle:thin:scott/hunter2@db",
        *(f"{name}=hunter2" for name in ("openai_key", "db_pw", "PGPASS", "private_key_pem", "GITHUB_TOKEN_RO")),
    ],
)
def test_the_forms_that_secrets_are_logged_in(text):
    assert SECRET not in redacted(text)


def test_harmless_values_and_paths_are_not_garbled(run):
    for text in ("sk-learn-random-forest-baseline-v2", "abfss://data@account.dfs.core.windows.net/p.csv"):
        assert redacted(text) == text
    for at, scores in enumerate(SCORES):
        write(f"pass={at}/p.csv", {"y": Y, "s": scores})
        write(f"pass={at}/params.json", json.dumps({"register_token": bool(at), "secretion_rate": at + 0.5}))
    results = run(config("*/p.csv", {"params_from": "params.json"})).results
    assert results["recommendation"]["params"] == {"register_token": True, "secretion_rate": 1.5}
    assert results["run"]["inputs"][0]["path"] == "pass=0/p.csv"


@pytest.mark.parametrize(("path", "grid"), [("p.csv", {"db": "auto", "token": "auto"}), ("runs/{run}/p.csv", {})])
def test_secrets_in_columns_and_folder_names(run, path, grid):
    secrets = np.repeat([f"{SECRET}a", f"{SECRET}b"], len(Y))
    urls = [f"postgresql://me:{secret}@host/db" for secret in secrets]
    write("p.csv", {"y": np.tile(Y, 2), "s": np.concatenate(SCORES), "db": urls, "token": secrets})
    for secret, scores in zip(secrets[:: len(Y)], SCORES, strict=True):
        write(f"runs/db.password={secret}/p.csv", {"y": Y, "s": scores})
    ran = run(config(path, grid=grid), formats="json,html,csv,md")
    assert SECRET not in all_that_came_out(ran)
    assert len(ran.results["settings"]) == 2
