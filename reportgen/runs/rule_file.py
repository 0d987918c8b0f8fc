"""The output's own rule.json: the new rule after ship, the rule in use after keep, and none after hold."""

from collections.abc import Iterable
from pathlib import Path

from reportgen.config.model import Config
from reportgen.deploy.rule import RULE_FILE
from reportgen.errors import ConfigError
from reportgen.report.document import Report
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.storage import is_url


def rule_file(report: Report) -> dict[str, bytes | None]:
    """None removes what an earlier run left."""
    if report.decision is None:
        return {}
    return {RULE_FILE: report.decision.rule.to_json() if report.decision.rule else None}


def refuse_own_rule(config: Config, folder: Path, outputs: Iterable[str | Path | None]) -> None:
    """A run rewrites its own rule.json, which therefore says nothing of what was deployed."""

    def place(location: str) -> object:
        location = normal_path(location.removeprefix("file://"))
        return location if is_url(location) else (folder / location).resolve()

    if config.baseline and config.baseline.rule:
        own = [place(f"{output}/{RULE_FILE}") for output in outputs if output]
        if place(config.baseline.rule) in own:
            cause = f"this is the report’s own {RULE_FILE}, which each run rewrites whatever was deployed"
            raise ConfigError(
                ("baseline",), cause, f"Copy it when you deploy, as to deployed/{RULE_FILE}, and name the copy."
            )
