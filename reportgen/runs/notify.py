"""Telling people, through Apprise."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.config.scheduling import Notify
from reportgen.errors import ConfigError, ReportgenError
from reportgen.extras import imported
from reportgen.runs.publish import replace_files, writing_in


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    exit_code: int
    attachment: Path | None = None
    action: str = ""
    usual_action: str = ""  # with exit 0, it is no news on a first run

    @property
    def state(self) -> str:
        return f"{self.exit_code}\n{self.action}"


def notify_services(notify: Notify) -> list[Any]:
    """Checked before the run, so that a mistyped URL does not wait for the night when it is needed."""
    apprise = imported("apprise", "notify")
    logging.getLogger("apprise").disabled = True  # it would log the URLs
    services = [apprise.Apprise.instantiate(url, suppress_exceptions=True) for url in notify.urls]
    if None in services:
        fix = "Use one such as mailtos://user:password@host or json://host/path."
        raise ConfigError(("notify", "urls", services.index(None)), "Apprise does not know this URL", fix)
    return services


def deliver(message: Message, when: str, services: Sequence[Any], folder: Path) -> None:
    """`folder` remembers what people last heard, for `when: change`."""
    memory, heard = folder / ".notified", None
    with suppress(OSError, UnicodeError):
        heard = memory.read_text("utf-8")
    is_news = message.state != (heard or replace(message, exit_code=0, action=message.usual_action).state)
    due = services if {"always": True, "failure": message.exit_code != 0, "change": is_news}[when] else []
    failed = [f"{at} ({service.service_name})" for at, service in enumerate(due, 1) if not _sent(message, service)]
    if when == "change" and (state := "undelivered" if failed else message.state) != heard:
        with writing_in([folder]):
            replace_files({memory: state.encode()})  # so that news which did not arrive is followed up
    if failed:
        raise ReportgenError(f"Delivery failed for notify URL {', '.join(failed)}.")


def _sent(message: Message, service: Any) -> bool:
    attach = str(message.attachment) if message.attachment and service.attachment_support else None
    sender = imported("apprise", "notify").Apprise(service)
    kind = "success" if message.exit_code == 0 else "failure"
    # As plain text, which Apprise escapes for each service, so that a user's words stay words.
    return bool(sender.notify(message.body, " ".join(message.title.split()), kind, body_format="text", attach=attach))
