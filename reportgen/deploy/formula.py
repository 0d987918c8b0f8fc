"""Arithmetic on columns and parameters. Python parses a formula, and nothing ever runs it."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from reportgen.errors import ConfigError
from reportgen.values import NUMBER

LONGEST, DEEPEST = 5000, 100
_ALLOWED = "Use columns, parameters, numbers, + - * / **, comparisons, and abs, min, max, log, exp or sqrt."
_TOKEN = re.compile(
    rf"(?P<number>(?![+-]){NUMBER.pattern})|`(?P<quoted>[^`]+)`|\{{(?P<braced>[^{{}}]+)\}}"
    r"|(?P<name>\.?[^\W\d][\w.]*)(?P<called>\s*\()?"
)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.USub: np.negative, ast.UAdd: np.positive,
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
}  # fmt: skip
_OF_ONE = {"abs": np.abs, "log": np.log, "exp": np.exp, "sqrt": np.sqrt}
_OF_MANY = {"min": np.minimum, "max": np.maximum}


@dataclass(frozen=True)
class Step:
    """A function of other terms. A term may also be a number or a name."""

    function: Callable[..., Any]
    terms: "tuple[Term, ...]"


Term = Step | float | str


@lru_cache
def parse_formula(text: str) -> tuple[Term, list[str]]:
    """The formula's tree, and the names in it."""
    if len(text) > LONGEST:
        raise _error(f"the formula is longer than the limit of {LONGEST:,} characters")
    names: dict[str, str] = {}

    def stand_in(token: re.Match[str]) -> str:
        """Names may be keywords, such as lambda, or hold dots and spaces."""
        if token["number"]:
            return f" {min(float(token['number']), 1e308)!r} "
        if token["called"]:
            if token["name"].lower() not in _OF_ONE | _OF_MANY:
                raise _error(f"{token['name']!r} is not a function that a formula may use")
            return f" {token[0].lower()}"
        return f" {names.setdefault(token['quoted'] or token['braced'] or token['name'], f'_{len(names)}')} "

    plain = " ".join(_TOKEN.sub(stand_in, text).split())
    try:
        if not re.fullmatch(r"[\w .,()+\-*/<>=!]*", plain):
            raise SyntaxError
        tree = ast.parse(plain, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise _error(f"cannot read the formula {text[:80]!r}, or it is nested past reason") from None
    return _term(tree, {alias: name for name, alias in names.items()}, 0), list(names)


def _term(node: ast.expr, names: Mapping[str, str], depth: int) -> Term:
    if depth > DEEPEST:
        raise _error(f"the formula is nested deeper than the limit of {DEEPEST}")

    def step(function: Callable[..., Any], *nodes: ast.expr) -> Step:
        return Step(function, tuple(_term(child, names, depth + 1) for child in nodes))

    match node:
        case ast.Constant(value=float(number)):
            return number
        case ast.Name(id=alias) if alias in names:
            return names[alias]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return step(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return step(_OPERATORS[type(op)], left, right)
        case ast.Compare(left, ops, rest) if all(type(op) in _OPERATORS for op in ops):
            return step(partial(_compare, tuple(_OPERATORS[type(op)] for op in ops)), left, *rest)
        case ast.Call(ast.Name(id=name), [argument], []) if name in _OF_ONE:
            return step(_OF_ONE[name], argument)
        case ast.Call(ast.Name(id=name), [_, _, *_] as arguments, []) if name in _OF_MANY:
            return step(partial(_fold, _OF_MANY[name]), *arguments)
    raise _error("the formula has something that is not allowed, or a function with the wrong number of arguments")


def _compare(tests: tuple[Callable[..., Any], ...], *values: Any) -> Any:
    """1 or 0, or NaN where a value is blank."""
    holds = reduce(np.logical_and, (test(*pair) for test, pair in zip(tests, pairwise(values), strict=True)))
    return np.where(reduce(np.logical_or, map(np.isnan, values)), np.nan, holds)


def _fold(function: Callable[..., Any], *values: Any) -> Any:
    return reduce(function, values)


def _error(cause: str) -> ConfigError:
    return ConfigError(("formula",), cause, _ALLOWED)


def evaluate_term(term: Term, lookup: Callable[[str], Any]) -> Any:
    if isinstance(term, Step):
        return term.function(*(evaluate_term(operand, lookup) for operand in term.terms))
    return lookup(term) if isinstance(term, str) else term
