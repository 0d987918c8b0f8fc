"""The values that the data gives a parameter, and which of them the grid allows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from reportgen.config.grid import Axis, Grid
from reportgen.redaction import HIDDEN, is_secret, redacted
from reportgen.values import Params, Spelt, Value, as_found, as_text_values, spells_a_number_twice, value_key

Item = TypeVar("Item")


def settled(values: Sequence[Value], axis: Axis | None) -> tuple[list[Value], list[bool]]:
    """One parameter's values, as text if their spelling matters, and whether the grid's axis allows each."""
    listed = axis if isinstance(axis, tuple) else ()
    is_text = spells_a_number_twice(listed) or spells_a_number_twice(values) or _are_versions(values)
    values = as_text_values(values) if is_text else list(values)
    allowed = set(map(value_key, as_found(listed, values)))
    return values, [not listed or value_key(value) in allowed for value in values]


def allowed_by(grid: Grid, found: Iterable[tuple[Params, Item]]) -> list[tuple[Params, Item]]:
    """Those that have only listed values, with the values settled."""
    found = [(dict(params), item) for params, item in found]
    is_kept = [True] * len(found)
    for name in {name for params, _ in found for name in params}:
        having = [at for at, (params, _) in enumerate(found) if name in params]
        values, allowed = settled([found[at][0][name] for at in having], grid.get(name))
        for at, value, is_allowed in zip(having, without_secrets(name, values, grid), allowed, strict=True):
            found[at][0][name] = value
            is_kept[at] &= is_allowed
    return [pair for pair, kept in zip(found, is_kept, strict=True) if kept]


def without_secrets(name: str, values: Sequence[Value], grid: Grid) -> list[Value]:
    """Values from paths and columns, which must still tell their settings apart. Those that the grid lists stay."""
    if isinstance(grid.get(name), tuple):
        return list(values)
    shown: dict[Value, Value] = {}
    uses: Counter[str] = Counter()
    for text in sorted({value for value in values if isinstance(value, str)}):
        if (clean := HIDDEN if is_secret(name, text) else redacted(text)) != text:
            uses[clean] += 1
            shown[text] = f"{clean} {uses[clean]}" if uses[clean] > 1 or clean in values else clean
    return [shown.get(value, value) for value in values]


def _are_versions(values: Sequence[Value]) -> bool:
    """Whether the digits after the point count upwards, as in 1.9 and 1.10. In 0.25 and 0.50 they do not."""
    if not any(isinstance(value, Spelt) for value in values):
        return False
    parts = [found.groups() for value in values if (found := re.fullmatch(r"(\d+)\.(\d+)", str(value)))]
    minors = {minor for _, minor in parts}
    are_counted = all(minor[0] != "0" and int(minor) <= 10 + len(values) for minor in minors - {"0"})
    is_past_nine = "9" in minors or any(major != "0" and len(minor) == 1 for major, minor in parts)
    return are_counted and is_past_nine and "10" in minors
