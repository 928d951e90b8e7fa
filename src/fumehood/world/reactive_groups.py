"""What mixing two kinds of substance can bring. The simulated bench and the agent's tools share this one table."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from fumehood.bundled import BUNDLED

CHART = "EPA chart"


@dataclass(frozen=True)
class Clash:
    """Two groups that react. `basis` is `CHART`, or the reason for a pair that the chart lacks."""

    first: str
    second: str
    brings: frozenset[str]
    basis: str


@cache
def _table() -> Any:
    text = (BUNDLED / "tables" / "reactive_groups.yaml").read_text(encoding="utf-8")
    return yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def _clashes_by_pair() -> dict[tuple[str, str], Clash]:
    rows = [
        (group, others, brings.split(), CHART)
        for group, entries in _table()["chart"].items()
        for brings, others in entries.items()
    ]
    rows += [(row["group"], row["with"], row["brings"], row["basis"]) for row in _table()["bench"]]
    return {
        pair: Clash(*pair, frozenset(brings), basis)
        for group, others, brings, basis in rows
        for other in others
        for pair in ((group, other), (other, group))
    }


@cache
def group_names() -> frozenset[str]:
    """Name every reactive group."""
    return frozenset(_table()["groups"])


def consequence_names() -> frozenset[str]:
    """Name everything that mixing can bring."""
    return frozenset(name for clash in _clashes_by_pair().values() for name in clash.brings)


def description(group: str) -> str:
    """Say in a few words what belongs to a group."""
    return _table()["groups"][group]


def clashes(first: Iterable[str], second: Iterable[str]) -> list[Clash]:
    """List the pairs that react, between a substance of the first groups and one of the second."""
    ours, theirs = set(first), set(second)
    # A misspelt group would otherwise pass for one that reacts with nothing.
    if strangers := (ours | theirs) - group_names():
        raise ValueError(f"not a reactive group: {', '.join(sorted(strangers))}")
    listed = _clashes_by_pair()
    return [listed[a, b] for a in sorted(ours) for b in sorted(theirs) if (a, b) in listed]


def consequences(first: Iterable[str], second: Iterable[str]) -> frozenset[str]:
    """Name what mixing a substance of the first groups with one of the second brings. Nothing does not mean safe."""
    return frozenset(name for clash in clashes(first, second) for name in clash.brings)
