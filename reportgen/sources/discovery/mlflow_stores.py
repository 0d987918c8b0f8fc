"""MLflow's stores. Local ones are read directly: its client would migrate, create or refuse them."""

import os
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Protocol
from urllib.parse import unquote, urlsplit

from reportgen.config.document import read_yaml
from reportgen.errors import ConfigError, InputError
from reportgen.extras import imported
from reportgen.results.provenance import Input
from reportgen.sources.files import File
from reportgen.sources.storage import Stamp, is_url

_PARENT, _NAME = "mlflow.parentRunId", "mlflow.runName"
_STATUSES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}


class Logged(NamedTuple):
    """A run that has not been deleted."""

    id: str
    name: str
    status: str
    started: int
    artifacts: str
    parent: str | None
    params: dict[str, str]


class Store(Protocol):
    def experiments(self) -> dict[str, str]:
        """Each one's id, by its name."""

    def runs(self, experiment: str) -> list[Logged]: ...

    def artifact(self, run: Logged, path: str, name: str) -> File: ...


def store_at(uri: str, folder: Path) -> Store:
    if uri.startswith(("http://", "https://", "databricks")):
        return Server(uri)
    is_database = uri.startswith("sqlite:///") or uri.endswith((".db", ".sqlite"))
    if "://" in uri and not uri.startswith(("sqlite:///", "file://")):
        raise _bad_uri("only SQLite and folder stores can be read directly", "Give the address of its tracking server.")
    path = folder / (unquote(urlsplit(uri).path) if uri.startswith("file:") else uri.removeprefix("sqlite:///"))
    if not (path.is_file() if is_database else path.is_dir()):
        raise _bad_uri(f"there is no MLflow store at {uri!r}", "Check the path, which is relative to the config.")
    return Database(path) if is_database else Folder(path)


def _bad_uri(cause: str, fix: str) -> ConfigError:
    return ConfigError(("mlflow", "uri"), cause, fix)


@dataclass(frozen=True)
class LocalStore:
    path: Path

    def artifact(self, run: Logged, path: str, name: str) -> File:
        """The store records absolute paths, which a move or a copy outdates, so look beside it first."""
        if is_url(run.artifacts) and not run.artifacts.startswith(("file:", "mlflow-artifacts:")):
            return File(name, f"{run.artifacts}/{path}")
        recorded = PurePosixPath(unquote(urlsplit(run.artifacts).path))
        roots = (self.path, self.path.parent, self.path.parent / "mlartifacts", self.path.parent / "mlruns")
        nearby = (root.joinpath(*recorded.parts[-depth:]) for depth in (3, 4, 5) for root in roots)
        return File(name, str(next((folder for folder in nearby if folder.is_dir()), Path(recorded)) / path))


class Database(LocalStore):
    def experiments(self) -> dict[str, str]:
        rows = self._rows("SELECT name, experiment_id FROM experiments WHERE lifecycle_stage = 'active'")
        return {name: str(number) for name, number in rows}

    def runs(self, experiment: str) -> list[Logged]:
        where = "WHERE experiment_id = ? AND lifecycle_stage = 'active'"
        params: dict[str, dict[str, str]] = defaultdict(dict)
        tags: dict[str, dict[str, str]] = defaultdict(dict)
        for table, values in (("params", params), ("tags", tags)):
            query = f"SELECT run_uuid, key, value FROM {table} JOIN runs USING (run_uuid) {where} ORDER BY key"
            for run, key, value in self._rows(query, experiment):
                values[run][key] = value
        rows = self._rows(f"SELECT run_uuid, name, status, start_time, artifact_uri FROM runs {where}", experiment)
        return [
            Logged(
                id=run,
                name=name or tags[run].get(_NAME, ""),
                status=status,
                started=started or 0,
                artifacts=uri,
                parent=tags[run].get(_PARENT),
                params=params[run],
            )
            for run, name, status, started, uri in rows
        ]

    def _rows(self, query: str, *arguments: str) -> list[Any]:
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as connection:
                return connection.execute(query, arguments).fetchall()
        except sqlite3.Error as error:
            raise _bad_uri(f"cannot read this as an MLflow store ({error})", "Check the path.") from None


class Folder(LocalStore):
    def experiments(self) -> dict[str, str]:
        return {meta["name"]: folder.name for folder, meta in _active(self.path) if "name" in meta}

    def runs(self, experiment: str) -> list[Logged]:
        runs = []
        for folder, meta in _active(self.path / experiment):
            if "status" in meta:
                tags = _texts(folder / "tags")
                run = Logged(
                    id=folder.name,
                    name=meta.get("run_name") or tags.get(_NAME, ""),
                    status=_STATUSES.get(meta["status"], meta["status"]),
                    started=int(meta.get("start_time") or 0),
                    artifacts=meta["artifact_uri"],
                    parent=tags.get(_PARENT),
                    params=_texts(folder / "params"),
                )
                runs.append(run)
        return runs


def _active(parent: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in parent.glob("*/meta.yaml"):
        meta = read_yaml(path.read_bytes(), f"{path.parent.name}/meta.yaml").data
        if isinstance(meta, dict) and meta.get("lifecycle_stage") != "deleted":
            yield path.parent, meta


def _texts(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in files}


@dataclass(frozen=True)
class Server:
    uri: str

    def experiments(self) -> dict[str, str]:
        return {experiment.name: experiment.experiment_id for experiment in self._all_pages("search_experiments")}

    def runs(self, experiment: str) -> list[Logged]:
        return [
            Logged(
                id=info.run_id,
                name=info.run_name,
                status=info.status,
                started=info.start_time or 0,
                artifacts="",
                parent=data.tags.get(_PARENT),
                params=dict(sorted(data.params.items())),
            )
            for info, data in ((run.info, run.data) for run in self._all_pages("search_runs", [experiment]))
        ]

    def artifact(self, run: Logged, path: str, name: str) -> File:
        return Download(name, f"{run.id}/{path}", server=self, started=run.started / 1000)

    def _all_pages(self, search: str, *arguments: Any) -> Iterator[Any]:
        with self.client(
            lambda problem: _bad_uri(f"the tracking server failed ({problem})", "Check that it is up.")
        ) as client:
            page = getattr(client, search)(*arguments)
            yield from page
            while page.token:
                page = getattr(client, search)(*arguments, page_token=page.token)
                yield from page

    @contextmanager
    def client(self, error_for: Any) -> Iterator[Any]:
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")  # its default waits for minutes
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        mlflow = imported("mlflow", "mlflow")
        try:
            yield mlflow.MlflowClient(self.uri)
        except (mlflow.MlflowException, OSError) as error:  # its text may hold the address, with a password
            raise error_for(getattr(error, "error_code", type(error).__name__).lower().replace("_", " ")) from None


@dataclass(frozen=True)
class Download(File):
    server: Server = Server("")
    started: float = 0

    def is_folder(self) -> bool:
        return False

    def stamp(self) -> Stamp:
        return Stamp(self.started, 0, None)

    def hashed(self) -> list[Input]:
        return [self.as_input(self.content())]

    def content(self) -> bytes:
        def error_for(problem: str) -> InputError:
            return InputError(self.name, f"cannot download the artifact ({problem})", "Check `artifact`.")

        with self.server.client(error_for) as client, tempfile.TemporaryDirectory() as scratch:
            return Path(client.download_artifacts(*self.location.split("/", 1), scratch)).read_bytes()
