"""The shapes in which people write a column's name and a cell's value."""

import ast
import math
import re
from functools import lru_cache
from typing import Any

import orjson

from fumehood.records import Json

OPTION_COLUMN = re.compile(r"(?:(?:option|opt|choice|answer|alternative)_?)([a-z]|\d\d?)|([a-z])")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Reduce a column's name to snake case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name.replace("#", " no "))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def structured(value: Any) -> Any:
    """Parse a list or an object, where a cell holds one as JSON or as Python prints it."""
    if not isinstance(value, str) or value.lstrip()[:1] not in ("[", "{"):
        return value
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        pass
    try:
        # NumPy prints no commas, and Python would join its strings into one.
        literal = None if re.search(r"""['"]\s+['"]""", value) else ast.literal_eval(value.strip())
        return orjson.loads(orjson.dumps(literal)) or value
    except (ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
        return value


def listed(value: Any) -> Any:
    """Split a cell into entries, at semicolons, bars, commas or lines outside brackets."""
    value = structured(value)
    if not isinstance(value, str):
        return [] if value is None else value
    marks = ";|\n" if re.search(r"[;|\n]", value) else ","
    entries, depth = [""], 0
    for character in value:
        if character == "(":
            depth += 1
        elif character == ")":
            depth = max(0, depth - 1)
        if character in marks and not depth:
            entries.append("")
        else:
            entries[-1] += character
    return [entry.strip() for entry in entries if entry.strip()]


def blank(value: Any) -> bool:
    """Tell whether a cell holds nothing."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or (isinstance(value, str) and not value.strip())


def decimal_point(value: Any) -> Any:
    """Turn a decimal comma into a point."""
    return value.strip().replace(",", ".") if isinstance(value, str) else value


def identifier(value: Any) -> str:
    """Write an id as text. A spreadsheet gives 7 as 7.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def filled(row: Json) -> Json:
    """Leave a row's blank cells out."""
    return {name: value for name, value in row.items() if not blank(value)}
