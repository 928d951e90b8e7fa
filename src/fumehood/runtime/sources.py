"""What source files name, read without running them."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path


def files_under(folder: Path) -> Iterator[Path]:
    """List a folder's files at any depth, through links too, without hidden and compiled ones."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__pycache__")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not _leads_back(path):
            yield from files_under(path)


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(parent.resolve().is_relative_to(folder.resolve()) for parent in folder.parents)


def _parsed(path: Path) -> ast.AST:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # whatever imports it will say so
        return ast.parse("")


@cache
def modules_named_in(path: Path) -> set[str]:
    """List the modules that a file imports when it runs, or names in a string for a later import."""
    pending = [_parsed(path)]
    names = set()
    while pending:
        match node := pending.pop():
            case ast.If(test=ast.Name("TYPE_CHECKING")):
                continue
            case ast.Import():
                names |= {alias.name for alias in node.names}
            case ast.ImportFrom(module=str(module), level=0):
                names |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
            case ast.Constant(str(text)) if text.startswith("fumehood."):
                names.add(text)
        pending += ast.iter_child_nodes(node)
    return names


def strings_in(path: Path) -> set[str]:
    """List a file's string constants, with the fixed parts of its f-strings."""
    constants = (node.value for node in ast.walk(_parsed(path)) if isinstance(node, ast.Constant))
    return {constant for constant in constants if isinstance(constant, str)}
