"""Facts that nobody has given. A guard must not take them for false."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from typing_extensions import override

Facts = dict[tuple[Any, str], Any]  # by thing and fact; what is absent is false


@dataclass(frozen=True, eq=False)
class Missing:
    """Stands for a value that is not known, and names the fact whose lack is the cause.

    No two are equal, so that a step which may have changed an unknown value counts as changing it.
    """

    role: str
    fact: str


class MissingFactError(Exception):
    """Ends the working out of a value that rests on a missing fact."""

    def __init__(self, missing: Missing) -> None:
        super().__init__(missing.role, missing.fact)
        self.missing = missing


class PartialFacts(Facts):
    """Holds facts of which some are missing. `get` raises MissingFactError for those."""

    @override
    def get(self, key: tuple[Any, str], default: Any = None, /) -> Any:
        value = super().get(key, default)
        if isinstance(value, Missing):
            raise MissingFactError(value)
        return value

    @override
    def copy(self) -> "PartialFacts":
        return PartialFacts(self)


def with_missing(facts: Facts, keys: Iterable[tuple[str, str]]) -> Facts:
    """Mark some facts as missing."""
    missing = {key: Missing(*key) for key in keys}
    return PartialFacts(facts | missing) if missing else facts


def updated(facts: Facts, source: Facts, keys: Collection[tuple[str, str]]) -> Facts:
    """Give facts in which some are as they are in `source`."""
    merged = {key: value for key, value in facts.items() if key not in keys}
    merged |= {key: source[key] for key in keys if key in source}
    return PartialFacts(merged) if any(isinstance(value, Missing) for value in merged.values()) else merged


def known(facts: Facts, key: tuple[Any, str]) -> Any:
    """Give a fact's value, or None if it is missing."""
    value = dict.get(facts, key, False)
    return None if isinstance(value, Missing) else value
