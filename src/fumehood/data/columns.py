"""The names that people give to columns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from fumehood.errors import InputError
from fumehood.files.cells import OPTION_COLUMN, plain
from fumehood.records import Json

_ANY_WILL_DO = ("id", "explanation", "topic", "category", "discipline", "images")


class Names(Protocol):
    """Knows the columns that a kind of file may have."""

    flag: str  # with which a user maps them

    def knows(self, name: str) -> bool:
        """Tell whether a text is a column's name, to find the header."""

    def implied_by(self, rows: Sequence[Sequence[str]]) -> list[str]:
        """Name the columns of a table that begins with these rows, if they need no header."""


class Columns:
    """Renames a row's fields to our names.

    `usual` gives the other usual names of each of ours, `mapped` is the user's own choice, and `left_alone` picks
    those of a row's names that stay as they are.
    """

    def __init__(
        self,
        usual: Mapping[str, str],
        mapped: Mapping[str, str],
        left_alone: Callable[[tuple[str, ...]], Collection[str]] = lambda _names: (),
        flag: str = "--column",
    ) -> None:
        self.flag = flag
        self._left_alone = left_alone
        self._names = {ours: [ours, *others.split()] for ours, others in usual.items()}
        self._mapped = {plain(theirs): plain(ours) for ours, theirs in mapped.items()}
        for ours in self._mapped.values():
            if ours not in usual and not OPTION_COLUMN.fullmatch(ours):
                raise InputError(f"{flag}: a column cannot be mapped to {ours!r}; choose from {', '.join(usual)}")
        self._known = {name for names in self._names.values() for name in names} | set(self._mapped)
        self._plans: dict[tuple[str, ...], dict[str, str]] = {}

    def knows(self, name: str) -> bool:
        """Tell whether a text is a column's name, to find the header."""
        option = OPTION_COLUMN.fullmatch(plain(name[:80]))
        return plain(name[:80]) in self._known or bool(option and option[1])

    def implied_by(self, rows: Sequence[Sequence[str]]) -> list[str]:
        """Name none, since such a table needs a header."""
        return []

    def renamed(self, fields: Json) -> Json:
        """Give a row's fields under our names. Raise ValueError if two columns could be the same field."""
        given = tuple(fields)
        if given not in self._plans:
            kept = self._left_alone(given)
            self._plans[given] = self._plan(tuple(name for name in given if name not in kept))
        plan = self._plans[given]
        return {plan.get(name, name): value for name, value in fields.items()} if plan else fields

    def _plan(self, given: tuple[str, ...]) -> dict[str, str]:
        plan = {name: self._mapped[plain(name)] for name in given if plain(name) in self._mapped}
        for ours, names in self._names.items():
            found = [name for usual in names for name in given if plain(name) == usual and name not in plan]
            if ours in plan.values():
                plan |= {name: f"{name}_in_file" for name in found if name == ours}
            elif found:
                exact = [name for name in found if plain(name) == ours]
                if len(exact or found) > 1 and ours not in (*_ANY_WILL_DO, *given):
                    raise ValueError(
                        f"the columns {found[0]!r} and {found[1]!r} could each be the {ours}; "
                        f"choose with {self.flag} {ours}=NAME"
                    )
                plan[ours if ours in given else found[0]] = ours
        return {theirs: ours for theirs, ours in plan.items() if theirs != ours}
