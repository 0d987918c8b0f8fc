"""YAML as plain data, with the line of every key.

Scalars stay text, and each key's type decides what they mean. That spares users YAML's guesses, in which
`no` is false, `1e-3` is text and `1.10` is 1.1.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from reportgen.decoding import decode
from reportgen.errors import InputError, KeyPath

LARGEST, DEEPEST, MOST_VALUES = 1_000_000, 50, 300_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class Document:
    name: str
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    size: float = 0  # with aliases written out, in values; a long text counts as many


def read_yaml(data: bytes, name: str) -> Document:
    if len(data) > LARGEST:
        raise InputError(name, "this is larger than the limit of 1 MB", "Use ranges or `auto` in place of long lists.")
    return parse_yaml(decode(data), name)


def parse_yaml(text: str, name: str) -> Document:
    document = Document(name)
    text = re.sub(r"(?m)^[ \t]+$", "", text.rstrip("\x1a"))  # a tab on an empty line is no fault
    text = text.replace(":\xa0", ": ")  # as pasting from a web page leaves it
    try:
        _refuse_deep_nesting(text, name)
        root = yaml.compose(text, _LOADER)
    except yaml.YAMLError as error:
        raise _syntax_error(error, name, text) from None
    if root is not None:
        document.data = _plain(root, (), document)
    return document


def _refuse_deep_nesting(text: str, name: str) -> None:
    """Looks before composing, which recurses without limit."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise InputError(name, f"this is nested deeper than the limit of {DEEPEST}", "Check its brackets.")


def _plain(node: yaml.Node, key: KeyPath, document: Document, depth: int = 0) -> Any:
    document.size += 1 + len(node.value) / 50
    if depth > DEEPEST or document.size > MOST_VALUES:
        cause = f"with its aliases written out, this passes the limit of {MOST_VALUES:,} values or {DEEPEST} levels"
        raise InputError(document.name, cause, "Use fewer aliases.")
    document.lines.setdefault(key, node.start_mark.line + 1)
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*key, index), document, depth + 1) for index, item in enumerate(node.value)]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for name, value in node.value:
        line = name.start_mark.line + 1
        place = f"{document.name}:{line}"
        if not isinstance(name, yaml.ScalarNode):
            raise InputError(place, "a key must be plain text", 'Put quotes round a value like "{{name}}".')
        if name.tag.endswith(":merge"):
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if not isinstance(source, yaml.MappingNode):
                    raise InputError(place, "only a mapping can be merged with <<", "Give it a mapping.")
                merged = _plain(source, key, document, depth + 1) | merged
        elif name.value in own:
            raise InputError(place, f"the key {name.value!r} is given twice", "Remove one of them.")
        else:
            document.lines[*key, name.value] = line
            own[name.value] = _plain(value, (*key, name.value), document, depth + 1)
    return merged | own


def _syntax_error(error: yaml.YAMLError, name: str, text: str) -> InputError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return InputError(name, "this is not a text file", "Save it as UTF-8 YAML.")
    if "\t" in "".join(text.splitlines()[error.problem_mark.line :][:1]):
        fix = "Indent with spaces, not tabs."
    elif "quoted scalar" in (error.context or ""):
        fix = "Write paths with / or put them in single quotes."
    else:
        fix = "Check the indentation, and put quotes round values that hold {, }, : or #."
    return InputError(f"{name}:{error.problem_mark.line + 1}", f"not valid YAML ({error.problem})", fix)
