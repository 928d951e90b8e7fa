"""The files on which a plug-in's behaviour rests: its code, its data and its entry points."""

import importlib.util
import re
import site
from collections.abc import Iterator
from fnmatch import fnmatchcase
from importlib.metadata import Distribution, EntryPoint
from pathlib import Path

from fumehood.runtime.plugins import GROUPS, registered
from fumehood.runtime.sources import files_under, modules_named_in, strings_in

_MODULE_NAME = re.compile(r"\w{1,80}(\.\w{1,80}){0,9}", re.ASCII)
_WORKSPACE_FILES = ("params.yaml", "dvc.yaml", "dvc.lock")
_WORKSPACE_OUTPUTS = ("data", "models", "mlruns")


def plugin_files() -> dict[str, Path]:
    """List the files of every installed plug-in, by names that are the same wherever it is installed."""
    points = [point for group in GROUPS for point in registered(group).values()]
    # The entry points of one package have the same files.
    one_for_each_package = {(point.dist and point.dist.name, _top_level(point)): point for point in points}
    files: dict[str, Path] = {}
    for point in one_for_each_package.values():
        assert point.dist
        own = files_of(point) | {path.name: path for path in _entry_point_files(point.dist)}
        files |= {f"{point.dist.name}/{name}": path for name, path in own.items()}
    return dict(sorted(files.items()))


def files_of(point: EntryPoint) -> dict[str, Path]:
    """List one plug-in's package or module, with the helpers and data that belong to it."""
    files: dict[str, Path] = {}
    pending, seen = [_top_level(point)], {"fumehood"}
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        for location in _locations(name):
            folder = location.parent
            own = list(files_under(location)) if location.is_dir() else [location]
            if _holds_libraries(folder):
                own += _installed_with(point, folder)
            else:
                pending += _imported_from(folder, own)
                if location.suffix == ".py":
                    own += _data_beside(location)
            files |= {path.relative_to(folder).as_posix(): path for path in own}
    return dict(sorted(files.items()))


def _top_level(point: EntryPoint) -> str:
    return point.module.partition(".")[0]


def _locations(top_level: str) -> list[Path]:
    spec = importlib.util.find_spec(top_level)
    if spec is None:
        return []
    paths = spec.submodule_search_locations or [spec.origin or ""]
    return [Path(path).absolute() for path in paths if path and Path(path).exists()]


def _entry_point_files(distribution: Distribution) -> list[Path]:
    """Find the file that says which object each entry point names. importlib gives its text, and not its path."""
    text = distribution.read_text("entry_points.txt")
    candidates = sorted(Path(str(distribution.locate_file(""))).absolute().glob("*-info/entry_points.txt"))
    return [path for path in candidates if path.read_text(encoding="utf-8") == text][:1]


def _holds_libraries(folder: Path) -> bool:
    return folder in map(Path, [*site.getsitepackages(), site.getusersitepackages()])


def _installed_with(point: EntryPoint, folder: Path) -> list[Path]:
    """List the modules and data that the plug-in's distribution put among the libraries."""
    recorded = (point.dist and point.dist.files) or []
    own = [file for file in recorded if file.parts[0] != ".." and not file.parts[0].endswith("-info")]
    return [folder / file for file in own if "__pycache__" not in file.parts and (folder / file).is_file()]


def _imported_from(folder: Path, files: list[Path]) -> list[str]:
    """Name the modules and packages in a folder that these files import, or name for importlib."""
    imported = set()
    for source in (path for path in files if path.suffix == ".py"):
        imported |= modules_named_in(source) | set(filter(_MODULE_NAME.fullmatch, strings_in(source)))
    return sorted({name.partition(".")[0] for name in imported if _is_module(folder / name.replace(".", "/"))})


def _is_module(stem: Path) -> bool:
    return stem.with_suffix(".py").is_file() or (stem / "__init__.py").is_file()


def _data_beside(module: Path) -> list[Path]:
    """List what a lone module may read from its folder, which also holds things that are not its own."""
    words = {part for text in strings_in(module) for part in text.split("/")}
    # A name may be built from its ending, as in f"{level}.txt", with_suffix(".txt") and glob("*.txt").
    endings = [f"*{word}" for word in words if Path(f"name{word}").suffix[1:].isalnum()]
    data: list[Path] = []
    for path in sorted(module.parent.iterdir()):
        if path.name in words and path.is_dir() and not _is_not_data(path):
            data += files_under(path)
        elif path.name in words:
            data += _spelled_out(path, words)
        elif path.is_file() and _has_an_ending(path, endings):
            data.append(path)
    return data


def _has_an_ending(file: Path, endings: list[str]) -> bool:
    return file.name not in _WORKSPACE_FILES and any(fnmatchcase(file.name, ending) for ending in endings)


def _is_not_data(folder: Path) -> bool:
    """Tell whether a folder is an environment, a workspace or a workspace's output, which a word names by chance."""
    is_output = folder.name in _WORKSPACE_OUTPUTS and (folder.parent / "dvc.yaml").exists()
    return is_output or (folder / "dvc.yaml").exists() or (folder / "pyvenv.cfg").exists()


def _spelled_out(path: Path, words: set[str]) -> Iterator[Path]:
    """List the files at or beneath a path for which every step of the way is one of the words."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if child.name in words:
                yield from _spelled_out(child, words)
