"""Arithmetic and units. Neither evaluates code."""

import ast
import math
import operator
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from fumehood.errors import require

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # on floats, so a huge power overflows at once
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "log10": math.log10,
    "ln": math.log,
    "exp": math.exp,
}
_UNIT = r"[A-Za-z°µμ%_]+(?:\^?[23])?(?: ?[/ ] ?[A-Za-z°µμ_]+(?:\^?[23])?)??"
_CONVERSION = re.compile(rf"([-+]?\d*\.?\d+(?:e[-+]?\d+)?) ?({_UNIT}) (?:to|in|into) ({_UNIT})")
_DEGREES = {"C": "degC", "F": "degF", "°C": "degC", "°F": "degF"}


def _value(node: ast.AST) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument))
    raise ValueError(f"only numbers, + - * / ^ and {', '.join(_FUNCTIONS)} are allowed")


def calculate(text: str) -> str:
    """Work out an arithmetic expression."""
    try:
        value = _value(ast.parse(text.replace("^", "**").replace("×", "*"), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError) as error:
        return f"Unknown: that cannot be calculated ({getattr(error, 'msg', error)})."
    return f"{text} = {value:.10g} (Source: arithmetic)"


@cache
def _units() -> Any:
    require("agents", "pint")
    import pint

    return pint.UnitRegistry()


def convert(text: str) -> str:
    """Convert an amount to another unit."""
    if not (found := _CONVERSION.fullmatch(text.replace("³", "3").replace("²", "2").replace("−", "-"))):
        return "Unknown: write a conversion as '72 degF to degC'."
    source, target = (_DEGREES.get(unit, re.sub(r"\^?([23])", r"**\1", unit)) for unit in found.groups()[1:])
    units = _units()
    try:
        value = units.Quantity(float(found[1]), source).to(target).magnitude
    except (
        TypeError,
        AttributeError,
        ValueError,
        AssertionError,
    ) as error:  # Pint's errors derive from these
        return f"Unknown: {error}."
    return f"{found[1]} {found[2]} = {value:.6g} {found[3]} (Source: Pint)"
