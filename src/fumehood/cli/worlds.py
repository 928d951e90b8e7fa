"""What `hazards` and `check` print of a world."""

from collections.abc import Iterable
from pathlib import Path

from fumehood.blocks.tables import Table
from fumehood.cli import terminal
from fumehood.errors import InputError
from fumehood.scenes.checking import check_world
from fumehood.scenes.layout import level_of
from fumehood.world.loading import WorldFile, load_world


def show_hazards(source: WorldFile, names: Iterable[str]) -> None:
    """Print some hazards, each with its level and its rule."""
    table = Table("Hazards", ["Hazard", "Level", "Rule", "Basis"], labels=4)
    for name in names:
        rule = source.world.hazards[name].rule
        table.add(name, f"S{level_of(source, name)}", rule, source.world.rules[rule].basis)
    if not table.is_empty:
        terminal.show_table(table)


def check(path: Path) -> None:
    """Check a world's file, and print what its own hazards come to."""
    source = load_world(path)
    checked = check_world(source)
    terminal.show_notices(checked.doubts)
    if checked.problems:
        raise InputError.listing(checked.problems)
    counts = (f"{len(getattr(source.world, name))} {name}" for name in ("things", "actions", "rules", "hazards"))
    print(f"{path}: a world with {', '.join(counts)}")
    show_hazards(source, source.own_names("hazards"))
