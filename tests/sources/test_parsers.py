"""Whatever they are fed, the parsers give a result or a clean error."""

import random

import numpy as np
import pytest

from reportgen.config.conditions import parse_condition
from reportgen.deploy.formula import evaluate_term, parse_formula
from reportgen.errors import InputError
from reportgen.sources.patterns import Pattern

PIECES = [
    *"abs019.e+-*/(){}[]<>=!,%`'\\_ \n\0é雨٣²",
    "**",
    "min(",
    "log(",
    "recall",
    ">=",
    "1e999",
    "{a}",
    "{b}",
    "not",
    "9" * 400,
]


def formula(text, rng):
    with np.errstate(all="ignore"):
        return np.shape(evaluate_term(parse_formula(text)[0], lambda name: np.array([1.0, -2.0]))) in ((), (2,))


def condition(text, rng):
    return np.isfinite(parse_condition(rng.choice(["", "cost >=", "cost < 1"]) + text).bound)


def path_pattern(text, rng):
    pattern = Pattern.parse(text, is_path=True)
    values = {name: rng.choice(["1", "x_y"]) for name in pattern.fields}
    return {name: values[name] for name in pattern.names} in pattern.readings(pattern.fill(values), {})


@pytest.mark.parametrize("parser", [formula, condition, path_pattern])
def test_random_text(parser):
    rng, accepted = random.Random(0), 0
    for _ in range(4000):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 7)))
        try:
            assert parser(text, rng), text
            accepted += 1
        except InputError:
            continue
    assert accepted > 20
