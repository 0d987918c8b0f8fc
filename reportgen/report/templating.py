"""Jinja2, with the user's own blocks and styles laid over the built-in ones."""

import hashlib
import re
import traceback
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    Template,
    TemplateSyntaxError,
)
from markupsafe import Markup, escape

from reportgen.errors import InputError, suggestion
from reportgen.report.parts import CODE
from reportgen.wording import joints

BUILT_IN = Path(str(files("reportgen.templates")))
_BASE, _OWN = "base.html", "own"


class _OwnLoader(FileSystemLoader):
    """A report.html need not say that it extends the base."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, file, is_current = super().get_source(environment, template)
        if template == "report.html":
            source = f'{{% extends "{_BASE}" %}} ' + re.sub(r"\{%-?\s*extends\b.*?%\}", "", source)
        return source, file, is_current


def rendered(context: Mapping[str, Any], folder: Path, own: str | None) -> str:
    """`own` is the user's folder of templates, relative to `folder`."""
    if own is None:
        return _built_in().get_template(_BASE).render(context)
    root = (folder / own).resolve()
    if not any((root / name).is_file() for name in ("report.html", "style.css")):
        raise InputError(
            own, "no report.html or style.css here", "Check `output.templates`, which is relative to the config."
        )
    environment = _environment(_OwnLoader(root, encoding="utf-8-sig"))
    try:
        template = environment.select_template([f"{_OWN}/report.html", _BASE])
        _require_known_blocks(template, environment.get_template(_BASE), root, own)
        return template.render(context)
    except InputError:
        raise
    except Exception as error:  # a template can raise anything
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, TemplateSyntaxError):
            frames.append((error.filename or "", error.lineno))
        places = [
            f"{Path(own, Path(file).relative_to(root))}:{line}"
            for file, line in frames
            if Path(file).is_relative_to(root)
        ]
        cause = getattr(error, "message", None) or f"{type(error).__name__}: {error}"
        raise InputError([own, *places][-1], cause.rstrip("."), "Mend the template.") from None


def _require_known_blocks(template: Template, base: Template, root: Path, own: str) -> None:
    """Jinja would pass over a misspelt block in silence."""
    if unknown := template.blocks.keys() - base.blocks.keys():
        name = min(unknown)
        lines = (root / "report.html").read_text("utf-8").splitlines()
        line = next((number for number, text in enumerate(lines, 1) if re.search(rf"block\s+{name}\b", text)), 1)
        raise InputError(
            f"{Path(own, 'report.html')}:{line}", f"there is no block {name!r}", suggestion(name, base.blocks)
        )


@cache
def _built_in() -> Environment:
    return _environment()


def _environment(own: FileSystemLoader | None = None) -> Environment:
    loaders = [FileSystemLoader(BUILT_IN), *([PrefixLoader({_OWN: own}), own] if own else [])]
    environment = Environment(
        loader=ChoiceLoader(loaders), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = (BUILT_IN / "explore.js").read_text("utf-8")
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"prose": _prose, "jointed": _jointed, "data_url": _data_url}
    environment.globals |= {
        "font": lambda name: _data_url((BUILT_IN / "fonts" / name).read_bytes(), "font/ttf"),
        "script": Markup(script),
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment


def _prose(text: str) -> Markup:
    """Escaped text in which a config's `key: value` is set as code. A user's own backticks stay."""
    return Markup(re.sub(CODE, r"<code>\1</code>", str(escape(text))))


def _jointed(text: str) -> Markup:
    """Escaped text, whose long names may break between their words."""
    return Markup(Markup("<wbr>").join(filter(None, joints(text))).replace(Markup(" <wbr>"), " "))


def _data_url(content: str | bytes, media_type: str) -> Markup:
    data = content.encode() if isinstance(content, str) else content
    return Markup(f"data:{media_type};base64,{b64encode(data).decode()}")
