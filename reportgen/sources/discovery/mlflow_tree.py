"""Nested MLflow runs: which of them are settings, and what their parents pass down."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from reportgen.errors import ConfigError, listing
from reportgen.sources.discovery.mlflow_logged import Logged, Store


class RunTree:
    """An experiment's runs, newest first, and their ancestors, which may be in other experiments."""

    def __init__(self, store: Store, experiment: str) -> None:
        self._runs = sorted(store.runs(experiment), key=_age, reverse=True)
        by_id, elsewhere = {run.id: run for run in self._runs}, cache(store.run)
        self._ancestors = {run.id: _ancestors(run, lambda id: by_id.get(id) or elsewhere(id)) for run in self._runs}
        self._descendants: dict[str, list[Logged]] = defaultdict(list)
        for run in self._runs:
            for ancestor in self._ancestors[run.id]:
                self._descendants[ancestor.id].append(run)

    def params(self, run: Logged) -> dict[str, str]:
        """Its own and its ancestors'. The nearest run that has a name gives its value."""
        line = [*reversed(self._ancestors[run.id]), run]
        return {name: value for member in line for name, value in member.params.items()}

    def sweeps(self, parent: str) -> list[Logged]:
        """The parents of this name, from the newest back to the first that finished."""
        by_id = {ancestor.id: ancestor for line in self._ancestors.values() for ancestor in line}
        parents = sorted(by_id.values(), key=_age, reverse=True)
        tops = [run for run in parents if run.parent is None] if parent == "latest" else []
        named = [run for run in parents if parent in (run.name, run.id)] or tops
        if not named:
            names = listing(dict.fromkeys(run.name for run in parents)) or "none"
            raise ConfigError(("mlflow", "parent"), f"no parent run is named {parent!r}", f"The parents are: {names}.")
        return named[: next((at for at, run in enumerate(named) if run.is_finished), 0) + 1]

    def settings(self, sweeps: list[Logged], has_artifact: Callable[[Logged], bool]) -> list[Logged]:
        """The runs that ought to hold predictions, within these sweeps if there are any.

        They are the leaves, less a search's candidates, but a parent that alone has the artifact stands for its family.
        """
        within = {run.id for sweep in sweeps for run in (sweep, *self._descendants[sweep.id])}
        runs = [run for run in self._runs if not sweeps or run.id in within]
        # Asking a remote store is slow, so an ordinary leaf is not asked: reading it will tell.
        runs = [run for run in runs if not (run.is_autologged and run.parent) or has_artifact(run)]
        parents = {ancestor.id for run in runs for ancestor in self._ancestors[run.id]}
        holders = {
            run.id
            for run in runs
            if run.id in parents and has_artifact(run) and not any(map(has_artifact, self._descendants[run.id]))
        }
        left_out = (parents - holders) | {run.id for holder in holders for run in self._descendants[holder]}
        return [run for run in runs if run.id not in left_out]

    def why_skipped(self, run: Logged, excused: Logged | None) -> str | None:
        """A sweep that was cut short, or is under way, lacks settings that might have won."""
        if not run.is_finished:
            return f"the run did not finish ({run.status.lower()})"
        line = [run, *self._ancestors[run.id]]
        if line[-1].parent not in (None, *(member.id for member in line)):
            return "its parent run was deleted"
        for member in line:
            if excused and member.id == excused.id:
                break
            if not member.is_finished:
                return f"its parent run {member.name or member.id!r} did not finish ({member.status.lower()})"
        return None


def _age(run: Logged) -> tuple[int, str]:
    return run.started, run.id


def _ancestors(run: Logged, find: Callable[[str], Logged | None]) -> list[Logged]:
    """Nearest first. A parent is only a tag, so it may be gone, or lead round in a circle."""
    line = {run.id: run}
    while run.parent and run.parent not in line and (parent := find(run.parent)):
        line[parent.id] = run = parent
    return list(line.values())[1:]
