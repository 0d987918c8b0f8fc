"""The `predictions` key: where the files are and what their columns mean."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reportgen.config.grid import Grid
from reportgen.config.section import ConfigSection, Text, Texts, Word
from reportgen.errors import ConfigError
from reportgen.values import label_key, parse_value, value_key

MOST_CLASSES = 10_000


class Mlflow(ConfigSection):
    uri: Text = Field(description="sqlite:///mlflow.db, a folder such as mlruns, or a tracking server's address.")
    experiment: Text = Field(description="Its name or id.")
    artifact: Text = Field(description="The prediction file that each run logged.")
    parent: Text | None = Field(None, description="Only the runs under this parent: its name, or `latest`.")


class Knn(ConfigSection):
    features: Texts = Field(min_length=1, description="The columns that distance is measured over.")
    k: Text = Field("5", description='How many neighbours, or "{k}".')
    metric: Text = Field("euclidean", description='euclidean, manhattan or "{metric}".')
    scale: bool = Field(True, description="Standardise each feature first.")


class Split(ConfigSection):
    column: Text = Field(description="The column that says which part a row is in.")
    choose: Texts = Field(min_length=1, description="The part, or parts, to choose on.")
    confirm: Texts = Field(min_length=1, description="The part, or parts, to report the chosen rule on.")

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if set(map(label_key, self.choose)) & set(map(label_key, self.confirm)):
            raise ConfigError(("confirm",), "a part cannot both choose and confirm", "Name different parts.")
        return self


class PredictionsConfig(ConfigSection):
    name: Text | None = Field(None, description="The model's name; it becomes the parameter `model`.")
    grid: Grid = Field({}, description="Parameters of this model alone.")
    path: Text | None = Field(None, description="The prediction files, with {name} where a parameter's value stands.")
    mlflow: Mlflow | None = Field(None, description="Runs in MLflow, in place of `path`.")
    sheet: Text | None = Field(None, description="The sheet of a workbook, where several would fit.")
    params_from: Text | None = Field(None, description="A file of parameters beside each prediction file.")
    ignore_params: Texts = Field((), description="Logged parameters that vary but are not part of the setting.")
    on_error: Annotated[Literal["stop", "skip"], Word] = Field(
        "stop", description="`stop` at a setting whose file is absent or unreadable, or `skip` it."
    )

    label: Text | None = Field(None, description="The column of true classes.")
    positive: Texts = Field((), description="The label, or labels, to catch.")
    negative: Texts = Field((), description="The other labels, or `rest`. Needed with more than two values.")
    labels_from: Text | None = Field(None, description="A file with `label`, and any column the predictions lack.")
    unlisted: Text | None = Field(None, description="The label of rows that `labels_from` lacks.")

    score: Text | None = Field(None, description="The column of scores; it may hold {name} or {class}.")
    classes: Texts = Field((), max_length=MOST_CLASSES, description="The class of each score in a vector, in order.")
    softmax: bool = Field(False, description="Turn the classes' logits into probabilities first.")
    predicted: Text | None = Field(None, description="A column of yes/no answers, in place of `score`.")
    confidence: Text | None = Field(None, description="With `predicted`: the column of confidence in that answer.")
    formula: Text | None = Field(None, description="Arithmetic on columns and parameters, in place of `score`.")
    knn: Knn | None = Field(None, description="Score each row by its neighbours' labels, in place of `score`.")
    direction: Annotated[Literal["auto", "higher", "lower"], Word] = Field(
        "auto", description="Which scores mean positive: `higher`, `lower`, or `auto` to try both."
    )

    id: Text | None = Field(None, description="The column that names each row.")
    weight: Text | None = Field(None, description="The column of sampling weights.")
    fold: Text | None = Field(None, description="A column or parameter whose values are repeats to pool.")
    group: Text | None = Field(None, description="A column, such as patient, whose rows are not independent.")
    slices: Texts = Field((), description="Columns whose subgroups the recommended rule is shown on.")
    split: Split | None = Field(None, description="Choose on one part of the rows, and confirm on another.")
    missing: Annotated[Literal["stop", "drop"], Word] = Field(
        "stop", description="`stop` at a row with no label or no score, or `drop` it."
    )
    same_rows: bool = Field(True, description="Whether every setting must cover the same rows.")

    @property
    def label_column(self) -> str:
        return "label" if self.label is None else self.label

    @property
    def declared_labels(self) -> tuple[str, ...]:
        return (*self.positive, *self.negative, *self.classes)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not _is_bare_array(self.mlflow.artifact if self.mlflow else self.path) or self.predicted or self.formula:
            self.exactly_one("score", "predicted", "formula", "knn")
        if self.label is None and not _is_bare_array(self.labels_from):
            raise ConfigError((), "the key 'label' is missing", "Add it, with the column of true classes.")
        for key, other in {"confidence": "predicted", "unlisted": "labels_from", "params_from": "path"}.items():
            if getattr(self, key) is not None and getattr(self, other) is None:
                raise ConfigError((key,), f"`{key}` needs `{other}`", "Add it.")
        if both := set(map(label_key, self.positive)) & set(map(label_key, self.negative)):
            raise ConfigError(("negative",), f"{both.pop()!r} is both positive and negative", "Choose one.")
        if len(set(map(label_key, self.classes))) < len(self.classes):
            raise ConfigError(("classes",), "a class is listed twice", "Remove the repeat.")
        return self

    def exactly_one(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if not given:
            others = " or ".join(f"`{key}`" for key in keys[1:])
            raise ConfigError((), f"the key {keys[0]!r} is missing", f"Add it, or {others} in its place.")
        if len(given) > 1:
            raise ConfigError((given[1],), f"`{given[0]}` and `{given[1]}` exclude each other", "Keep one.")


def require_distinct_names(entries: Sequence[PredictionsConfig]) -> None:
    seen = set()
    for index, entry in enumerate(entries):
        name = value_key(parse_value(entry.name))
        if len(entries) > 1 and (entry.name is None or name in seen):
            cause = "each model in the list needs a name of its own"
            raise ConfigError(("predictions", index, "name"), cause, "Add or change `name`.")
        seen.add(name)


def _is_bare_array(path: str | None) -> bool:
    return path is not None and path.lower().endswith(".npy")
