"""Scores worked out from columns and parameters. Python parses the formula, and nothing ever runs it."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import pairwise
from typing import Any, Self

import numpy as np

from reportgen.config.grid import combinations, listed_axes
from reportgen.errors import ConfigError, InputError
from reportgen.sources.labels import Coding
from reportgen.sources.scoring.base import Context, Index, Scored, Variant
from reportgen.sources.tables.table import Need
from reportgen.values import NUMBER, Params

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
        return Step(function, tuple(_term(each, names, depth + 1) for each in nodes))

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
        return term.function(*(evaluate_term(each, lookup) for each in term.terms))
    return lookup(term) if isinstance(term, str) else term


@dataclass(frozen=True)
class Formula:
    term: Term
    names: list[str]
    columns: list[str]

    @classmethod
    def parse(cls, text: str, parameters: Collection[str]) -> Self:
        term, used = parse_formula(text)
        return cls(
            term, [name for name in used if name in parameters], [name for name in used if name not in parameters]
        )

    @property
    def needs(self) -> list[Need]:
        return [Need(name, "number") for name in self.columns]

    def variants(self, context: Context) -> Iterator[Variant]:
        table = context.table
        columns = {name: table.column(name, "formula") for name in self.columns}
        numbers = cache(lambda name: columns[name].numbers().astype(float, copy=False))

        def score(params: Params, rows: Index, coding: Coding) -> Scored:
            def lookup(name: str) -> Any:
                if name in columns:
                    return numbers(name)[rows]
                if not isinstance(value := params[name], int | float):
                    raise InputError(
                        table.file, f"the formula needs a number for {name}, not {value!r}", "Mend `grid`."
                    )
                return float(value)

            with np.errstate(all="ignore"):
                scores = evaluate_term(self.term, lookup)
            return Scored([np.broadcast_to(scores, len(table) if isinstance(rows, slice) else len(rows))])

        for params in combinations(listed_axes(context.grid, self.names)):
            yield Variant(params, "formula", partial(score, params), list(columns.values()))
