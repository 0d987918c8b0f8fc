"""MLflow's stores. Local ones are read directly: its client would migrate, create or refuse them."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from reportgen.config.document import read_yaml
from reportgen.errors import listing
from reportgen.sources.discovery.mlflow_logged import Logged, Store, bad_uri
from reportgen.sources.discovery.mlflow_server import Server
from reportgen.sources.files import File
from reportgen.sources.storage import is_http, is_url

_STATUSES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}


def store_at(uri: str, folder: Path) -> Store:
    if is_http(uri) or uri.startswith("databricks"):
        return Server(uri)
    if is_url(uri) and not uri.startswith(("sqlite:///", "file://")):
        raise bad_uri("only SQLite and folder stores can be read directly", "Give the address of its tracking server.")
    literal = uri.removeprefix("sqlite:///")
    is_database = literal != uri or uri.endswith((".db", ".sqlite"))
    decoded = unquote(literal.partition("?")[0]) if literal != uri else _local_path(uri)
    # SQLAlchemy decodes a path only since 2.1, and a store may have been moved to a folder with % in its name.
    for path in (folder / decoded, folder / literal):
        if path.is_file() if is_database else path.is_dir():
            return Database(path) if is_database else Folder(path)
    raise bad_uri(f"there is no MLflow store at {uri!r}", "Check the path, which is relative to the config.")


def _local_path(location: str) -> Path:
    """Where MLflow writes: it decodes %20 even in a plain path, but only a URI ends at # or ?."""
    if not location.startswith(("file:", "mlflow-artifacts:")):
        return Path(unquote(location))
    uri = urlsplit(location)
    share = f"//{uri.netloc}" if uri.scheme == "file" and uri.netloc and os.name == "nt" else ""
    return Path(url2pathname(share + uri.path))


@dataclass(frozen=True)
class LocalStore:
    path: Path

    def artifact(self, run: Logged, path: str, name: str) -> File:
        """The store records absolute paths, which a move or a copy outdates, so look beside it first."""
        if is_url(run.artifacts) and not run.artifacts.startswith(("file:", "mlflow-artifacts:")):
            uri = urlsplit(run.artifacts)
            return File(
                name, f"{uri.scheme}://{uri.netloc}{uri.path}/{quote(path) if is_http(run.artifacts) else path}"
            )
        recorded = _local_path(run.artifacts)
        roots = (self.path, self.path.parent, self.path.parent / "mlartifacts", self.path.parent / "mlruns")
        nearby = (root.joinpath(*recorded.parts[-depth:]) for depth in (3, 4, 5, 6) for root in roots)
        return File(name, str(next((folder for folder in nearby if folder.is_dir()), recorded) / path))


class Database(LocalStore):
    def experiments(self) -> dict[str, str]:
        query = "SELECT name, experiment_id FROM experiments WHERE lifecycle_stage = 'active'"
        if self._rows("SELECT 1 FROM pragma_table_info('experiments') WHERE name = 'workspace'"):
            rows = self._rows(f"{query} AND workspace = ?", self._workspace())
        else:
            rows = self._rows(query)
        return {name: str(number) for name, number in rows}

    def runs(self, experiment: str) -> list[Logged]:
        return self._runs_with("experiment_id", experiment)

    def run(self, id: str) -> Logged | None:
        return next(iter(self._runs_with("run_uuid", id)), None)

    def metrics(self, run: Logged) -> dict[str, float]:
        return dict(self._rows("SELECT key, value FROM latest_metrics WHERE run_uuid = ? AND NOT is_nan", run.id))

    def _workspace(self) -> str:
        """`mlflow.set_workspace` sets this variable too."""
        named = os.environ.get("MLFLOW_WORKSPACE", "").strip()
        known = [name for (name,) in self._rows("SELECT DISTINCT workspace FROM experiments ORDER BY 1")]
        if named and named not in known:
            fix = f"Unset MLFLOW_WORKSPACE, or set it to one of {listing(known)}."
            raise bad_uri(f"the store has no experiments in the workspace {named!r}", fix)
        return named or "default"

    def _runs_with(self, column: str, wanted: str) -> list[Logged]:
        where = f"WHERE {column} = ? AND lifecycle_stage = 'active'"
        # The runs come first: one that is seen to be finished has all its parameters in by then.
        rows = self._rows(
            f"SELECT run_uuid, name, status, start_time, end_time, artifact_uri FROM runs {where}", wanted
        )
        params: dict[str, dict[str, str]] = defaultdict(dict)
        tags: dict[str, dict[str, str]] = defaultdict(dict)
        for table, values in (("params", params), ("tags", tags)):
            query = f"SELECT run_uuid, key, value FROM {table} JOIN runs USING (run_uuid) {where}"
            for run, key, value in self._rows(query, wanted):
                values[run][key] = value
        return [
            Logged.tagged(
                tags[id],
                id=id,
                name=name,
                status=status,
                started=started,
                ended=ended,
                artifacts=uri,
                params=params[id],
            )
            for id, name, status, started, ended, uri in rows
        ]

    def _rows(self, query: str, *arguments: str) -> list[Any]:
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as connection:
                return connection.execute(query, arguments).fetchall()
        except sqlite3.Error as error:
            raise bad_uri(f"cannot read this as an MLflow store ({error})", "Check the path.") from None


class Folder(LocalStore):
    """It has no workspaces: MLflow keeps one set of names here, whichever is active."""

    def experiments(self) -> dict[str, str]:
        return {meta["name"]: folder.name for folder, meta in _active(self.path.iterdir()) if "name" in meta}

    def runs(self, experiment: str) -> list[Logged]:
        return list(_runs_in((self.path / experiment).glob("*")))

    def run(self, id: str) -> Logged | None:
        return next(_runs_in(experiment / id for experiment in self.path.iterdir()), None)

    def metrics(self, run: Logged) -> dict[str, float]:
        """Each has a file, with a line of time, value and step for each time that it was logged."""
        files = {name: text for own in self.path.glob(f"*/{run.id}/metrics") for name, text in _texts(own).items()}
        lines = {name: [line.split()[:3] for line in text.splitlines()] for name, text in files.items() if text.strip()}
        return {
            name: max((int(step), int(at), float(value)) for at, value, step in own)[2] for name, own in lines.items()
        }


def _runs_in(folders: Iterable[Path]) -> Iterator[Logged]:
    for folder, meta in _active(folders):
        if "status" in meta:
            yield Logged.tagged(
                _texts(folder / "tags"),
                id=folder.name,
                name=meta.get("run_name"),
                status=_STATUSES.get(meta["status"], meta["status"]),
                started=meta.get("start_time"),
                ended=meta.get("end_time"),
                artifacts=meta["artifact_uri"],
                params=_texts(folder / "params"),
            )


def _active(folders: Iterable[Path]) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in filter(os.path.isfile, (folder / "meta.yaml" for folder in folders)):
        meta = read_yaml(path.read_bytes(), f"{path.parent.name}/meta.yaml").data
        if isinstance(meta, dict) and meta.get("lifecycle_stage") != "deleted":
            yield path.parent, meta


def _texts(folder: Path) -> dict[str, str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in files}
