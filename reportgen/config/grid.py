"""The values that a parameter takes."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from reportgen.config.section import ConfigSection, Scalar, Word, as_list, as_word
from reportgen.errors import ConfigError
from reportgen.values import (
    Params,
    Value,
    as_found,
    as_text_values,
    params_key,
    parse_value,
    spells_a_number_twice,
    value_key,
)

MOST_SETTINGS = 100_000


class Range(ConfigSection):
    start: float = Field(alias="from", description="The first value.")
    to: float = Field(description="The last value, included.")
    step: float | None = Field(None, gt=0, description="The distance between values.")
    count: int | None = Field(None, ge=2, description="How many values, in place of `step`.")
    scale: Annotated[Literal["linear", "log"], Word] = Field("linear", description="How `count` spaces them.")

    @model_validator(mode="after")
    def _one_spacing(self) -> Self:
        if (self.step is None) == (self.count is None):
            raise ConfigError((), "a range needs either `step` or `count`", "Give one of the two.")
        if self.scale == "log" and (self.count is None or min(self.start, self.to) <= 0):
            raise ConfigError((), "a log range needs `count` and ends above zero", "Or list the values.")
        return self

    def spacing(self) -> tuple[Decimal, Decimal, int]:
        """The first value, the step, and how many values the steps give. In decimal, three steps of 0.1 make 0.3."""
        start, span = Decimal(repr(self.start)), Decimal(repr(self.to)) - Decimal(repr(self.start))
        step = span / (self.count - 1) if self.count else Decimal(repr(self.step)).copy_sign(span)
        count = self.count or int(span / step) + 1
        refuse_past_limit(count, ())
        return start, step, count

    def values(self) -> list[float]:
        start, step, count = self.spacing()
        if self.scale == "log":
            low, high = math.log10(self.start), math.log10(self.to)
            return [float(f"{10 ** (low + (high - low) * index / (count - 1)):.13g}") for index in range(count)]
        values = [float(start + step * index) for index in range(count)]
        return values if math.isclose(values[-1], self.to, abs_tol=1e-9 * abs(float(step))) else [*values, self.to]


class Recent(ConfigSection):
    last: int = Field(1, ge=1, description="How many of the newest values to pool.")
    skip: int = Field(0, ge=0, description="How many of the very newest to pass over first.")


def refuse_past_limit(settings: int, key: tuple[str, ...] = ("grid",)) -> None:
    if settings > MOST_SETTINGS:
        cause = f"this makes more than the limit of {MOST_SETTINGS:,} settings"
        raise ConfigError(key, cause, "Use fewer values, or split the sweep into several reports.")


def _axis(given: Any) -> tuple[Value, ...] | Recent | Literal["auto"]:
    if as_word(given) == "latest" or (isinstance(given, dict) and {"last", "skip"} & set(map(as_word, given))):
        return Recent.model_validate(given if isinstance(given, dict) else {})
    if given is None or as_word(given) == "auto":
        return "auto"
    items = Range.model_validate(given).values() if isinstance(given, dict) else as_list(given)
    if not items or any(isinstance(item, dict | list | tuple) for item in items):
        raise ConfigError((), "a parameter needs plain values", "List them, as in [1, 2, 3], or write auto.")
    values = tuple(map(parse_value, items))
    values = tuple(as_text_values(values)) if spells_a_number_twice(values) else values
    if len(set(map(value_key, values))) < len(values):
        raise ConfigError((), "a value is listed twice", "Remove the repeat.")
    return values


def _size(axis: Any) -> int:
    """At least how many values it has, without making them. One that is at fault is left for `_axis` to explain."""
    if isinstance(axis, dict):
        with suppress(ValueError):
            return Range.model_validate(axis).spacing()[2]
    return len(axis[: MOST_SETTINGS + 1]) if isinstance(axis, list | tuple | range) else 1


def _within_limit(given: Any) -> Any:
    """Refuses a vast grid before its ranges are written out.

    Each further value makes at least one more setting. The product must wait for the plan, since the parameters of
    the top grid may belong to different models.
    """
    refuse_past_limit(fewest_settings(given), ())
    return given


def fewest_settings(grid: Any) -> int:
    return 1 + sum(_size(axis) - 1 for axis in grid.values()) if isinstance(grid, Mapping) else 1


Axis = Annotated[
    tuple[Value, ...] | Recent | Literal["auto"],
    PlainValidator(_axis, json_schema_input_type=list[Scalar | None] | Range | Recent | Scalar),
]
Grid = Annotated[dict[str, Axis], BeforeValidator(_within_limit)]


def listed_axes(grid: Grid, names: Iterable[str]) -> dict[str, tuple[Value, ...]]:
    """Those of these parameters whose values are listed."""
    return {name: axis for name in names if isinstance(axis := grid.get(name), tuple)}


def combinations(listed: dict[str, tuple[Value, ...]]) -> Iterator[Params]:
    return (dict(zip(listed, values, strict=True)) for values in product(*listed.values()))


def axes_as_found(listed: dict[str, tuple[Value, ...]], found: Sequence[Params]) -> dict[str, tuple[Value, ...]]:
    return {name: tuple(as_found(axis, (params.get(name) for params in found))) for name, axis in listed.items()}


def absent(listed: dict[str, tuple[Value, ...]], found: Sequence[Params]) -> list[Params]:
    """The combinations of listed values that nothing in `found` has."""
    have = {params_key({name: params.get(name) for name in listed}) for params in found}
    return [params for params in combinations(axes_as_found(listed, found)) if params_key(params) not in have]


def recent_axes(grid: Grid) -> dict[str, Recent]:
    return {name: axis for name, axis in grid.items() if isinstance(axis, Recent)}
