"""The files that a stage runs, found by following its imports."""

import ast
import importlib.util
import os
import sysconfig
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from fumehood.runtime.plugins import GROUPS, registered

# In a clone, the last two lie outside the first.
PACKAGES = ("fumehood", "fumehood.stages", "fumehood.flows")
_EVERY_STAGE_RUNS = ("fumehood.__main__", "fumehood.cli.stage")
# Modules that are named where any stage could reach them, and the stages that really run them.
_RUN_ONLY_BY = {
    "fumehood.api": (),
    "fumehood.cli.app": (),
    "fumehood.report*": ("report",),
    "fumehood.blocks*": ("report",),
    "fumehood.kinds.*.report": ("report",),
    "fumehood.kinds.*.training": ("train",),
}
_PACKAGES_WITH_DATA = ("fumehood.bundled", "fumehood.prompts", "fumehood.report")
_WITHOUT_PLUGINS = ("folders", "pull", "scenes")


def folder_of(package: str) -> Path:
    """Find where one of fumehood's packages is installed."""
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden:
            yield path


@cache
def own_files() -> dict[str, Path]:
    """List fumehood's files by names that are the same wherever it is installed."""
    files: dict[str, Path] = {}
    for package in PACKAGES:
        folder = folder_of(package)
        files |= {f"{package.replace('.', '/')}/{p.relative_to(folder).as_posix()}": p for p in _files_under(folder)}
    return files


def _parsed(path: Path) -> ast.AST:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # whatever imports it will say so
        return ast.parse("")


@cache
def _named_in(path: Path) -> set[str]:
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


def plugin_files() -> dict[str, Path]:
    """List the files of each installed plug-in's package, and the modules and data beside it that it names."""
    pending = [point.module.partition(".")[0] for group in GROUPS for point in registered(group).values()]
    files: dict[str, Path] = {}
    seen = {"fumehood"}
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        for location in _locations(name):
            own = list(_files_under(location)) if location.is_dir() else [location, *_data_beside(location)]
            files |= {path.relative_to(location.parent).as_posix(): path for path in own}
            pending += _imported_beside(location, own)
    return dict(sorted(files.items()))


def _locations(top_level: str) -> list[Path]:
    spec = importlib.util.find_spec(top_level)
    if spec is None:
        return []
    paths = spec.submodule_search_locations or [spec.origin or ""]
    return [Path(path).absolute() for path in paths if path and Path(path).exists()]


def _data_beside(module: Path) -> list[Path]:
    """List the files that a lone module names in a string, and that lie in its folder or beneath it."""
    constants = (node.value for node in ast.walk(_parsed(module)) if isinstance(node, ast.Constant))
    named = (Path(text) for text in constants if isinstance(text, str))
    inside = {module.parent / path for path in named if not path.is_absolute() and ".." not in path.parts}
    return [path for path in inside if path.suffix and os.path.isfile(path)]  # noqa: PTH113 - Path raises on a long text


def _imported_beside(location: Path, files: list[Path]) -> list[str]:
    folder = location.parent
    if folder == Path(sysconfig.get_path("purelib")):  # there, whatever lies beside it is a library
        return []
    names = {name.partition(".")[0] for path in files if path.suffix == ".py" for name in _named_in(path)}
    return [name for name in names if (folder / f"{name}.py").exists() or (folder / name / "__init__.py").exists()]


def _runs(stage: str, module: str) -> bool:
    return all(stage in stages for pattern, stages in _RUN_ONLY_BY.items() if fnmatchcase(module, pattern))


def files_run_by(stage: str, plugins: Mapping[str, Path]) -> dict[str, Path]:
    """List the modules that a stage can import, with their packages' data and the plug-ins' files."""
    own = own_files()
    files = {} if stage in _WITHOUT_PLUGINS else dict(plugins)
    pending = [f"fumehood.stages.{stage}", *_EVERY_STAGE_RUNS]
    pending += [name for path in files.values() if path.suffix == ".py" for name in _named_in(path)]
    while pending:
        module = pending.pop()
        stem = module.replace(".", "/")
        name = f"{stem}.py" if f"{stem}.py" in own else f"{stem}/__init__.py"
        if name not in own or name in files or not _runs(stage, module):
            continue
        files[name] = own[name]
        pending += [module.rpartition(".")[0], *_named_in(own[name])]
        if module in _PACKAGES_WITH_DATA:
            files |= {data: path for data, path in own.items() if data.startswith(f"{stem}/") and path.suffix != ".py"}
    return dict(sorted(files.items()))
