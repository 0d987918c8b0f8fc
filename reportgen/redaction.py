"""Telling secrets by their names and their looks, and taking them out of text."""

import re

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ALWAYS = re.compile(
    r"passw(or)?d|passphrase|secret|credential|apikey|accesskey|authorization|webhook|(auth|access|api|hf)token"
)
_LAST_WORD = {
    "token",
    "pass",
    "pwd",
    "auth",
    "creds",
    "dsn",
    "sig",
    "signature",
    "cookie",
    "bearer",
    "jwt",
    "pat",
    "sas",
}
_KINDS_OF_KEY = {"api", "access", "private", "account", "client", "license", "subscription", "signing", "ssh", "app"}
_KINDS_OF_WORD = {
    "pad",
    "eos",
    "bos",
    "unk",
    "sep",
    "cls",
    "mask",
    "stop",
    "start",
    "end",
    "per",
    "max",
    "min",
    "num",
    "n",
}
_FILTERS = {"low", "high", "band", "multi", "single", "one", "two", "first", "second", "forward", "backward"}

_URL_SECRETS = re.compile(r"(?<=://)(?:[^/\s]+|[^/\s:]+:(?!\d+/)[^\s@]+)@|(?P<url>://[^\s?]+)\?\S*[^\s:]")
_NAME = re.compile(r"""(?<![\w.-])(?:(?P<flag>--[\w.-]+) +|(?P<name>[\w.-]+)['"]?(?: *= *|: +|(?<=['"]):))""")
_VALUE = re.compile(r"""'[^']*'|"[^"]*"|[{\[].*|(?:Bearer |Basic )?[^\s,;&/]+""", re.S)
_WELL_KNOWN = re.compile(
    r"\b(?:Bearer\s+[\w.~+/=-]{8,}|(?:sk|xox[abp])-[\w-]{20,}|(?:hf|gh[pousr])_\w{30,}|A[KS]IA[A-Z\d]{16}\b"
    r"|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)|(?<=hooks\.slack\.com/)\S+|(?<=/api/webhooks/)\S+"
)
HIDDEN = "(hidden)"


def is_secret_name(name: str) -> bool:
    """`dbPassword` and `hub.token` are. `max_tokens`, `tokenizer`, `pad_token` and `sort_key` are not."""
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    before, last = ["", *words][-2:]
    if last == "key":
        return before in _KINDS_OF_KEY or "secret" in words or name.isupper()
    is_last = last in _LAST_WORD and before not in _KINDS_OF_WORD | _FILTERS
    return is_last or bool(_ALWAYS.search("".join(words)) and not re.search(r"secretar", name, re.I))


def without_credentials(text: str) -> str:
    """With no user, password or query in any URL."""
    while (bare := _URL_SECRETS.sub(lambda found: found["url"] or "", text)) != text:
        text = bare
    return text


def redacted(text: str) -> str:
    """Also without what is assigned to a secret's name, as in a connection string, or looks like a service's key."""
    text, kept, start = without_credentials(text), [], 0
    for name in _NAME.finditer(text):
        value = _VALUE.match(text, name.end())
        if name.start() >= start and value and is_secret_name(name["flag"] or name["name"]) and value[0][:2] != "${":
            kept += [text[start : name.end()], HIDDEN]
            start = value.end()
    return _WELL_KNOWN.sub(HIDDEN, "".join([*kept, text[start:]]))
