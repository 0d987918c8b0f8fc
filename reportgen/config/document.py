"""YAML as plain data, with the line of every key.

Scalars stay text, and each key's type decides what they mean. That spares users YAML's guesses, in which
`no` is false, `1e-3` is text and `1.10` is 1.1.
"""

from dataclasses import dataclass, field
from typing import Any

import yaml

from reportgen.errors import InputError, KeyPath


@dataclass
class Document:
    name: str
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)


def parse_yaml(text: str, name: str) -> Document:
    document = Document(name)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise _syntax_error(error, name) from None
    if root is not None:
        document.data = _plain(root, (), document)
    return document


def _plain(node: yaml.Node, key: KeyPath, document: Document) -> Any:
    document.lines.setdefault(key, node.start_mark.line + 1)
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*key, index), document) for index, item in enumerate(node.value)]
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
                merged = _plain(source, key, document) | merged
        elif name.value in own:
            raise InputError(place, f"the key {name.value!r} is given twice", "Remove one of them.")
        else:
            document.lines[*key, name.value] = line
            own[name.value] = _plain(value, (*key, name.value), document)
    return merged | own


def _syntax_error(error: yaml.YAMLError, name: str) -> InputError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return InputError(name, "this is not a text file", "Save it as UTF-8 YAML.")
    if "\\t" in (error.problem or ""):
        fix = "Indent with spaces, not tabs."
    elif "double-quoted" in (error.context or ""):
        fix = "Write paths with / or put them in single quotes."
    else:
        fix = "Check the indentation, and put quotes round values that hold {, }, : or #."
    return InputError(f"{name}:{error.problem_mark.line + 1}", f"not valid YAML ({error.problem})", fix)
