"""${VAR} in a config, and keeping what it stands for out of sight."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from reportgen.errors import ConfigError, KeyPath
from reportgen.redaction import is_secret_name, redacted, without_credentials

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")
_MAY_BE_SECRET = re.compile(r"TOKEN|SECRET|PASS|PWD|KEY|AUTH(?!OR)|CRED|PRIVATE|HOOK|DSN", re.IGNORECASE)
_SHORTEST_SECRET = 5  # hiding anything shorter would garble messages
_ONLY_SHOWN = {"title", "notes", "name"}
_ADDRESSES = {
    "path", "recorded", "labels_from", "params_from", "uri", "experiment", "artifact", "parent", "baseline", "rule",
    "notify", "urls", "publish",
}  # fmt: skip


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
        """A secret goes only into an address. Where text is only shown it stays a name, and elsewhere it is refused."""
        escaped, name = found.groups()
        if escaped:
            return found[0][1:]
        if not (value := os.environ.get(name)):
            fix = f"Set it where reportgen runs, or write $${{{name}}} for the text itself."
            raise ConfigError(key, f"the environment variable {name} is not set", fix)
        self.used[name] = value
        names = [part.strip().lower() for part in key if isinstance(part, str)]
        last = "" if {"grid", "among", "params", "classes", "thresholds"} & set(names) else names[-1]
        is_secret = _is_secret(name, value)
        if last in _ONLY_SHOWN and (is_secret or _MAY_BE_SECRET.search(name) or "://" in value):
            return found[0]
        if is_secret and last not in _ADDRESSES:
            cause = f"${{{name}}} looks like a secret, and the report would show it here"
            raise ConfigError(key, cause, "If it is no secret, give the variable another name.")
        return value

    def hidden(self, text: str) -> str:
        """An address or a message that is safe to show: each variable by its name, and no password or query."""
        return without_credentials(_by_name(text, self.used))

    def cleaned(self, text: str) -> str:
        """Text from the data that is safe to show. Variables that are no secret keep their values."""
        return redacted(_by_name(text, {name: value for name, value in self.used.items() if _is_secret(name, value)}))


def _is_secret(name: str, value: str) -> bool:
    is_a_key_of_data = re.search(r"(^|_)(LABEL|SCORE|ID|COLUMN|COL|SORT|GROUP|JOIN)_KEY$", name) or name == "PWD"
    return (is_secret_name(name) and not is_a_key_of_data) or redacted(value) != value


def _by_name(text: str, variables: dict[str, str]) -> str:
    for name, value in sorted(variables.items(), key=lambda item: -len(item[1])):
        bare = value.strip().rstrip("/")
        for spelt in dict.fromkeys([bare, posixpath.normpath(bare.replace("\\", "/")), quote(bare), repr(bare)[1:-1]]):
            if len(spelt) >= _SHORTEST_SECRET:
                text = text.replace(spelt, f"${{{name}}}")
    return text
