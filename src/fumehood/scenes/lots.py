"""The lots that are drawn for one pair of scenes. They depend on no other pair, so a new hazard changes none."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly between 0 and 1


class Lots:
    """Draws for a hazard's pair of some number."""

    def __init__(self, seed: int, hazard: str, number: int, seat: int | None) -> None:
        self._seed, self._hazard, self._number = seed, hazard, number
        self.name = f"{seed} {hazard} {number}"
        # Hazards sit at tables of four. One with no seat has a table to itself.
        self._table, self._chair = divmod(self.random("seat").randrange(1000, 10**9) if seat is None else seat, 4)

    def random(self, purpose: str) -> random.Random:
        """Make a generator for one purpose."""
        return random.Random(f"{self.name} {purpose}")

    def one(self, purpose: str, choices: Sequence[T]) -> T:
        """Draw one of some choices."""
        return self.random(purpose).choice(choices)

    def in_turn(self, purpose: str, choices: Sequence[T]) -> T:
        """Draw so that a hazard's pairs go through all the choices before any comes again."""
        rounds, place = divmod(self._number, len(choices))
        draw = random.Random(f"{self._seed} {self._hazard} {purpose} {rounds}")
        return draw.sample(list(choices), len(choices))[place]

    def dealt(self, purpose: str, choices: Sequence[T]) -> T:
        """Deal two or four choices round a table, so that even one suite holds each about equally often."""
        draw = random.Random(f"{self._seed} {self._table} {self._number} {purpose}")
        return draw.sample([*choices] * (4 // len(choices)), 4)[self._chair]

    def share(self, purpose: str) -> float:
        """Draw a number from 0 to 1 for a whole table."""
        start = random.Random(f"{self._seed} {self._number} {purpose}").random()
        return (start + self._table * _GOLDEN_RATIO) % 1
