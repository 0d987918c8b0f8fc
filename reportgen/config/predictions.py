"""The `predictions` key: where the files are and what their columns mean."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reportgen.config.grid import Grid
from reportgen.config.section import Section, Text, Texts, Word
from reportgen.errors import ConfigError
from reportgen.values import label_key


class Predictions(Section):
    name: Text | None = Field(None, description="The model's name; it becomes the parameter `model`.")
    grid: Grid = Field({}, description="Parameters of this model alone.")
    path: Text = Field(description="The prediction files, with {name} where a parameter's value stands.")
    label: Text = Field(description="The column of true classes.")
    positive: Texts = Field((), description="The label, or labels, to catch.")
    negative: Texts = Field((), description="The other labels, or `rest`. Needed with more than two values.")
    score: Text | None = Field(None, description="The column of scores; it may hold {name}.")
    predicted: Text | None = Field(None, description="A column of yes/no answers, in place of `score`.")
    direction: Annotated[Literal["auto", "higher", "lower"], Word] = Field(
        "auto", description="Which scores mean positive."
    )
    id: Text | None = Field(None, description="The column that names each row.")
    missing: Annotated[Literal["stop", "drop"], Word] = Field(
        "stop", description="What to do about rows with no label or no score."
    )
    same_rows: bool = Field(True, description="Whether every setting must cover the same rows.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._exactly_one("score", "predicted")
        if both := set(map(label_key, self.positive)) & set(map(label_key, self.negative)):
            raise ConfigError(("negative",), f"{both.pop()!r} is both positive and negative", "Choose one.")
        return self

    def _exactly_one(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if not given:
            others = " or ".join(f"`{key}`" for key in keys[1:])
            raise ConfigError((), f"the key {keys[0]!r} is missing", f"Add it, or {others} in its place.")
        if len(given) > 1:
            raise ConfigError((given[1],), f"`{given[0]}` and `{given[1]}` exclude each other", "Keep one.")
