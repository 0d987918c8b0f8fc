"""The `output` key: what to write, and how it looks."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.section import ConfigSection, Text, Word, as_list
from reportgen.errors import ConfigError

Format = Literal["html", "pdf", "json", "csv", "md"]
FILE_NAMES: dict[Format, str] = {
    "html": "report.html",
    "pdf": "report.pdf",
    "json": "results.json",
    "csv": "settings.csv",
    "md": "summary.md",
}
SectionName = Literal[
    "history", "trust", "matrix", "review", "frontier", "confusions", "classes", "ranking", "thresholds", "slices",
    "folds", "parameters", "similarity", "views", "points", "glossary", "method",
]  # fmt: skip
_QUOTE_IT = 'Write it in quotes, as in "#0b5cad": to YAML a bare # starts a comment.'


def _comma_list(given: Any) -> Any:
    return given.split(",") if isinstance(given, str) else as_list(given)


def _colour(given: Any) -> str:
    digits = str(given).strip().removeprefix("#").lower()
    if not re.fullmatch(r"([0-9a-f]{3}){1,2}", digits):
        raise ConfigError((), f"{given!r} is not a hex colour", _QUOTE_IT)
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


Formats = Annotated[tuple[Annotated[Format, Word], ...], BeforeValidator(_comma_list)]
SectionNames = Annotated[tuple[Annotated[SectionName, Word], ...], BeforeValidator(_comma_list)]
Paper = Annotated[Literal["A4", "Letter"], BeforeValidator(lambda given: str(given).strip().capitalize())]


class Output(ConfigSection):
    dir: Text | None = Field(None, description="The output folder; by default reports/ and the config's name.")
    formats: Formats = Field(tuple(FILE_NAMES), min_length=1, description="The files to write.")
    paper: Paper = Field("A4", description="The PDF's paper: A4 or Letter.")
    accent: Annotated[str, BeforeValidator(_colour)] = Field("#0b5cad", description="The accent colour, in hex.")
    logo: Text | None = Field(None, description="A PNG, JPEG or SVG file for page one.")
    omit: SectionNames = Field((), description="Sections to leave out.")
    templates: Text | None = Field(None, description="A folder with a report.html of blocks, a style.css, or both.")
    history: Annotated[bool | Text, Field(union_mode="left_to_right")] = Field(
        True, description="The folder of earlier runs; by default in the output folder. false keeps none."
    )
    publish: Text | None = Field(None, description="A URL or folder that the finished files are copied to.")

    @model_validator(mode="before")
    @classmethod
    def _accent_is_no_comment(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("accent", "") is None:
            raise ConfigError(("accent",), "no colour is given", _QUOTE_IT)
        return given
