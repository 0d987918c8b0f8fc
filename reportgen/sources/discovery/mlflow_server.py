"""A tracking server, reached through MLflow's client."""

import os
import posixpath
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from reportgen.errors import InputError
from reportgen.extras import imported
from reportgen.results.provenance import Input
from reportgen.sources.discovery.mlflow_logged import Logged, bad_uri
from reportgen.sources.files import File, Read
from reportgen.sources.storage import Stamp, is_http
from reportgen.sources.tables.table import Needs

_DOWN = (500, 502, 503, 504)  # unlike 429, which a server sends when it is up but busy


def _server_failed(problem: str) -> InputError:
    return bad_uri(f"the tracking server failed ({problem})", "Check that it is up.")


@dataclass
class Server:
    uri: str
    _is_down: bool = False  # remembered, or each run of a sweep would wait to find it out

    def experiments(self) -> dict[str, str]:
        return {experiment.name: experiment.experiment_id for experiment in self._all_pages("search_experiments")}

    def runs(self, experiment: str) -> list[Logged]:
        return [_logged(run) for run in self._all_pages("search_runs", [experiment])]

    def run(self, id: str) -> Logged | None:
        with self.client(_server_failed) as client:
            try:
                run = client.get_run(id)
            except imported("mlflow", "mlflow").MlflowException as error:
                if error.error_code == "RESOURCE_DOES_NOT_EXIST":
                    return None
                raise
        return _logged(run) if run.info.lifecycle_stage == "active" else None

    def metrics(self, run: Logged) -> Mapping[str, float]:
        return run.metrics

    def artifact(self, run: Logged, path: str, name: str) -> File:
        return Download(name, f"{run.id}/{posixpath.normpath(path)}", server=self, ended=run.ended / 1000)

    @contextmanager
    def client(self, error_for: Callable[[str], InputError]) -> Iterator[Any]:
        mlflow = imported("mlflow", "mlflow")
        self._is_down = self._is_down or (is_http(self.uri) and not _answers(self.uri))
        if self._is_down:
            raise _server_failed("it does not answer")
        try:
            yield mlflow.MlflowClient(self.uri)
        except (mlflow.MlflowException, OSError) as error:  # its text may hold the address, with a password
            raise error_for(getattr(error, "error_code", type(error).__name__).lower().replace("_", " ")) from None

    def _all_pages(self, search: str, *arguments: Any) -> Iterator[Any]:
        with self.client(_server_failed) as client:
            page = getattr(client, search)(*arguments)
            yield from page
            while page.token:
                page = getattr(client, search)(*arguments, page_token=page.token)
                yield from page


def _answers(uri: str) -> bool:
    """The client retries for minutes, which suits a busy server but not a dead one. This gives up within 40 s."""
    from mlflow import MlflowException
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    request: Callable[..., Any] = http_request
    credentials: Callable[[str], Any] = get_default_host_creds
    try:
        request(
            credentials(uri),
            "/api/2.0/mlflow/experiments/search",
            "POST",
            json={"max_results": 1},
            timeout=8,
            max_retries=3,
            backoff_factor=1,
            backoff_jitter=0,
            retry_codes=_DOWN,
            respect_retry_after_header=False,
        )
    except (MlflowException, OSError):
        return False
    return True


def _logged(run: Any) -> Logged:
    return Logged.tagged(
        run.data.tags,
        id=run.info.run_id,
        name=run.info.run_name,
        status=run.info.status,
        started=run.info.start_time,
        ended=run.info.end_time,
        artifacts="",
        params=run.data.params,
    )._replace(metrics=run.data.metrics)


@dataclass(frozen=True, kw_only=True)
class Download(File):
    """A file or a folder of parts, read from a scratch copy. Its location is a run's id and the artifact's path."""

    server: Server = field(compare=False)
    ended: float

    def exists(self) -> bool:
        return self._entry() is not None

    def is_folder(self) -> bool:
        return (entry := self._entry()) is not None and entry.is_dir

    def stamp(self) -> Stamp:
        return Stamp(self.ended, 0, None)

    def modified(self) -> float | None:
        return self.ended or None

    def content(self) -> bytes:
        with self._copy() as copy:
            return copy.content()

    def parts(self) -> list[str]:
        with self._copy() as copy:
            return copy.parts()

    def read(self, needs: Needs) -> Read:
        with self._copy() as copy:
            return copy.read(needs)

    def hashed(self) -> list[Input]:
        with self._copy() as copy:
            return copy.hashed()

    def _entry(self) -> Any:
        """What the listing of its folder says of it, or None."""
        run, path = self.location.split("/", 1)
        with self.server.client(self._error) as client:
            entries = client.list_artifacts(run, posixpath.dirname(path) or None)
        return next((entry for entry in entries if entry.path == path), None)

    @contextmanager
    def _copy(self) -> Iterator[File]:
        run, path = self.location.split("/", 1)
        with tempfile.TemporaryDirectory() as scratch:
            with self.server.client(self._error) as client, _NO_PROGRESS_BAR:
                location = client.download_artifacts(run, path, scratch)
            yield File(self.name, location, self.form)

    def _error(self, problem: str) -> InputError:
        return InputError(self.name, f"cannot download the artifact ({problem})", "Check `artifact`.")


class _DefaultVariable:
    """Gives an unset environment variable a value for as long as any thread is in the block."""

    def __init__(self, name: str, value: str) -> None:
        self._name, self._value = name, value
        self._lock, self._inside, self._was_unset = Lock(), 0, False

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._was_unset = self._name not in os.environ
                os.environ.setdefault(self._name, self._value)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside and self._was_unset:
                os.environ.pop(self._name, None)


_NO_PROGRESS_BAR = _DefaultVariable("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")  # it has no other switch
