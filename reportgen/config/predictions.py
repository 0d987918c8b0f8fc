"""The `predictions` key: where the files are and what their columns mean."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, TypeAdapter, model_validator

from reportgen.config.grid import Grid
from reportgen.config.section import ConfigSection, NumberOrName, Scalar, Text, Texts, Word, as_list
from reportgen.errors import ConfigError
from reportgen.values import by_label, parse_value, spelling, written_label_key

MOST_CLASSES = 10_000
_NEEDS = {
    "confidence": "predicted",
    "levels": "score",
    "params_from": "path",
    **dict.fromkeys(["unlisted", "labels_columns", "pair"], "labels_from"),
}


class Mlflow(ConfigSection):
    uri: Text = Field(description="sqlite:///mlflow.db, a folder such as mlruns, or a tracking server's address.")
    experiment: Text = Field(description="Its name or id.")
    artifact: Text = Field(description="The prediction file that each run logged.")
    parent: Text | None = Field(None, description="Only the runs under this parent: its name or id, or `latest`.")


class Knn(ConfigSection):
    features: Texts = Field(min_length=1, description="The columns that distance is measured over.")
    k: Text = Field("5", description='How many neighbours, or "{k}".')
    metric: Text = Field("euclidean", description='euclidean, manhattan or "{metric}".')
    scale: bool = Field(True, description="Standardise each feature first.")


class Split(ConfigSection):
    column: Text = Field(description="The column, or parameter, that says which part a row is in.")
    choose: Texts = Field(min_length=1, description="The part, or parts, to choose on.")
    confirm: Texts = Field(min_length=1, description="The part, or parts, to report the chosen rule on.")

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if _shared(self.choose, self.confirm):
            raise ConfigError(("confirm",), "a part cannot both choose and confirm", "Name different parts.")
        return self


def _classes(given: Any) -> tuple[str, ...] | dict[str, str]:
    if len(given if isinstance(given, dict) else as_list(given)) > MOST_CLASSES:
        raise ConfigError((), f"this is longer than the limit of {MOST_CLASSES:,}", "Shorten it.")
    classes: tuple[str, ...] | dict[str, str] = TypeAdapter(
        dict[Text, Text] if isinstance(given, dict) else Texts
    ).validate_python(given)
    return classes


Classes = Annotated[
    tuple[str, ...] | dict[str, str], PlainValidator(_classes, json_schema_input_type=list[Scalar] | dict[str, Scalar])
]


class PredictionsConfig(ConfigSection):
    name: Text | None = Field(None, description="The model's name; it becomes the parameter `model`.")
    grid: Grid = Field({}, description="Parameters of this model alone.")
    path: Text | None = Field(None, description="The prediction files, with {name} where a parameter's value stands.")
    mlflow: Mlflow | None = Field(None, description="Runs in MLflow, in place of `path`.")
    recorded: Text | None = Field(None, description="A folder that `record` wrote, in place of `path`.")
    sheet: Text | None = Field(None, description="The sheet of a workbook, where several would fit.")
    columns: Texts = Field((), description="The names of the columns, for files with no header.")
    records: Text | None = Field(None, description="Where the records are in a JSON file, such as data.samples.")
    params_from: Text | None = Field(None, description="A file of parameters beside each prediction file.")
    ignore_params: Texts = Field((), description="Logged parameters that vary but are not part of the setting.")
    on_error: Annotated[Literal["stop", "skip"], Word] = Field(
        "stop", description="`stop` at a setting whose file is absent or unreadable, or `skip` it."
    )

    label: Text | None = Field(
        None, description="The column, or parameter, of true classes; with {class}, one for each label."
    )
    positive: Texts = Field((), description="The label, or labels, to catch.")
    negative: Texts = Field((), description="The other labels, or `rest`. Needed with more than two values.")
    ignore: Texts = Field((), description="Labels whose rows are left out.")
    labels_from: Text | None = Field(None, description="A file with `label`, and any column the predictions lack.")
    labels_columns: Texts = Field((), description="The names of its columns, if `labels_from` has no header.")
    pair: Annotated[Literal["id", "position"], Word] = Field(
        "id", description="Join `labels_from` by `id`, or line it up row by row: `position`."
    )
    unlisted: Text | None = Field(None, description="The label of rows that `labels_from` lacks.")

    score: Text | None = Field(None, description="The column of scores; it may hold {name} or {class}.")
    levels: Texts = Field((), description="For a score in words: the words, from the least positive to the most.")
    classes: Classes = Field(
        (), description="The class of each score in a vector, in order; or the name for each code among the labels."
    )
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
    fold: Texts = Field((), description="A column or parameter, or several, whose values are repeats to pool.")
    group: Text | None = Field(None, description="A column, such as patient, whose rows are not independent.")
    slices: Texts = Field((), description="Columns, or parameters, whose subgroups the recommended rule is shown on.")
    split: Split | None = Field(None, description="Choose on one part of the rows, and confirm on another.")
    attributes: dict[str, NumberOrName] = Field(
        {}, description="A setting's price, latency or the like: a column to average, a logged value or a number."
    )
    missing: Annotated[Literal["stop", "drop"], Word] = Field(
        "stop", description="`stop` at a row with no label or no score, or `drop` it."
    )
    same_rows: bool = Field(True, description="Whether every setting must cover the same rows.")

    @property
    def label_column(self) -> str:
        return "label" if self.label is None else self.label

    @property
    def attribute_sources(self) -> list[str]:
        """The columns or logged values that `attributes` name."""
        return [source for source in self.attributes.values() if isinstance(source, str)]

    @property
    def declared_labels(self) -> tuple[str, ...]:
        return (*self.positive, *self.negative, *self.class_names)

    @property
    def class_names(self) -> tuple[str, ...]:
        """In the order of the scores in a vector."""
        if isinstance(self.classes, tuple):
            return self.classes
        are_positions = all(code.isdecimal() for code in self.classes)
        return tuple(self.classes[code] for code in (sorted(self.classes, key=int) if are_positions else self.classes))

    @property
    def class_codes(self) -> dict[str, str]:
        """The name for each code."""
        return self.classes if isinstance(self.classes, dict) else {}

    @property
    def row_keys(self) -> tuple[str, ...]:
        """The names that say something of each row, and that a parameter may stand in for."""
        label = None if self.labels_from else self.label
        names = (label, self.split.column if self.split else None, self.group, *self.slices)
        return tuple(name for name in names if name is not None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not _is_bare_array(self.mlflow.artifact if self.mlflow else self.path) or self.predicted or self.formula:
            self.exactly_one("score", "predicted", "formula", "knn")
        if self.label is None and not _is_bare_array(self.labels_from):
            raise ConfigError((), "the key 'label' is missing", "Add it, with the column of true classes.")
        for key, other in _NEEDS.items():
            if key in self.model_fields_set and getattr(self, key) != () and getattr(self, other) is None:
                raise ConfigError((key,), f"`{key}` needs `{other}`", "Add it.")
        for one, other in combinations(("positive", "negative", "ignore"), 2):
            if both := _shared(getattr(self, one), getattr(self, other)):
                raise ConfigError((other,), f"{both[0]!r} is under both `{one}` and `{other}`", "Choose one.")
        renaming = {code: name for code, name in self.class_codes.items() if not _shared([code], [name])}
        ambiguous = _shared(list(renaming), list(renaming.values()))
        if both := _shared(ambiguous, [*self.positive, *self.negative, *self.ignore]):
            cause = f"{both[0]!r} is one class's code and another's name"
            raise ConfigError(("classes",), cause, "Use names that differ from the codes.")
        for key, names in {"classes": self.class_names, "levels": self.levels}.items():
            if len(by_label(names)) < len(names):
                raise ConfigError((key,), "a value is listed twice", "Remove the repeat.")
        return self


def require_distinct_names(entries: Sequence[PredictionsConfig]) -> None:
    seen = set()
    for index, entry in enumerate(entries):
        name = spelling(parse_value(entry.name))
        if len(entries) > 1 and (entry.name is None or name in seen):
            cause = "each model in the list needs a name of its own"
            raise ConfigError(("predictions", index, "name"), cause, "Add or change `name`.")
        seen.add(name)


def _shared(labels: Sequence[str], others: Sequence[str]) -> list[str]:
    spellings = set(map(written_label_key, labels))
    return [other for other in others if written_label_key(other) in spellings]


def _is_bare_array(path: str | None) -> bool:
    return path is not None and path.lower().endswith(".npy")
