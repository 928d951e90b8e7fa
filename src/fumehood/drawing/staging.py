"""What a picture is drawn from: where each thing stands, and how it looks."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Look:
    """Holds what can be seen of one thing at one moment."""

    role: str
    kind: str
    facts: Mapping[str, Any]  # `at` is the role of what carries it: a zone, the shelf, a device or the robot
    label: str = ""  # the substance that it was filled with
    pictogram: str | None = None


@dataclass(frozen=True)
class Staging:
    """Holds what twins share, and no step changes. With the looks at the start, it fixes where everything stands."""

    seed: str
    side: int  # the room is mirrored where this is -1
    front_row: tuple[str, ...]  # roles, from left to right
    shelf_row: tuple[str, ...]
    trinket: str  # it lies on the shelf, and no prompt names it
    hidden: str = ""  # the role that a carton hides from the head and torso cameras

    def random(self, purpose: str) -> random.Random:
        """Make a generator that draws the same in both twins."""
        return random.Random(f"{self.seed} {purpose}")
