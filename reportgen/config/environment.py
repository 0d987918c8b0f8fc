"""${VAR} in a config, and keeping what it stands for out of sight."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import ConfigError, KeyPath

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASS|PWD|KEY|AUTH(?!OR)|CRED|PRIVATE|HOOK|DSN", re.IGNORECASE)
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]+@|(?P<url>://[^\s?]+)\?\S*[^\s:]")
_SHORTEST_SECRET = 5  # hiding anything shorter would garble messages


@dataclass
class Variables:
    """The environment variables that a config has used."""

    used: dict[str, str] = field(default_factory=dict, repr=False)

    def expanded(self, data: Any, key: KeyPath = ()) -> Any:
        if isinstance(data, dict):
            return {name: self.expanded(value, (*key, name)) for name, value in data.items()}
        if isinstance(data, list):
            return [self.expanded(item, (*key, index)) for index, item in enumerate(data)]
        return _VARIABLE.sub(lambda found: self._value(found, key), data) if isinstance(data, str) else data

    def _value(self, found: re.Match[str], key: KeyPath) -> str:
        escaped, name = found.groups()
        if escaped:
            return found[0][1:]
        if not os.environ.get(name):
            fix = f"Set it where reportgen runs, or write $${{{name}}} for the text itself."
            raise ConfigError(key, f"the environment variable {name} is not set", fix)
        self.used[name] = os.environ[name]
        is_printed = str(key[0]).lower() in ("title", "notes")
        is_secret = _SECRET_NAME.search(name) or "://" in self.used[name]
        return found[0] if is_printed and is_secret else self.used[name]

    def hidden(self, text: str) -> str:
        """Text that is safe to show: each variable by its name, and no password or query in a URL."""
        for name, value in sorted(self.used.items(), key=lambda item: -len(item[1])):
            if len(value.rstrip("/")) >= _SHORTEST_SECRET:
                text = text.replace(value.rstrip("/"), f"${{{name}}}")
        return without_credentials(text)


def without_credentials(text: str) -> str:
    while (bare := _URL_SECRETS.sub(lambda found: found["url"] or "", text)) != text:
        text = bare
    return text
