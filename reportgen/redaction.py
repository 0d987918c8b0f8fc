"""Telling secrets by their names and their looks, and taking them out of text."""

import re

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ALWAYS = re.compile(
    r"passw(or)?d|passphrase|secret(?!ar|ion|ory)|credential|apikey|accesskey|authorization|webhook"
    r"|(auth|access|api|hf)token|^(db|pg)pass"
)
_LAST_WORD = re.compile("token|pass|pwd?|auth|creds|dsn|sig|signature|cookie|bearer|jwt|pat|sas")
_QUALIFIER = re.compile(r"prod|production|dev|staging|test|ci|ro|rw|old|new|pem|base|b|\d+")
_KINDS_OF_KEY = re.compile(
    "api|access|private|account|client|license|subscription|signing|ssh|app|encryption|master|service|auth"
    "|ai|openai|anthropic|gemini|cohere|wandb|comet|neptune|hf|aws|azure|gcp|google|kaggle"
)
_HARMLESS_BEFORE = re.compile(  # kinds of a model's token, and of a filter's pass
    "pad|eos|bos|unk|sep|cls|class|pooling|special|mask|stop|start|end|per|max|min|num|n|use"
    "|low|high|band|multi|single|one|two|first|second|forward|backward"
)

# The bounds keep the time linear on long text.
_URL_SECRETS = re.compile(
    r"(?<=://)(?<!abfs://)(?<!abfss://)(?<!wasb://)(?<!wasbs://)(?:[^/\s]{1,512}|[^/\s:]{1,128}:(?!\d+/)[^\s@]{1,512})@"
    r"|(?P<url>://[^\s?]{1,2048})\?\S*[^\s:]"
)
_NAME = re.compile(
    r"""(?<![\w.-])(?:(?P<flag>--[\w.-]+)['",]* +|(?P<name>[\w.-]+)(?:['"]?, ['"]?value)?['"]?(?: *= *|: *(?![/:])))"""
)
_VALUE = r"""'[^']*'|"[^"]*"|[{\[].*|(?:Bearer |Basic |Token )?[^\s,;&%s]+"""
_IN_TEXT, _IN_PATH = re.compile(_VALUE % "", re.S), re.compile(_VALUE % "/", re.S)
_NO_SECRET = re.compile(r"\$\{.*|\(hidden\).*|(\d{1,3}|true|false|none|null)(\.[a-z]+)*\)?", re.I | re.S)
_WELL_KNOWN = re.compile(
    r"(?<![\w-])(?:Bearer\s+[\w.~+/=-]{8,}|(?:sk|xox[abp])-(?=[\w-]{0,99}[^\W_]{16})[\w-]{20,}|(?:hf|gh[pousr])_\w{30,}"
    r"|A[KS]IA[A-Z\d]{16}\b|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+|\w+:[^\s:@]{1,512}(?=@(?:tcp|unix)\())"
    r"|(?<=hooks\.slack\.com/)\S+|(?<=/api/webhooks/)\S+|(?<=:thin:)[^\s@]{1,512}(?=@)"
)
HIDDEN = "(hidden)"


def is_secret_name(name: str) -> bool:
    """`dbPassword` and `hub.token` are. `max_tokens`, `tokenizer`, `pad_token` and `sort_key` are not."""
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    while len(words) > 1 and _QUALIFIER.fullmatch(words[-1]):
        words.pop()
    before, last = ["", *words][-2:]
    if last == "key":
        return bool(_KINDS_OF_KEY.fullmatch(before)) or "secret" in words or name.isupper()
    is_last = _LAST_WORD.fullmatch(last) and not _HARMLESS_BEFORE.fullmatch(before)
    return bool(is_last or _ALWAYS.search("".join(words)))


def is_secret(name: str, value: object) -> bool:
    """Whether a parameter is one, by any part of its name. A switch or a count is none, whatever it is called."""
    return any(map(is_secret_name, re.split(r"\.|__", name))) and not _NO_SECRET.fullmatch(str(value))


def without_credentials(text: str) -> str:
    """With no user, password or query in any URL."""
    while (bare := _URL_SECRETS.sub(lambda found: found["url"] or "", text)) != text:
        text = bare
    return text


def redacted(text: str, is_path: bool = False) -> str:
    """Also without what is assigned to a secret's name, as in a connection string, or looks like a service's key."""
    text, kept, start = without_credentials(text), [], 0
    for name in _NAME.finditer(text):
        if name.start() >= start and is_secret_name(name["flag"] or name["name"]):
            value = (_IN_PATH if is_path else _IN_TEXT).match(text, name.end())
            if value and not _NO_SECRET.fullmatch(value[0]):
                kept += [text[start : name.end()], HIDDEN]
                start = value.end()
    return _WELL_KNOWN.sub(HIDDEN, "".join([*kept, text[start:]]))
