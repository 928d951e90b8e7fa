"""Reading a world: the bundled one, with a user's file laid over it. Each problem is named with its line."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from fumehood.bundled import BUNDLED
from fumehood.errors import InputError
from fumehood.records import Json
from fumehood.settings.base import problems_in, read_yaml
from fumehood.world.consistency import Place, Problem, inconsistencies
from fumehood.world.definitions import World

FORMAT = 1
_MOST_VALUES = 100_000
_REPLACED_WHOLE = ("surroundings", "neighbours")


@dataclass(frozen=True)
class WorldFile:
    """Holds a world, and what the user's file, if there is one, put into it."""

    world: World
    path: Path | None = None
    own: Json = field(default_factory=dict)

    def own_names(self, section: str) -> list[str]:
        """Name the entries of a section that the user's file gives."""
        return [name for name, entry in (self.own.get(section) or {}).items() if entry is not None]

    @cached_property
    def _with_lines(self) -> Any:
        from ruamel.yaml import YAML

        return YAML(typ="rt", pure=True).load(self.path.read_bytes()) if self.path else {}

    def _line_of(self, place: Place) -> int | None:
        node, line = self._with_lines, None
        for depth, part in enumerate(place):
            keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
            key = next((key for key in keys if str(key) == str(part)), None)
            if key is None:
                # An entry that the file lacks is a bundled one.
                return None if depth < 2 and place[0] not in _REPLACED_WHOLE else line
            if key in (node.lc.data or {}):  # a key that was merged in has no line of its own
                line = node.lc.data[key][0] + 1
            node = node[key]
        return line

    def message(self, problem: Problem) -> str:
        """Name a problem's file, line, key and cause."""
        key, line = ".".join(map(str, problem.place)), self._line_of(problem.place)
        if line is None and self.path and not self.own.get("standalone"):
            key = f"the bundled {key}"
        return f"{self.path or 'world'}{f', line {line}' if line else ''}: {key}: {problem.cause}"

    def error(self, problems: Iterable[Problem]) -> InputError:
        """Make one error of some problems, with those of the user's own lines first."""
        ordered = sorted(dict.fromkeys(problems), key=lambda problem: self._line_of(problem.place) or _MOST_VALUES)
        return InputError.listing([self.message(problem) for problem in ordered])


@cache
def _bundled_sections() -> Json:
    files = sorted((BUNDLED / "world").glob("*.yaml"))
    return {name: section for path in files for name, section in read_yaml(path).items() if name != "format"}


@cache
def _bundled() -> WorldFile:
    return WorldFile(World.model_validate(_bundled_sections()))


def _refuse_if_too_large(document: Json, path: Path) -> None:
    # With aliases, a short file can stand for an endless one.
    waiting: list[Any] = [document]
    for _ in range(_MOST_VALUES):
        if not waiting:
            return
        node = waiting.pop()
        waiting += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    raise InputError(f"{path}: holds more than the limit of {_MOST_VALUES:,} values")


def _laid_over(under: Json, over: Json) -> Json:
    """Add or replace each entry of each section. An entry that is null is removed."""
    merged = dict(under)
    for name, section in over.items():
        if isinstance(section, dict) and name not in _REPLACED_WHOLE:
            entries = {**under.get(name, {}), **section}
            merged[name] = {key: entry for key, entry in entries.items() if entry is not None}
        elif section is not None:
            merged[name] = section
    return merged


def _misplaced(own: Json, under: Json) -> Iterable[Problem]:
    if own.get("format", FORMAT) != FORMAT:
        yield Problem(("format",), f"this version of fumehood reads format {FORMAT}")
    if not isinstance(own.get("standalone", False), bool):
        yield Problem(("standalone",), "must be true or false")
    for name, section in own.items():
        if isinstance(section, dict) and name not in _REPLACED_WHOLE:
            for key in (key for key, entry in section.items() if entry is None and key not in under.get(name, {})):
                yield Problem((name, key), "is empty, and there is no bundled one to remove. Write {} for no settings")


def is_a_world(path: Path) -> bool:
    """Tell a world's file from a YAML file of items, by its first key."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return False
    # A file that cannot be read gets its message from the reader of items.
    with suppress(yaml.YAMLError, OSError), path.open("rb") as file:
        texts = (event for event in yaml.parse(file) if isinstance(event, yaml.ScalarEvent))
        keys = (event.value for event in islice(texts, 10) if event.start_mark and event.start_mark.column == 0)
        return next((key for key in keys if key != "format"), None) in {*World.model_fields, "standalone"}
    return False


def load_world(path: Path | None = None) -> WorldFile:
    """Load the bundled world, with a user's file laid over it if one is given."""
    if path is None:
        return _bundled()
    own = read_yaml(path)
    _refuse_if_too_large(own, path)
    unread, under = WorldFile(World(), path, own), {} if own.get("standalone") else _bundled_sections()
    if problems := list(_misplaced(own, under)):
        raise unread.error(problems)
    sections = {name: section for name, section in own.items() if name not in ("format", "standalone")}
    try:
        world = World.model_validate(_laid_over(under, sections))
    except ValidationError as error:
        places = (tuple(part for part in each["loc"] if part != "[key]") for each in error.errors())
        causes = (cause for _, cause in problems_in(error))
        raise unread.error(_without_alternatives(map(Problem, places, causes))) from None
    if problems := list(inconsistencies(world)):
        raise unread.error(problems)
    return WorldFile(world, path, own)


def _without_alternatives(problems: Iterable[Problem]) -> Iterable[Problem]:
    """Keep one problem for a value that fits none of its types. Pydantic gives one for each type."""
    for place, cause in problems:
        is_a_type = [part in ("bool", "int", "float", "str") or str(part).startswith("tuple[") for part in place]
        if True in is_a_type:
            yield Problem(place[: is_a_type.index(True)], "must be a word, a number, true, false, or a list of those")
        else:
            yield Problem(place, cause)
