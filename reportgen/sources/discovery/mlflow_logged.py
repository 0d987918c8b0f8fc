"""What every kind of MLflow store tells of its runs."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, Self

from reportgen.errors import ConfigError
from reportgen.sources.files import File


class Logged(NamedTuple):
    """A run that has not been deleted."""

    id: str
    name: str
    status: str
    started: int
    ended: int  # both in milliseconds
    artifacts: str
    parent: str | None
    params: dict[str, str]
    is_autologged: bool = False  # MLflow made the run itself, as it does for each candidate of a search
    metrics: Mapping[str, float] = {}  # if they came with it; a local store reads them only when asked

    @classmethod
    def tagged(
        cls,
        tags: Mapping[str, str],
        *,
        id: str,
        name: str | None,
        status: str,
        started: int | str | None,
        ended: int | str | None,
        artifacts: str,
        params: Mapping[str, str],
    ) -> Self:
        return cls(
            id=id,
            name=name or tags.get("mlflow.runName", ""),
            status=status,
            started=int(started or 0),
            ended=int(ended or started or 0),
            artifacts=artifacts,
            parent=tags.get("mlflow.parentRunId") or None,
            params=dict(sorted(params.items())),
            is_autologged="mlflow.autologging" in tags,
        )

    @property
    def is_finished(self) -> bool:
        return self.status == "FINISHED"


class Store(Protocol):
    def experiments(self) -> dict[str, str]:
        """Each one's id, by its name."""

    def runs(self, experiment: str) -> list[Logged]: ...

    def run(self, id: str) -> Logged | None:
        """A run of any experiment, unless it has been deleted."""

    def metrics(self, run: Logged) -> Mapping[str, float]:
        """The last value of each."""

    def artifact(self, run: Logged, path: str, name: str) -> File: ...


def bad_uri(cause: str, fix: str) -> ConfigError:
    return ConfigError(("mlflow", "uri"), cause, fix)
