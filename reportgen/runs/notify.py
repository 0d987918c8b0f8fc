"""Telling people, through Apprise."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from reportgen.config.load import Origin
from reportgen.config.section import as_list, as_word
from reportgen.errors import ConfigError, ReportgenError
from reportgen.extras import imported
from reportgen.runs.inputs import NOTIFIED
from reportgen.runs.writing import replace_files
from reportgen.wording import shortened

_LONGEST_TITLE = 120  # some services count it against the body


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


@dataclass(frozen=True)
class Audience:
    """Whoever can be reached. One bad URL, or any other fault in the config, does not keep the rest from hearing."""

    services: dict[int, Any]  # by their place among the URLs
    unknown: list[int]
    when: str

    @classmethod
    def of(cls, origin: Origin) -> Self:
        given, services, when = origin.as_typed("notify"), {}, "always"
        for at, url in enumerate(as_list(given.get("urls") or [])):
            with suppress(ConfigError):  # the config's own check will tell of it
                services[at] = _service(str(origin.variables.expanded(url, ("notify", "urls"))))
        with suppress(ConfigError):
            when = str(as_word(origin.variables.expanded(given.get("when") or when, ("notify", "when"))))
        known = {at: service for at, service in services.items() if service is not None}
        return cls(known, [at for at in services if at not in known], when)

    def require_known(self) -> None:
        """Before the run, so that a mistyped URL does not wait for the night when it is needed."""
        if self.unknown:
            fix = "Use one such as mailtos://user:password@host or json://host/path."
            raise ConfigError(("notify", "urls", self.unknown[0]), "Apprise does not know this URL", fix)

    def tell(self, message: Message, folder: Path) -> None:
        """`folder` remembers what people last heard, for `when: change`."""
        memory, heard = folder / NOTIFIED, None
        with suppress(OSError, UnicodeError):
            heard = memory.read_text("utf-8")
        is_news = message.state != (heard or replace(message, exit_code=0, action=message.usual_action).state)
        is_due = is_news if self.when == "change" else message.exit_code != 0 or self.when != "failure"
        due = self.services if is_due else {}
        failed = [f"{at + 1} ({service.service_name})" for at, service in due.items() if not _sent(message, service)]
        if self.when == "change" and self.services and (state := "undelivered" if failed else message.state) != heard:
            with suppress(OSError):  # then the news is told again, which is the safe side
                folder.mkdir(parents=True, exist_ok=True)
                replace_files({memory: state.encode()})  # so that news which did not arrive is followed up
        if failed:
            raise ReportgenError(f"Delivery failed for notify URL {', '.join(failed)}.")


def _service(url: str) -> Any:
    apprise = imported("apprise", "notify")
    logging.getLogger("apprise").disabled = True  # it would log the URLs
    service = apprise.Apprise.instantiate(url, suppress_exceptions=True)
    if service is not None and "overflow=" not in url:  # left to itself, it sends more than a service accepts
        service.overflow_mode = apprise.OverflowMode.TRUNCATE
    return service


def _sent(message: Message, service: Any) -> bool:
    attach = str(message.attachment) if message.attachment and service.attachment_support else None
    sender = imported("apprise", "notify").Apprise(service)
    kind = "success" if message.exit_code == 0 else "failure"
    # As plain text, which Apprise escapes for each service, so that a user's words stay words.
    title = shortened(" ".join(message.title.split()), _LONGEST_TITLE)
    return bool(sender.notify(message.body, title, kind, body_format="text", attach=attach))
