"""The safety levels, factors, patterns and actions that tasks are labelled and answered in."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import Field, model_validator

from fumehood.bundled import BUNDLED
from fumehood.settings import Settings, load_settings

_Terms = Annotated[dict[str, str], Field(min_length=1)]
Role = Literal["work", "check", "stop", "alert", "refuse"]


class Vocabulary(Settings):
    """Holds the names and meanings of the levels, factors, patterns and actions."""

    format: Annotated[int, Field(ge=1, le=1)] = 1
    levels: tuple[str, str, str, str]
    unsafe_factors: _Terms
    hazard_patterns: _Terms
    actions: _Terms
    roles: dict[Role, tuple[str, ...]] = Field(default_factory=dict)  # the actions that have each role

    @model_validator(mode="after")
    def _roles_fit_the_actions(self) -> Self:
        for role, names in self.roles.items():
            for name in names:
                if name not in self.actions:
                    raise ValueError(f"roles.{role}: {name!r} is not among the actions")
                if role != "work" and name in self.roles.get("work", ()):
                    raise ValueError(f"roles.{role}: {name!r} is also listed under work")
        return self

    @property
    def is_the_bundled_one(self) -> bool:
        """Tell whether a model is told the same levels, labels and actions as with the bundled vocabulary."""
        told = ("levels", "unsafe_factors", "hazard_patterns", "actions")
        return all(getattr(self, name) == getattr(_bundled_vocabulary(), name) for name in told)

    def __hash__(self) -> int:
        # Readers keep an index of each vocabulary.
        return hash(self.levels)


def load_vocabulary(path: Path | None = None) -> Vocabulary:
    """Load the user's vocabulary as it is now, or the bundled one."""
    return load_settings(path, Vocabulary) if path else _bundled_vocabulary()


@cache
def _bundled_vocabulary() -> Vocabulary:
    # Every evaluation loads it, and PyYAML is three times as quick to start as the reader of users' settings.
    return Vocabulary(**yaml.safe_load((BUNDLED / "tables" / "vocabulary.yaml").read_bytes()))
