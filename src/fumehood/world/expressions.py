"""The expressions of a world: a small part of Python's syntax, turned into functions. Nothing is passed to `eval`."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from fumehood.errors import InputError
from fumehood.world.missing import Facts, MissingFactError

Names = Mapping[str, Any]
_Value = Callable[[Facts, Names], Any]

LONGEST = 1000  # characters
MOST_NESTED_LOOPS = 2
SCENE_FUNCTIONS = {"zone": (1, 1), "has": (2, 20), "reacts": (3, 20)}  # with their fewest and most arguments
_TOTALS: dict[str, Callable[[Any], Any]] = {"any": any, "all": all, "sum": sum, "len": lambda each: len([*each])}
_CONSTANTS = {"true": True, "false": False}


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, tuple) or isinstance(second, tuple):
        return tuple(sorted({*(first or ()), *(second or ())}))
    return +first + +second  # text is refused, since it could double at every step


def _is_in(member: Any, collection: Any) -> bool:
    return member in (collection if isinstance(collection, tuple) else (collection,))


_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _add,
    ast.Sub: operator.sub,
    ast.Mod: lambda first, second: +first % +second,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: _is_in,
    ast.NotIn: lambda member, collection: not _is_in(member, collection),
}


def _both(first: _Value, second: _Value) -> _Value:
    def value(facts: Facts, names: Names) -> Any:
        try:
            found = first(facts, names)
        except MissingFactError:
            if second(facts, names):
                raise
            return False  # whatever the missing fact is
        return found and second(facts, names)

    return value


def _either(first: _Value, second: _Value) -> _Value:
    def value(facts: Facts, names: Names) -> Any:
        try:
            found = first(facts, names)
        except MissingFactError:
            if second(facts, names) is not True:
                raise
            return True  # whatever the missing fact is
        return found or second(facts, names)

    return value


@dataclass(frozen=True)
class Expression:
    """Holds an expression as a function, with the names, facts and quoted words that it uses."""

    text: str
    function: _Value
    names: frozenset[str]
    facts: frozenset[str]
    asked_of_substances: frozenset[str]  # the properties and groups that `has` is given
    asked_of_mixtures: frozenset[str]  # the consequences that `reacts` is given
    compared: frozenset[tuple[str, str]]  # each fact with a quoted word that it is compared with
    compared_names: frozenset[tuple[str, Any]]  # each name with a constant that it is compared with

    def value(self, facts: Facts, names: Names) -> Any:
        """Work out its value."""
        try:
            return self.function(facts, names)
        except (TypeError, ZeroDivisionError):
            raise InputError(f"`{self.text}` cannot be worked out: its values do not fit its operators") from None

    @property
    def given_words(self) -> set[str]:
        """Give the quoted words that can be its value."""
        waiting, words = [_parsed(self.text)], set()
        while waiting:
            node = waiting.pop()
            waiting += [node.body, node.orelse] if isinstance(node, ast.IfExp) else getattr(node, "values", [])
            words |= _quoted([node])
        return words

    def provided(self, role: str, fact: str) -> "Expression":
        """Give the expression that also needs a fact of one thing."""
        function = _both(self.function, lambda facts, names: facts.get((role, fact), False))
        return replace(self, function=function, facts=self.facts | {fact})


class _Compiler:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.facts: set[str] = set()
        self.quoted: dict[str, set[str]] = {name: set() for name in SCENE_FUNCTIONS}
        self.compared: set[tuple[str, str]] = set()
        self.compared_names: set[tuple[str, Any]] = set()
        self._loop_names: list[str] = []

    def value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(value=bool() | int() | float() | str() as constant):
                return lambda facts, names: constant
            case ast.Name(id=name):
                return self._name(name)
            case ast.Attribute(value=owner, attr=fact):
                return self._fact(owner, fact)
            case ast.Tuple(elts=elements) | ast.List(elts=elements):
                members = [self.value(element) for element in elements]
                return lambda facts, names: tuple(member(facts, names) for member in members)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                denied = self.value(operand)
                return lambda facts, names: not denied(facts, names)
            case ast.BoolOp(op=joint, values=values):
                return self._joined(isinstance(joint, ast.And), values)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                condition, then, otherwise = self.value(test), self.value(body), self.value(orelse)
                return lambda facts, names: then(facts, names) if condition(facts, names) else otherwise(facts, names)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return self._operation(left, _OPERATORS[type(sign)], right)
            case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _OPERATORS:
                self._note_comparison(left, right)
                return self._operation(left, _OPERATORS[type(comparison)], right)
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _TOTALS:
                total, each = _TOTALS[name], self._series(argument)
                return lambda facts, names: total(each(facts, names))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in SCENE_FUNCTIONS:
                return self._scene_function(name, arguments)
        raise ValueError(f"`{ast.unparse(node)}` is not among what an expression may hold")

    def _name(self, name: str) -> _Value:
        if name in _CONSTANTS:
            return lambda facts, names: _CONSTANTS[name]
        if name not in self._loop_names:
            self.names.add(name)
        return lambda facts, names: names.get(name, False)

    def _fact(self, owner: ast.expr, fact: str) -> _Value:
        self.facts.add(fact)
        thing = self.value(owner)
        # The two commonest forms are looked up in one call, for speed.
        match owner:
            case ast.Name(id=name):
                return lambda facts, names: facts.get((names.get(name), fact), False)
            case ast.Attribute(value=ast.Name(id=name), attr=link):
                return lambda facts, names: facts.get((facts.get((names.get(name), link)), fact), False)
        return lambda facts, names: facts.get((thing(facts, names), fact), False)

    def _joined(self, needs_all: bool, values: list[ast.expr]) -> _Value:
        first = self.value(values[0])
        rest = self.value(values[1]) if len(values) == 2 else self._joined(needs_all, values[1:])
        return _both(first, rest) if needs_all else _either(first, rest)

    def _operation(self, left: ast.expr, operation: Callable[[Any, Any], Any], right: ast.expr) -> _Value:
        first, second = self.value(left), self.value(right)
        return lambda facts, names: operation(first(facts, names), second(facts, names))

    def _note_comparison(self, *sides: ast.expr) -> None:
        for side, other in (sides, sides[::-1]):
            members = getattr(other, "elts", [other])
            if isinstance(side, ast.Attribute):
                self.compared |= {(side.attr, word) for word in _quoted(members)}
            elif isinstance(side, ast.Name) and not isinstance(other, ast.Attribute):
                self.compared_names |= {(side.id, each.value) for each in members if isinstance(each, ast.Constant)}
                self.compared_names |= {(side.id, True) for each in members if getattr(each, "id", "") in _CONSTANTS}

    def _scene_function(self, name: str, arguments: list[ast.expr]) -> _Value:
        fewest, most = SCENE_FUNCTIONS[name]
        if not fewest <= len(arguments) <= most:
            raise ValueError(f"`{name}` takes {'one argument' if most == 1 else f'at least {fewest} arguments'}")
        self.facts |= {"at", "zone"} if name == "zone" else {"holds"}
        self.quoted[name] |= _quoted(arguments)
        given = [self.value(argument) for argument in arguments]
        return lambda facts, names: names[name](facts, *[each(facts, names) for each in given])

    def _series(self, node: ast.expr) -> _Value:
        if not isinstance(node, ast.GeneratorExp):
            whole = self.value(node)
            return lambda facts, names: whole(facts, names) or ()
        loop = node.generators[0]
        if len(node.generators) > 1 or len(loop.ifs) > 1 or not isinstance(loop.target, ast.Name):
            raise ValueError("a loop has one name, one `for` and at most one `if`")
        if len(self._loop_names) == MOST_NESTED_LOOPS:
            raise ValueError(f"loops are nested deeper than the limit of {MOST_NESTED_LOOPS}")
        name, source = loop.target.id, self.value(loop.iter)
        self._loop_names.append(name)
        element, wanted = self.value(node.elt), self.value(loop.ifs[0] if loop.ifs else ast.Constant(True))
        self._loop_names.pop()

        def each(facts: Facts, names: Names) -> Iterator[Any]:
            inner = dict(names)
            for member in source(facts, names) or ():
                inner[name] = member
                if wanted(facts, inner):
                    yield element(facts, inner)

        return each


def _quoted(nodes: list[ast.expr]) -> set[str]:
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


@lru_cache(maxsize=4096)
def expression(text: str) -> Expression:
    """Compile an expression, or raise ValueError with what is wrong in it."""
    if len(text) > LONGEST:
        raise ValueError(f"an expression is longer than the limit of {LONGEST:,} characters")
    compiler = _Compiler()
    try:
        function = compiler.value(_parsed(text))
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"`{text}` is not an expression") from None
    used = (compiler.names, compiler.facts, compiler.quoted["has"], compiler.quoted["reacts"])
    names, facts, of_substances, of_mixtures = map(frozenset, used)
    compared = (frozenset(compiler.compared), frozenset(compiler.compared_names))
    return Expression(text, function, names, facts, of_substances, of_mixtures, *compared)


def conditions_in(text: str) -> list[str]:
    """Cut an expression at its outermost `and`."""
    whole = _parsed(text)
    is_joined = isinstance(whole, ast.BoolOp) and isinstance(whole.op, ast.And)
    return [ast.unparse(part) for part in getattr(whole, "values", ()) if is_joined] or [text]


def _parsed(text: str) -> ast.expr:
    return ast.parse(" ".join(text.splitlines()).strip(), mode="eval").body
